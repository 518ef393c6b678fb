"""Dependency parses, lexicons, and the graph models that refine vectors with them."""
