"""Joining vectors with those of a pretrained model."""
