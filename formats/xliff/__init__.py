"""XLIFF 1.x and 2.x, also as Trados and memoQ write it."""

from .document import XliffDocument
from .units import units_of

__all__ = ["XliffDocument", "units_of"]
