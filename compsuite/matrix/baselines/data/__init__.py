"""The stored masks, a file for each corpus, and the hashes of the authors' files."""
