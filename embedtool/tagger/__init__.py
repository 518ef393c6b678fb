"""A BiLSTM tagger over any vectors, for argument components, entities or parts of speech."""
