"""The run folder, checkpoints, and the rule for whether a stored result is still current."""
