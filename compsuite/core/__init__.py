"""The values that every part shares: sentences, budgets, outputs, the `Compressor` interface and errors."""
