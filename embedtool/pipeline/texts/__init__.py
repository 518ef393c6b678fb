"""What is made from a run's documents: text vectors, search and synonyms."""
