"""From files and from data in memory to blocks of sentences."""
