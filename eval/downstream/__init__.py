"""Small models that compare sets of frozen vectors on a task."""
