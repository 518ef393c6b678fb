# Raise it with every release: it is part of each stored result's recipe.
__version__ = "0.3.0"
