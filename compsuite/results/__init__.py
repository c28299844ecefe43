"""A finished run: its manifest, its tables, its folder, and how runs merge."""
