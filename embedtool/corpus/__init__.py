"""`Corpus`: text as numbers, read once."""
