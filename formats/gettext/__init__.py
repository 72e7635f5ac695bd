"""Gettext catalogues: PO, POT and MO."""

from .document import CatalogueDocument
from .units import units_of

__all__ = ["CatalogueDocument", "units_of"]
