"""The processes in which systems run, the pools that drive them, and what passes between them."""
