from statistics import fmean, pstdev

import numpy as np
import pytest

from everglot import Origin, Pair, Recipe
from everglot.agents.retriever import Retriever
from everglot.core.length_ratio import length_ratio
from everglot.core.recipes import Retrieval
from everglot.models.embedder import embed


def retrieve(project, sources, retrieval, shots=5, seed=0, reverse=False, **options):
    recipe = Recipe("", shots=shots, retrieval=retrieval, **options)
    return Retriever(project.workspace.pools.current(reverse), recipe, seed).demonstrations(sources)


def test_the_paper_takes_the_four_nearest_by_cosine_and_one_more(project, pool, unseen):
    sources = [source for source, _ in unseen[:10]]
    embedder = project.settings.embedder
    cosines = embed(embedder, sources) @ embed(embedder, [source for source, _ in pool]).T
    for row, pairs in zip(cosines, retrieve(project, sources, Retrieval.SIMILAR), strict=True):
        assert [pair.source for pair in pairs[1:]] == [pool[i][0] for i in np.argsort(row)[-4:]]
        assert len(set(pairs)) == 5


def test_the_fifth_follows_the_fitted_length_ratio_and_the_seed(project):
    sources = [f"Frase {number}" for number in range(200)]
    drawn = [pairs[0] for pairs in retrieve(project, sources, Retrieval.SIMILAR)]
    ratios = [length_ratio(pair.source, pair.target) for pair in drawn]
    fit = project.workspace.pools.current(False).trusted.length_ratio
    assert fmean(ratios) == pytest.approx(fit.mean, abs=0.3 * fit.deviation)
    assert pstdev(ratios) == pytest.approx(fit.deviation, rel=0.25)
    assert retrieve(project, sources[7:8], Retrieval.SIMILAR)[0][0] == drawn[7]
    assert [pairs[0] for pairs in retrieve(project, sources[:10], Retrieval.SIMILAR, seed=1)] != drawn[:10]


@pytest.mark.parametrize("retrieval", Retrieval)
def test_every_strategy_gives_any_number_of_shots_in_either_direction(project, pool, retrieval):
    for shots in (1, 200):
        (pairs,) = retrieve(project, ["The water is cold."], retrieval, shots, reverse=True)
        assert len(set(pairs)) == shots
        assert {(pair.target, pair.source) for pair in pairs} <= set(pool)


def test_demonstrations_stay_within_the_token_budget(project):
    (pairs,) = retrieve(project, ["La aghe e je frede."], Retrieval.MIXED, 200, token_budget=300)
    assert 800 < sum(len((pair.source + pair.target).encode()) for pair in pairs) <= 900


def test_near_duplicates_take_one_place(project):
    project.add_pairs(
        [(f"Il dromedari al bêf la aghe dal poç{end}", "The camel drinks.") for end in (".", "!", " 2.", "?")]
    )
    (pairs,) = retrieve(project, ["Un dromedari al bêf."], Retrieval.MIXED)
    assert ["dromedari" in pair.source for pair in pairs] == [False] * 4 + [True]


def test_self_pairs_get_only_the_places_that_trusted_pairs_leave(make_project, pool):
    project = make_project(pool[:3])
    own = [
        Pair(f"Il dromedari {word}", "The camel", Origin.SELF)
        for word in ("al bêf la aghe", "al duar", "al cor tal desert")
    ]
    project.workspace.record.pairs.add(own)
    (pairs,) = retrieve(project, ["Un dromedari."], Retrieval.MIXED)
    assert sorted(pair.origin for pair in pairs) == ["human"] * 3 + ["self"] * 2
    (papers,) = retrieve(project, ["Un dromedari."], Retrieval.SIMILAR, shots=3, ranks_self_pairs=True)
    assert [pair.origin for pair in papers] == ["self"] * 3


def test_a_segment_is_not_shown_its_own_earlier_output(project, unseen):
    source = unseen[0][0]
    project.workspace.record.pairs.add([Pair(source, "An old answer.", Origin.SELF)])
    assert all(
        pair.origin.trusted
        for pair in retrieve(project, [source], Retrieval.SIMILAR, ranks_self_pairs=True)[0]
    )
