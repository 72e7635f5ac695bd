"""Word and phrase translations, learned from trusted pairs in both directions."""

from .direction import Direction
from .lexicon import FORMAT, Lexicon

__all__ = ["FORMAT", "Direction", "Lexicon"]
