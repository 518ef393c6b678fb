"""Exact search over passages, by text vectors and BM25 together."""
