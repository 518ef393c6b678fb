"""The steps that train and use models on top of vectors."""
