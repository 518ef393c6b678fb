"""The exports that only other tools read."""
