"""The paper's loop, against a mock server."""

import dspy
import pytest

from everglot import InputError, Reason, evaluate
from everglot.core.pairs import Side
from everglot.flows import bootstrap_flow, lifelong_flow


def sources(rows):
    return [source for source, _ in rows]


def rambling(server, rows):
    """Answers far too long for these rows, and rightly for all others."""
    wrong = {text for row in rows for text in row}
    return lambda chat: (
        f"{server.faithful(chat)} And much more was said that day." * 2
        if chat.source in wrong
        else server.faithful(chat)
    )


def test_with_no_pairs_translation_is_zero_shot_and_nothing_unvouched_is_filed(make_project, server, unseen):
    project = make_project()
    for method in ("dail", "best"):
        (result,) = project.translate([unseen[0][0]], method=method, learn=True)
        assert (result.target, result.accepted, result.verdict.fitted) == (unseen[0][1], True, False)
    assert [chat.demonstrations for chat in server.chats] == [[], []]
    assert project.status().pairs["self"] == 0


@pytest.mark.parametrize(
    ("language", "column", "original"), [("fur", 0, Side.SOURCE), ("English", 1, Side.TARGET)]
)
def test_bootstrap_files_outliers_as_bad_and_the_rest_as_teacher_pairs(
    make_project, server, pool, language, column, original
):
    project, rows = make_project(), pool[:100]
    server.answer = rambling(server, rows[:2])
    result = project.bootstrap([row[column] for row in rows], language, teacher="hosted_vllm/big")
    pairs = project.workspace.pools.current(False).pairs.values()
    assert (result.pairs, result.bad_cases) == (98, 2)
    assert {(pair.source, pair.target) for pair in pairs} == set(rows[2:])
    assert {(pair.origin, pair.original, pair.model) for pair in pairs} == {
        ("teacher", original, "hosted_vllm/big")
    }
    assert {chat.body["model"] for chat in server.chats} == {"big"}


def test_a_second_bootstrap_pays_only_for_what_failed(make_project, server, pool):
    project, texts = make_project(), sources(pool[:40])
    server.answer = lambda chat: (503, {}, {}) if chat.source in texts[:3] else server.faithful(chat)
    assert project.bootstrap(texts, "fur").failed == 3
    server.answer = server.faithful
    again = project.bootstrap(texts, "fur")
    assert (again.usage.calls, again.pairs + again.bad_cases, again.failed) == (3, 3, 0)


def test_translating_files_nothing_until_it_is_learned(project, server, unseen):
    server.answer = rambling(server, unseen[:2])
    results = project.translate(sources(unseen[:10]), method="dail")
    assert [Reason.TOO_LONG in each.reasons for each in results] == [True] * 2 + [False] * 8
    assert len(server.chats) == project.status().usage.calls == 10
    assert (project.status().pairs["self"], project.status().bad_cases) == (0, 0)
    project.learn(results + results)
    assert (project.status().pairs["self"], project.status().bad_cases) == (8, 2)


def test_enough_bad_cases_wake_the_optimizer_and_its_rewrite_is_used(make_project, server, pool, unseen):
    project = make_project(pool, bad_cases_to_improve=3, held_out_pairs=6)
    server.answer = rambling(server, unseen[:3])
    project.translate(sources(unseen[:2]), method="dail", learn=True)
    assert project.history("dail") == []
    project.translate(sources(unseen[2:4]), method="dail", learn=True)
    (rewrite,) = [chat.last for chat in server.chats if chat.is_rewrite]
    assert all(source in rewrite for source in sources(unseen[:3]))
    assert "BLEU 100.0, chrF++ 100.0" in rewrite
    project.translate(["Mandi."], method="dail")
    assert server.chats[-1].system == "Translate with care, version 1."
    assert not project.is_due(method="dail")
    assert project.status().bad_cases == 3
    assert project.status().recipe.version == 1
    assert project.history("dail", reverse=True) == []


def test_worse_rewrites_are_adopted_too_and_shown_in_ascending_order(make_project, server, pool, unseen):
    project = make_project(pool, held_out_pairs=6)
    ramble = rambling(server, unseen)
    server.answer = lambda chat: "No idea at all, sorry." if "version 1" in chat.system else ramble(chat)
    for source in sources(unseen[:3]):
        project.translate([source * 3], method="dail", learn=True)
        project.translate([source], method="dail", learn=True)
        assert project.improve(method="dail").promoted
    first = project.history("dail")[0].evidence
    assert first["after"] < 30 < first["before"]
    last = [chat.last for chat in server.chats if chat.is_rewrite][-1]
    assert last.index("version 1") < last.index("professional translator")


def test_a_held_out_pair_is_not_its_own_example(make_project, server, pool, unseen):
    project = make_project(pool, held_out_pairs=10)
    server.answer = rambling(server, unseen)
    project.translate([unseen[0][0]], method="dail", learn=True)
    server.chats.clear()
    project.improve(method="dail")
    scored = [chat for chat in server.chats if not chat.is_rewrite]
    assert len(scored) == 20
    assert {chat.source for chat in scored}.isdisjoint(
        shown for chat in scored for shown, _ in chat.demonstrations
    )


def test_an_empty_rewrite_is_not_adopted(project, server, unseen):
    server.answer = rambling(server, unseen)
    project.translate([unseen[0][0]], method="dail", learn=True)
    server.answer = lambda chat: "" if chat.is_rewrite else server.faithful(chat)
    before = project.recipe("dail")
    assert project.improve(method="dail").promoted is None
    assert project.recipe("dail") == before


def test_a_baseline_cannot_be_improved(project):
    with pytest.raises(InputError, match="fixed baseline"):
        project.improve(method="icl")


def test_the_flows_run_the_cold_start_and_the_loop(
    make_project, server, pool, unseen, write, tmp_path, prefect_server
):
    project = make_project(bad_cases_to_improve=3, held_out_pairs=4)
    assert (
        bootstrap_flow(
            project.folder, write("english.txt", [english for _, english in pool]), "eng_Latn"
        ).pairs
        > 200
    )
    server.answer = rambling(server, unseen[:4])
    summary = lifelong_flow(
        project.folder, write("in.txt", sources(unseen[:30])), tmp_path / "out.txt", "dail"
    )
    assert (tmp_path / "out.txt").read_text().splitlines()[4:] == [target for _, target in unseen[4:30]]
    assert (summary.segments, summary.pairs + summary.bad_cases, len(summary.improvements)) == (30, 30, 1)
    assert server.chats[-1].system == "Translate with care, version 1."


def test_evaluation_compares_the_five_methods_and_changes_nothing(project, server, unseen):
    server.answer = lambda chat: server.faithful(chat) if chat.demonstrations else chat.source
    before = project.status()
    comparison = evaluate(
        project, *zip(*unseen[:20], strict=True), methods=["zero-shot", "cot", "icl", "cot-icl", "dail"]
    )
    assert comparison["zero-shot"].chrf.value == comparison.copy_chrf < 30
    assert comparison["dail"].chrf.value == 100
    assert comparison["dail"].chrf_gain.p_value < 0.01
    assert comparison["cot"].chrf_gain.p_value == 1
    assert "nw:2" in comparison.signatures["chrf"]
    shapes = [(len(chat.demonstrations), "step by step" in chat.last) for chat in server.chats[::20]]
    assert shapes == [(0, False), (0, True), (5, False), (5, True), (5, False)]
    assert {chat.body["temperature"] for chat in server.chats} == {0}
    assert project.status() == before


@pytest.mark.parametrize("online", [False, True])
def test_a_test_sentence_in_the_pool_reaches_no_prompt_memory_or_draft(
    make_project, server, pool, unseen, online
):
    rows = unseen[:10]
    near = [(source.upper() + "!", target) for source, target in rows]
    clean, leaky = make_project(pool), make_project([*pool, *rows, *near])
    server.answer = lambda chat: chat.source
    found = [
        evaluate(each, *zip(*rows, strict=True), methods=["draft", "dail", "best"], online=online)
        for each in (clean, leaky)
    ]
    assert found[1].withheld_pairs == found[0].withheld_pairs + 20
    for method in ("draft", "best"):
        assert found[0][method].run.outputs == found[1][method].run.outputs
    assert {target for _, target in rows}.isdisjoint(
        shown for chat in server.chats for _, shown in chat.demonstrations
    )


def test_online_evaluation_learns_on_a_copy_without_the_references(make_project, server, pool, unseen):
    project = make_project(pool, bad_cases_to_improve=3, held_out_pairs=4)
    server.answer = rambling(server, unseen[:4])
    before = project.status()
    comparison = evaluate(
        project, sources(unseen[:30]), [f"SECRET {i}" for i in range(30)], methods=["dail"], online=True
    )
    assert comparison["dail"].run.instructions == ("Translate with care, version 1.",)
    assert "online" in str(comparison)
    assert not any("SECRET" in str(chat.body) for chat in server.chats)
    assert (project.status(), project.history("dail")) == (before, [])


def same_text(example, prediction, trace=None, pred_name=None, pred_trace=None):
    return float(example.translation == prediction.translation)


def examples(rows):
    return [dspy.Example(source=source, translation=target).with_inputs("source") for source, target in rows]


def test_a_dspy_optimizer_can_give_the_translator_demonstrations(project, server, unseen):
    tuned = dspy.BootstrapFewShot(same_text, max_bootstrapped_demos=2, max_labeled_demos=0).compile(
        project.translator("zero-shot"), trainset=examples(unseen[:4])
    )
    assert tuned(source=unseen[9][0]).translation == unseen[9][1]
    assert server.chats[-1].demonstrations == unseen[:2]


def test_a_dspy_optimizer_can_rewrite_the_translators_instruction(project, server, unseen):
    def answer(chat):
        if "new_instruction" in chat.system:
            return '{"new_instruction": "Mind the verbs."}'
        return server.faithful(chat) if "verbs" in chat.system else "Wrong."

    server.answer = answer
    optimizer = dspy.GEPA(same_text, max_metric_calls=20, reflection_lm=project.dspy_lm(), num_threads=2)
    tuned = optimizer.compile(project.translator("icl"), trainset=examples(unseen[:4]))
    assert tuned.predict.signature.instructions == "Mind the verbs."
    assert tuned(source=unseen[9][0]).translation == unseen[9][1]
