"""A synthetic pool of any size, for timing only: its pairs are spliced from real ones, and mean nothing."""

import random
from itertools import count, islice

_LONG_WORD = 8
_INFLECTED_SHARE = 0.3
_ENDINGS = [consonant + vowel for consonant in "lmnrst" for vowel in "aeio"]


def spliced(pairs, size, seed=0):
    """Each has the first half of one pair and the second of another, and comes with the first one's place.

    Some get a made-up ending on their long words, so that the vocabulary grows with the pool.
    """
    dice, seen = random.Random(seed), set()

    def made():
        for _ in count():
            first, second = dice.randrange(len(pairs)), dice.randrange(len(pairs))
            ending = dice.choice(_ENDINGS) if dice.random() < _INFLECTED_SHARE else ""
            if (first, second) not in seen:
                seen.add((first, second))
                yield (
                    first,
                    tuple(_joined(*both, ending) for both in zip(pairs[first], pairs[second], strict=True)),
                )

    return list(islice(made(), size))


def _joined(first, second, ending):
    first, second = first.split(), second.split()
    words = first[: (len(first) + 1) // 2] + second[len(second) // 2 :]
    return " ".join(word + ending * (len(word) >= _LONG_WORD and word.isalpha()) for word in words)
