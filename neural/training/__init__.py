"""What every network shares: batches, the encoder, the one training loop, checkpoints and devices."""
