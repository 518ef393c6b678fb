"""Vectors of whole texts."""
