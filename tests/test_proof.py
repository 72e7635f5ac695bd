"""Promotion on proof: the statistics on simulated scores, and whole rounds against a mock server."""

import numpy as np
import pytest

from everglot import InputError, ModelError
from everglot.agents.proof import prove, race


def promotes_within(rounds, true_gain, dice):
    return any(prove(dice.normal(true_gain, 10, 200), attempt).holds for attempt in range(rounds))


def test_an_equal_recipe_is_rarely_promoted_however_many_rounds_run_and_a_better_one_is():
    dice = np.random.default_rng(0)
    assert np.mean([promotes_within(20, 0, dice) for _ in range(1000)]) < 0.065
    assert np.mean([promotes_within(3, 3, dice) for _ in range(200)]) > 0.95


def test_identical_outputs_prove_nothing():
    assert not prove(np.zeros(50), 0).holds


def test_a_race_drops_losers_early_and_names_no_winner_that_is_behind():
    seen = {}

    def gains(challenger, count):
        seen[challenger] = count
        return np.full(count, challenger)

    assert race([-2, 3, 1, -1], gains, 32) == 3
    assert seen == {-2: 8, -1: 8, 1: 16, 3: 32}
    assert race([-2, -1], gains, 32) is None


def careless_until_told(server):
    """Drops the end of every sentence unless the instruction was rewritten."""
    return lambda chat: (
        server.faithful(chat)
        if chat.is_rewrite or "with care" in chat.system
        else " ".join(server.faithful(chat).split()[:-2])
    )


def file_a_bad_case(project, server):
    server.answer = lambda chat: "the cat " * 12
    project.translate(["Il gjat al duar."], learn=True)


def test_a_better_instruction_is_promoted_used_and_can_be_rolled_back(cli, project, server, unseen):
    first = project.status().recipe.instruction
    file_a_bad_case(project, server)
    server.answer = careless_until_told(server)
    server.chats.clear()
    improvement = project.improve()
    assert improvement.evidence["change"] == "a new instruction"
    assert improvement.evidence["lower_bound"] > 0
    tested = [chat for chat in server.chats if not chat.is_rewrite]
    assert {chat.source for chat in tested}.isdisjoint(
        shown for chat in tested for shown, _ in chat.demonstrations
    )
    assert project.translate([unseen[0][0]])[0].target == unseen[0][1]
    assert (project.status().recipe.version, project.status(reverse=True).recipe.version) == (2, 1)
    assert cli("rollback", "-p", project.folder).status == 0
    assert (project.status().recipe.version, project.status().recipe.instruction) == (3, first)
    with pytest.raises(InputError, match="no earlier version 7"):
        project.rollback(7)


def test_with_nothing_better_nothing_changes_and_the_next_round_is_free(project, server):
    assert project.improve().promoted is None
    assert project.improve().usage.calls == 0
    assert project.status().recipe.version == 1


def test_a_hopeless_model_loses_to_the_draft_but_not_on_a_teachers_word(make_project, server, pool):
    server.answer = lambda chat: "It is a thing that we have seen here."
    assert not make_project(pool).improve().promoted.calls_model
    assert all(trial.recipe.shots for trial in make_project(pool, origin="teacher").improve().tried)


def test_too_few_pairs_or_the_models_own_prove_nothing(make_project, server, pool):
    few, own = make_project(pool[:50]), make_project()
    own.bootstrap([source for source, _ in pool], "fur")
    server.chats.clear()
    assert "there are 50" in few.improve().summary
    assert "there are 0" in own.improve().summary
    assert server.chats == []


def test_an_outage_decides_nothing(project, server):
    server.answer = lambda chat: (503, {}, {})
    with pytest.raises(ModelError, match="did not answer"):
        project.improve()
    assert project.history() == []
