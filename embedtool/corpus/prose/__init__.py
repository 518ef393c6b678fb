"""The prose of marked-up documents, as plain text with a paragraph a line."""
