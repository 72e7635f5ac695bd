"""Gettext catalogues: PO, POT and MO."""

from .document import CatalogueDocument
from .units import read_units

__all__ = ["CatalogueDocument", "read_units"]
