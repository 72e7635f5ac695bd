"""A project's story as one HTML page."""

from .page import report

__all__ = ["report"]
