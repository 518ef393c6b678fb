"""The commands that each make one part of a run."""
