"""Judging translations without a reference."""

from .gates import Gates, Perplexities

__all__ = ["Gates", "Perplexities"]
