"""From raw text to shards of CoNLL-U, with the fast parser, Stanza or spaCy."""
