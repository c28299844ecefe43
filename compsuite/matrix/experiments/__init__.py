"""The built-in experiments, as TOML files."""
