"""Weighing the evidence into a score, and naming the faults that it shows."""

import math
from typing import NamedTuple

from ...core.verdicts import Reason
from .calibration import Calibration
from .evidence import Evidence

TYPICAL_SCORE = 0.8
"""What a trusted translation usually scores."""
CONTENT_FAULT_FACTOR = 0.6
_TYPICAL_LOG_ODDS = math.log(TYPICAL_SCORE / (1 - TYPICAL_SCORE))
# Being more literal than a good translator earns nothing, or the draft would beat every translation.
_MOST_CREDIT_IN_SPREADS = 0.5
_LEAST_SPREAD = 0.05
_COPYING_FROM = 0.7
_HALF_TRUSTED_LETTERS = 10
_HALF_TRUSTED_WORDS = 3
_SIZE_RANGE = (0.4, 1.4)

# In spreads. Each leaves room for human translations from another domain, by other translators.
_MISTRANSLATED = 2.9
_OMITTED = 2.5
_ADDED = 2.5
_FOREIGN = 5.2


class Weights(NamedTuple):
    """Log odds for each unit by which the evidence differs from a trusted translation's.

    One set serves every language. It was chosen on data that the benchmark does not report.
    """

    explained: float = 1.1
    kept: float = 2.6
    names: float = 3.0
    agreement: float = 4.4
    spelling: float = 0.8
    variety: float = 5.0
    shortfall: float = 1.7
    size: float = 0.7
    """One slip spoils more of a short segment than of a long one."""
    copying: float = 2.6


def reliability(letters: int, calibration: Calibration) -> float:
    """From 0 to 1. Ratios and shares vary more in short segments, so their distances count for less."""
    size = min(letters / calibration.source_length, 1) if calibration.source_length else 1
    return math.sqrt(size) * _trust(letters)


def _trust(letters: int) -> float:
    return letters / (letters + _HALF_TRUSTED_LETTERS)


def score(evidence: Evidence, letters: int, calibration: Calibration, weights: Weights) -> float:
    """From 0 to 1, for a source of so many letters. Without a calibration, only repetition can be told."""
    typical = calibration.typical
    if typical is None:
        return _logistic(weights.variety * evidence.variety * _trust(letters))
    gains = Evidence(
        *(
            min(value - usual, _MOST_CREDIT_IN_SPREADS * spread)
            for value, usual, spread in zip(evidence, typical, calibration.spread, strict=True)
        )
    )
    copying = max(evidence.copied - _COPYING_FROM, 0) / (1 - _COPYING_FROM)
    log_odds = (
        weights.explained * gains.explained
        + weights.kept * gains.kept
        + weights.names * (evidence.names - typical.names)
        + weights.agreement * gains.agreement
        + weights.spelling * gains.spelling
        + weights.variety * gains.variety
        + weights.shortfall * min(gains.length, 0)
        # A copy of the draft is only as good as this project's lexicon is.
        - weights.copying * copying * (1 - typical.agreement)
    )
    size = min(max(letters / calibration.source_length, _SIZE_RANGE[0]), _SIZE_RANGE[1])
    return _logistic(_TYPICAL_LOG_ODDS + _trust(letters) * log_odds + weights.size * math.log(size))


def _logistic(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def lexical_faults(evidence: Evidence, letters: int, calibration: Calibration) -> list[Reason]:
    """The faults that lie far outside what held-out trusted pairs show. None is a hard failure."""
    if calibration.typical is None:
        return []
    sigmas = Evidence(
        *(
            (value - usual) / max(spread, _LEAST_SPREAD)
            for value, usual, spread in zip(evidence, calibration.typical, calibration.spread, strict=True)
        )
    )
    trust = reliability(letters, calibration)
    own_words = evidence.own_words
    trust_in_words = math.sqrt(min(own_words / max(calibration.typical.own_words, 1), 1)) * (
        own_words / (own_words + _HALF_TRUSTED_WORDS)
    )
    faults = {
        Reason.FOREIGN_WORDS: -sigmas.familiar * trust_in_words > _FOREIGN,
        Reason.MISTRANSLATION: -(sigmas.covered + sigmas.explained) / 2 * trust > _MISTRANSLATED,
        Reason.OMISSION: (sigmas.explained - sigmas.covered - sigmas.length) / 2 * trust > _OMITTED,
        Reason.ADDITION: (sigmas.length - sigmas.grounded) / 2 * trust > _ADDED,
    }
    return [reason for reason, found in faults.items() if found]
