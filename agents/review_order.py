"""Which segments a speaker should correct first."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from ..core.words import words

# Chosen on held-out articles of a Lombard pool.
_WEIGHTS = {"word": 1.0, "stem": 0.5, "bigram": 0.5}
_DEMAND_POWER = 0.75
_DECAY_POWER = 1.5
_OWN_DEMAND = 0.1
_WORDS_TO_TAKE_UP_A_SEGMENT = 2
_STEM = 5
_DOUBT_FACTOR = 1.5


def most_instructive(sources: Sequence[str], known: Iterable[str], doubted: Sequence[bool]) -> Iterator[int]:
    """Positions in `sources`, in the order of what their correction teaches for each word read.

    A word, stem or bigram is worth more the more segments need it, and less the more often the `known`
    sources and the segments picked so far show it: feature decay (Biçici and Yuret 2011). A segment whose
    translation is `doubted` is worth more, since its correction also mends a fault.
    """
    features = [_features(source) for source in sources]
    demand = Counter(feature for found in features for feature in found)
    supply = Counter(feature for text in known for feature in _features(text) if feature in demand)
    value = {each: _WEIGHTS[each[0]] * (n - 1 + _OWN_DEMAND) ** _DEMAND_POWER for each, n in demand.items()}
    costs = [len(words(source)) + _WORDS_TO_TAKE_UP_A_SEGMENT for source in sources]

    def worth(position: int) -> float:
        taught = sum(value[each] / (1 + supply[each]) ** _DECAY_POWER for each in features[position])
        return float(taught * _DOUBT_FACTOR ** doubted[position] / costs[position])

    # Worth only falls as segments are picked, so only the head of the queue needs working out again.
    queue = [(-worth(position), position) for position in range(len(sources))]
    heapq.heapify(queue)
    while queue:
        _, position = heapq.heappop(queue)
        now = -worth(position), position
        if queue and now > queue[0]:
            heapq.heappush(queue, now)
            continue
        supply.update(features[position])
        yield position


def _features(text: str) -> list[tuple[str, ...]]:
    found = [word for word in words(text) if not word.isdigit()]
    stems = [("stem", word[:_STEM]) for word in found if len(word) > _STEM]
    bigrams = [("bigram", *both) for both in pairwise(found)]
    return list(dict.fromkeys([*(("word", word) for word in found), *stems, *bigrams]))
