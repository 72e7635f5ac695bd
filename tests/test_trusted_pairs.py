"""What is kept up through changes equals what is worked out afresh."""

import random

from everglot import Pair
from everglot.stores import lexical
from everglot.stores.trusted_pairs import TrustedPairs


def views(trusted, queries):
    orders = [list(each) for each in (trusted.pairs, trusted.shuffled, trusted.by_length_ratio)]
    return *orders, trusted.digest, trusted.length_ratio, [trusted.matching(query, 8) for query in queries]


def test_pairs_that_come_go_and_come_back_leave_no_trace(sample, monkeypatch):
    monkeypatch.setattr(lexical, "_MAX_POSTINGS", 12)
    dice = random.Random(0)
    pairs = [Pair(*texts, id=number) for number, texts in enumerate(sample[:50] + sample[:10], 1)]
    queries = ["", "zzzz", *(source for source, _ in sample[45:55])]
    trusted, digests = TrustedPairs([]), set()
    for _ in range(40):
        live = set(trusted.pairs)
        turned = dice.sample(pairs, dice.randint(1, 8))
        trusted = trusted.changed([p for p in turned if p not in live], [p for p in turned if p in live])
        afresh = TrustedPairs([pair for pair in pairs if pair in live.symmetric_difference(turned)])
        assert views(trusted, queries) == views(afresh, queries)
        digests.add(trusted.digest)
    assert (len(digests), len(trusted.matching(queries[-1], 8))) == (40, 8)
