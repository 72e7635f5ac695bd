"""Whole rounds of improvement, against a mock server."""

import pytest

from everglot import BudgetError, InputError, ModelError, Project

LEXICAL = {"retrieval": "lexical"}


@pytest.fixture
def project(make_project, pool):
    return make_project(pool, search="instruction", recipe=LEXICAL)


def careless_until_told(server):
    """Drops the end of every sentence unless the instruction was rewritten."""

    def answer(chat):
        if chat.source not in server.references:
            return server.faithful(chat) if chat.is_rewrite else "Translate with care."
        return (
            server.faithful(chat) if "with care" in chat.system else server.faithful(chat).rsplit(" ", 2)[0]
        )

    return answer


def file_a_bad_case(project, server, source="Il gjat al duar."):
    server.answer = lambda chat: "the cat " * 12
    project.translate([source], learn=True)
    server.answer = careless_until_told(server)
    server.chats.clear()


def test_a_better_instruction_is_promoted_used_shown_and_can_be_rolled_back(cli, project, server, unseen):
    first = project.status().recipe.instruction
    file_a_bad_case(project, server)
    improvement = project.improve()
    assert (improvement.evidence["change"], improvement.evidence["promotion"]) == (
        "a new instruction",
        "better",
    )
    assert improvement.usage.calls == len(server.chats) == project.history()[0].usage.calls < 100
    tested = [chat for chat in server.chats if not chat.is_rewrite]
    assert all(chat.demonstrations and chat.source not in dict(chat.demonstrations) for chat in tested)
    assert project.translate([unseen[0][0]])[0].target == unseen[0][1]
    assert (project.status().recipe.version, project.status(reverse=True).recipe.version) == (2, 1)
    shown = cli("history", "-p", project.folder).out
    for part in ("Version 2", "[-You are a", "{+", "Il gjat al duar.", "1 loop", "at least +", "Cost: "):
        assert part in shown
    assert "1 round: 1 promoted as better and 0 as cheaper" in shown

    promoted = project.recipe()
    assert cli("rollback", "-p", project.folder).status == 0
    assert (project.status().recipe.version, project.status().recipe.instruction) == (3, first)
    with pytest.raises(InputError, match="no earlier version 7"):
        project.rollback(7)
    server.answer = lambda chat: (
        promoted.instruction if chat.is_rewrite else careless_until_told(server)(chat)
    )
    project.translate(["Il cjan al bae a la lune dute la gnot."], learn=True)
    assert project.improve().promoted is None


def test_pairs_that_proposed_or_raced_a_recipe_never_prove_it(project, server, pool):
    from everglot.sdk.references import References

    before = References.of(project.workspace.knowledge(False))
    spoiled = before.proving[0]
    server.answer = lambda chat: "the cat " * 12
    project.translate([spoiled.source], method="zero-shot", learn=True)
    project.add_pairs([("Une gnove frase ca.", "A new sentence here.")])
    after = References.of(project.workspace.knowledge(False))
    assert spoiled not in after.proving
    assert set(after.proving).isdisjoint([*before.racing, *after.racing])


def test_the_whole_recipe_is_searched(make_project, server, pool):
    project = make_project(pool)
    server.answer = lambda chat: server.faithful(chat).rsplit(" ", 0 if "Words: " in chat.last else 2)[0]
    improvement = project.improve()
    assert improvement.promoted.aid == "hints"
    tried = {trial.change for trial in improvement.tried}
    assert tried >= {
        "zero-shot",
        "the bare draft",
        "the paper's recipe",
        "lexical retrieval",
        "10 shots",
        "template A",
    }


def test_a_cheaper_recipe_that_is_as_good_is_promoted_apart_but_not_on_a_teachers_word(
    make_project, server, pool
):
    project = make_project(pool)
    improvement = project.improve()
    assert (improvement.evidence["promotion"], improvement.promoted.shots < 5) == ("cheaper", True)
    assert -0.5 < improvement.evidence["lower_bound"] <= 0
    taught = make_project(pool, origin="teacher", recipe=LEXICAL).improve()
    assert (taught.promoted, "agreement" in taught.evidence["measure"]) == (None, True)
    assert all(trial.recipe.shots >= 5 and trial.recipe.calls_model for trial in taught.tried)


def test_a_hopeless_model_loses_to_the_draft_and_a_grown_pool_reopens_the_race(make_project, server, pool):
    server.answer = lambda chat: "It is a thing that we have seen here."
    project = make_project(pool[:150], recipe=LEXICAL)
    assert not project.improve().promoted.calls_model
    assert not project.is_due()
    project.add_pairs(pool[150:])
    assert project.is_due()


def test_a_round_reuses_replies_until_the_prompt_or_the_model_changes(project, server, pool):
    assert project.improve().promoted is None
    assert "no new pairs or bad cases" in project.improve().summary
    file_a_bad_case(project, server)
    with pytest.raises(BudgetError), project.budget(calls=20):
        project.improve()
    assert (len(server.chats), len(project.history())) == (20, 1)
    assert project.improve().promoted
    assert len({str(chat.body) for chat in server.chats}) == len(server.chats)

    settings = project.folder / "everglot.toml"
    settings.write_text(settings.read_text().replace("hosted_vllm/mock", "hosted_vllm/other"))
    with Project(project.folder) as changed:
        assert (changed.history(), changed.status().recipe.version) == ([], 1)
        assert changed.improve().usage.calls > 0


def test_a_model_that_taught_itself_improves_only_its_instruction_by_fewer_rejections(
    make_project, server, pool
):
    project = make_project(recipe=LEXICAL)
    project.bootstrap([source for source, _ in pool], "fur")
    server.answer = lambda chat: (
        server.faithful(chat)
        if chat.is_rewrite or "with care" in chat.system or len(chat.source) % 2
        else "the cat " * 12
    )
    improvement = project.improve()
    assert "acceptance by the judge" in improvement.summary
    assert {(trial.change, trial.chrf) for trial in improvement.tried} == {("a new instruction", None)}
    assert (improvement.promoted.shots, "with care" in improvement.promoted.instruction) == (5, True)


@pytest.mark.parametrize("proposer", ["gepa", "miprov2"])
def test_a_dspy_optimizer_proposes_under_the_same_proof(make_project, server, pool, proposer, capsys):
    project = make_project(
        pool[:100], search="instruction", proposer=proposer, recipe={"shots": 0, "repair": False}
    )
    server.answer = careless_until_told(server)
    improvement = project.improve()
    assert (improvement.promoted.instruction, capsys.readouterr().out) == ("Translate with care.", "")
    assert improvement.evidence["lower_bound"] > 0
    assert improvement.usage.calls == project.status().usage.calls == len(server.chats)


def test_style_notes_outlive_a_new_instruction(make_project, server, pool):
    project = make_project(pool, search="instruction", style="Use British spelling.", recipe=LEXICAL)
    file_a_bad_case(project, server)
    assert project.improve().promoted
    project.translate(["Il flum al è grant e blu."])
    assert "with care" in server.chats[-1].system
    assert "Use British spelling." in server.chats[-1].system


def test_fruitless_rounds_fall_due_ever_less_often(make_project, server, pool):
    project = make_project(
        pool, search="instruction", bad_cases_to_improve=1, recipe={"instruction": "Go.", **LEXICAL}
    )
    rounds = []
    for number in range(1, 10):
        file_a_bad_case(project, server, f"Il gjat al duar {number} oris.")
        rounds += [number] * bool(project.improve_if_due())
    assert rounds == [1, 2, 3, 5, 9]


def test_too_few_pairs_prove_nothing(make_project, server, pool):
    assert "there are 50; nothing changed" in make_project(pool[:50]).improve().summary
    assert server.chats == []


@pytest.mark.parametrize("proposer", ["writer", "gepa"])
def test_an_outage_decides_nothing(make_project, server, pool, proposer):
    project = make_project(pool, proposer=proposer, recipe=LEXICAL)
    server.answer = lambda chat: (503, {}, {})
    with pytest.raises(ModelError, match="answer"):
        project.improve()
    assert (project.history(), project.status().bad_cases) == ([], 0)
