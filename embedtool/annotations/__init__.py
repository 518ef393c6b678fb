"""Labelled documents: their labels, their files and their scores."""
