"""Synonyms for which a corpus itself gives the evidence, and which its vectors confirm."""
