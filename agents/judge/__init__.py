"""Judging translations without a reference."""

from .calibration import Calibration
from .gates import Candidate, Gates, Perplexities
from .judge import Judge

__all__ = ["Calibration", "Candidate", "Gates", "Judge", "Perplexities"]
