"""Array types and look-ups that the lexicon's tables share."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


def look_up(sorted_keys: Ints, values: Floats, wanted: Ints) -> Floats:
    """The value of each wanted key, or zero."""
    if not len(sorted_keys):
        return np.zeros(wanted.shape, np.float32)
    places = np.minimum(sorted_keys.searchsorted(wanted), len(sorted_keys) - 1)
    found: Floats = values[places] * (sorted_keys[places] == wanted)
    return found


def sum_by(groups: Ints, values: Floats, size: int = 0) -> Floats:
    return np.bincount(groups.ravel(), values.ravel(), size).astype(np.float32)


def tally(keys: Ints, values: Floats) -> tuple[Ints, Floats]:
    """The distinct keys in order, and the sum of each one's values."""
    distinct, groups = np.unique(keys, return_inverse=True)
    return distinct, sum_by(groups, values)
