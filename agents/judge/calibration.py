"""What trusted translations look like to a lexicon that has not seen them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from ...core.length_ratio import MIN_PAIRS_TO_FIT
from ...core.pairs import Pair
from ...stores.lexicon import Lexicon
from .evidence import Evidence, measure
from .gates import DECILE_IN_SIGMAS
from .language import TargetProfile
from .wording import Wording

# These bound the time of a fit, whatever the size of the pool and of its segments.
_MOST_PAIRS = 3000
_MOST_CHARACTERS = 400_000
_HELD_OUT = 120
_HELD_OUT_CHARACTERS = 20_000

_FOLDS = 5
_RUN = 10


@dataclass(frozen=True, slots=True)
class Calibration:
    FORMAT: ClassVar[int] = 4
    """Changes whenever a saved calibration would be laid out or fitted differently."""

    target: TargetProfile
    typical: Evidence | None
    """The median evidence for a trusted translation; None with too few pairs."""
    spread: Evidence
    source_length: float

    @classmethod
    def fit(cls, pairs: Sequence[Pair], reverse: bool = False) -> "Calibration":
        """`pairs` are trusted, in the project's own direction and in the order they were added."""
        turn = Pair.reversed if reverse else lambda pair: pair
        # A segment that is in the pool twice would not be held out.
        pool = list({pair.source: pair for pair in map(turn, _bounded(pairs))}.values())
        target = TargetProfile.learn([pair.target for pair in pool])
        measured = list(_held_out_evidence(pool, target)) if len(pool) >= MIN_PAIRS_TO_FIT else []
        if not measured:
            return cls(target, None, Evidence(), 0.0)
        low, median, high = np.quantile([evidence for _, evidence in measured], [0.1, 0.5, 0.9], axis=0)
        return cls(
            target,
            Evidence(*median.tolist()),
            Evidence(*((high - low) / (2 * DECILE_IN_SIGMAS)).tolist()),
            float(np.median([length for length, _ in measured])),
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Calibration":
        return cls(
            TargetProfile(**fields["target"]),
            Evidence(*fields["typical"]) if fields["typical"] else None,
            Evidence(*fields["spread"]),
            fields["source_length"],
        )


def _bounded(pairs: Sequence[Pair]) -> Sequence[Pair]:
    characters = sum(len(pair.source) + len(pair.target) for pair in pairs) / 2
    excess = max(len(pairs) / _MOST_PAIRS, characters / _MOST_CHARACTERS, 1)
    return [pairs[int(step * excess)] for step in range(round(len(pairs) / excess))]


def _held_out_evidence(pool: Sequence[Pair], target: TargetProfile) -> Iterator[tuple[int, Evidence]]:
    """The source length and the evidence of pairs that a temporary lexicon was not taught."""
    # Neighbours share their topic and their names, so they are held out together, in runs.
    folds = max(_FOLDS, len(pool) // _HELD_OUT)
    run = min(_RUN, len(pool) // folds)
    measured = characters = 0
    for fold in range(folds):
        lexicon = Lexicon.learn([pair for place, pair in enumerate(pool) if place // run % folds != fold])
        direction = lexicon.direction()
        for pair in (pair for place, pair in enumerate(pool) if place // run % folds == fold):
            source, output = Wording.of(pair.source), Wording.of(pair.target)
            if source.words and output.words:
                yield source.length, measure(source, output, direction, target)
            measured += 1
            characters += len(pair.source)
            if measured >= _HELD_OUT or (characters >= _HELD_OUT_CHARACTERS and measured >= MIN_PAIRS_TO_FIT):
                return
