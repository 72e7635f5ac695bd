"""XLIFF 1.x and 2.x, also as Trados and memoQ write it."""

from .document import XliffDocument
from .units import read_units

__all__ = ["XliffDocument", "read_units"]
