"""Markdown, with GitHub's tables and strikethrough."""

from .document import MarkdownDocument

__all__ = ["MarkdownDocument"]
