"""`Vectors`, its queries, and its file formats."""

from embedtool.vectors.core import Vectors

__all__ = ["Vectors"]
