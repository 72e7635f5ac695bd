"""Whether two columns of text have slipped against each other, told by their lengths (Gale and Church 1991).

Long sentences have long translations in any script, so log lengths correlate where rows are in step.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float64]
_SHIFTS = [sign * size for size in range(1, 6) for sign in (1, -1)]
_WINDOWS = (12, 24, 48, 96)
# In standard errors of Fisher's z: a shift must fit beyond any chance, and far better than no shift.
_FITS = 6.0
_FITS_BETTER = 4.0
# Sentences that vary this much in length, with no correlation over so many rows, are unrelated.
_UNRELATED_WINDOW = 100
_UNRELATED_CORRELATION = 0.15
_SENTENCE_CHARACTERS = 30
_VARIED = 0.3
_LEAST_VARIANCE = 0.01


class Slip(NamedTuple):
    row: int
    """About where it starts, from 0."""
    shift: int | None
    """How many rows later the second column has a text's translation, if it has it nearby."""


def find_slip(rows: Sequence[tuple[str, str]]) -> Slip | None:
    if len(rows) <= _WINDOWS[0]:
        return None
    first, second = np.log1p([(len(left), len(right)) for left, right in rows]).T
    shifted = [slip for shift in _SHIFTS if (slip := _shifted(first, second, shift))]
    return min(shifted, default=None) or _unrelated(first, second)


def _shifted(first: _Floats, second: _Floats, shift: int) -> Slip | None:
    start, end = max(-shift, 0), len(first) - max(shift, 0)
    left, same, moved = first[start:end], second[start:end], second[start + shift : end + shift]
    for window in (window for window in _WINDOWS if window <= len(left)):
        as_is, fit = (
            np.arctanh(_correlation(left, right, window)) * np.sqrt(window - 3) for right in (same, moved)
        )
        found = np.flatnonzero((fit > _FITS) & (fit - as_is > _FITS_BETTER * np.sqrt(2)))
        if len(found):
            ratio = np.mean(second - first)
            gains = (np.abs(same - left - ratio) - np.abs(moved - left - ratio))[: found[0] + window]
            return Slip(start + int(np.argmin(np.cumsum([0, *gains]))), shift)
    return None


def _unrelated(first: _Floats, second: _Floats) -> Slip | None:
    window = _UNRELATED_WINDOW
    if len(first) < window:
        return None
    found = np.flatnonzero(
        (_correlation(first, second, window) < _UNRELATED_CORRELATION)
        & (np.maximum(_mean(first, window), _mean(second, window)) > np.log(_SENTENCE_CHARACTERS))
        & (np.minimum(_covariance(first, first, window), _covariance(second, second, window)) > _VARIED**2)
    )
    return Slip(int(found[0]), None) if len(found) else None


def _correlation(left: _Floats, right: _Floats, window: int) -> _Floats:
    """In each window. Texts of nearly one length say nothing, so their variance has a floor."""
    spreads = [np.maximum(_covariance(side, side, window), _LEAST_VARIANCE) for side in (left, right)]
    correlation: _Floats = _covariance(left, right, window) / np.sqrt(spreads[0] * spreads[1])
    return correlation.clip(-0.99, 0.99)


def _covariance(left: _Floats, right: _Floats, window: int) -> _Floats:
    return _mean(left * right, window) - _mean(left, window) * _mean(right, window)


def _mean(values: _Floats, window: int) -> _Floats:
    sums: _Floats = np.concatenate(([0.0], np.cumsum(values)))
    return (sums[window:] - sums[:-window]) / window
