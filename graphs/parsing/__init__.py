"""From raw text to shards of CoNLL-U, with Stanza or spaCy."""
