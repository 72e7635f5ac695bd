"""The race and the proof, on simulated scores."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot.agents.instruction_limits import limited
from everglot.agents.proof import prove, race


def proof_of(gains, attempt=0, needed=0.0):
    return prove(lambda count: gains[:count], len(gains), attempt, needed)


def promotes_within(rounds, draw):
    return any(proof_of(draw(), attempt).holds for attempt in range(rounds))


def test_an_equal_recipe_is_rarely_promoted_however_many_rounds_run_and_a_better_one_is():
    dice = np.random.default_rng(0)
    assert np.mean([promotes_within(20, lambda: dice.normal(0, 10, 256)) for _ in range(500)]) < 0.05
    assert np.mean([promotes_within(1, lambda: dice.normal(3, 10, 256)) for _ in range(200)]) > 0.85


def test_small_gains_that_rare_collapses_cancel_are_rarely_promoted():
    dice = np.random.default_rng(0)
    runs = [promotes_within(20, lambda: np.where(dice.random(256) < 0.05, -19.0, 1.0)) for _ in range(300)]
    assert np.mean(runs) < 0.05


def test_a_plain_outcome_stops_the_proof_early():
    noise = np.random.default_rng(0).normal(0, 5, 256)
    assert [(each.holds, each.pairs) for each in map(proof_of, (noise + 20, noise - 20))] == [
        (True, 16),
        (False, 16),
    ]


def test_identical_outputs_prove_no_gain_and_only_many_prove_no_loss():
    assert not proof_of(np.zeros(256)).holds
    assert not proof_of(np.zeros(32), needed=-0.5).holds
    assert proof_of(np.zeros(256), needed=-0.5).holds


def test_a_race_drops_losers_early_and_names_no_winner_that_is_behind():
    seen = {}

    def gains(challenger, count):
        seen[challenger] = count
        return challenger + np.resize([10.0, -10.0], count)

    assert race([-2, 3, 1, -1], gains, 32) == 3
    assert seen == {-2: 6, -1: 6, 1: 12, 3: 32}
    assert race([-2, -1], gains, 32) is None
    assert race([], gains, 32) is None


def test_an_instruction_loses_the_sentences_that_copy_the_pool_and_those_past_its_budget():
    pool = ["The old miller walked down to the river every morning.", "Please close the door", "Yes."]
    written = (
        'Be faithful. Write "THE OLD MILLER walked down to the river" so. Say please, close the door.\n'
        "Yes. Keep the river in mind. One sentence too many."
    )
    assert limited(written, pool, 9, "") == "Be faithful. Yes. Keep the river in mind."
    assert limited("Please close the door.", pool, 9, "Please close the door.") == "Please close the door."


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(alphabet="ab .\n!", max_size=60), st.integers(1, 20))
def test_a_limited_instruction_is_a_start_of_the_written_one_within_the_budget(written, most):
    kept = limited(written, [], most, "")
    assert len(kept.split()) <= most
    assert written.strip().startswith(kept)
