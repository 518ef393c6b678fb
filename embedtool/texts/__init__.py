"""Training text vectors: a row for each stem, whose sum over a text is that text's vector."""
