"""Files, tables, spellings, and what the terminal shows."""
