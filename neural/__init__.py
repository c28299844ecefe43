"""Neural compressors: networks, one training loop, and decoding."""
