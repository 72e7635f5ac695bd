"""Word and phrase translations, learned from trusted pairs in both directions."""

from .direction import Direction, Entry
from .lexicon import FORMAT, Lexicon

__all__ = ["FORMAT", "Direction", "Entry", "Lexicon"]
