"""Benchmarks, scorers, comparison and the report."""
