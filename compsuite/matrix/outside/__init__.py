"""Working with programs outside compsuite: a corpus goes out to them, and their outputs come in to be scored."""
