"""The one table that goes into a paper, from a layout file. The TOML files here are the built-in layouts."""
