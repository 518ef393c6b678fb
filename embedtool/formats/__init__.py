"""Vector files. `Vectors.load` and `Vectors.save` are the way in."""
