"""Judging translations without a reference."""

from .calibration import Calibration
from .gates import Candidate, Gates, Perplexities, unscored
from .judge import Judge
from .rules import with_rules

__all__ = ["Calibration", "Candidate", "Gates", "Judge", "Perplexities", "unscored", "with_rules"]
