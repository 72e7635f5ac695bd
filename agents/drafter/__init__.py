"""Translating with no model."""

from .drafter import Drafter

__all__ = ["Drafter"]
