"""Other programs on the same column as POET."""
