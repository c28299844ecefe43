"""What a table holds, whatever its format."""
