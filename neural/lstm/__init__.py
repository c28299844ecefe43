"""The networks of Kamigaito et al.: a file for each, and their decoding."""
