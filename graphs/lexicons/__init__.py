"""Relations between words: WordNet, and a user's own pairs."""
