"""The default method, against a mock server unless a test names a real model."""

import pytest
from sacrebleu import corpus_chrf

from everglot import Reason, evaluate
from everglot.core.recipes import Aid, Retrieval

SMALL = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
LOOP = "the cat " * 12


def draft_of(project, source):
    return project.translate([source], method="draft")[0].target


def test_only_a_small_embedded_model_with_pairs_starts_with_the_draft(make_project, pool):
    served, small, empty = make_project(pool), make_project(pool, model=SMALL), make_project(model=SMALL)
    assert (served.recipe().aid, served.recipe().retrieval, served.recipe().shots) == (
        Aid.NONE,
        Retrieval.MIXED,
        5,
    )
    assert small.recipe().aid is Aid.DRAFT_ONLY
    assert small.recipe().anchor < small.recipe(reverse=True).anchor  # It knows English, and no Friulian.
    assert empty.recipe().aid is Aid.NONE


def test_good_translations_come_back_unchanged_for_about_one_call_each(project, server, unseen):
    results = project.translate([source for source, _ in unseen])
    assert [each.target for each in results] == [target for _, target in unseen]
    assert len(server.chats) <= 1.1 * len(unseen)


def test_a_human_translation_is_reused_with_no_call_but_a_teachers_is_not(make_project, server, pool):
    source, target = pool[0]
    (result,) = make_project(pool).translate([f" {target} "], reverse=True)
    assert (result.target, result.via, server.chats) == (source, "memory", [])
    assert make_project(pool, origin="teacher").translate([source])[0].via == "model"
    assert make_project(pool).translate([source], method="dail")[0].via == "model"


def test_a_repeated_segment_is_paid_for_once(project, server, unseen):
    results = project.translate([unseen[0][0]] * 3)
    assert [each.target for each in results] == [unseen[0][1]] * 3
    assert len(server.chats) == project.status().usage.calls == 1


def test_a_rejected_output_gets_one_more_try_that_names_the_fault(project, server, unseen):
    server.answer = lambda chat: server.faithful(chat) if chat.is_repair else LOOP
    (result,) = project.translate([unseen[0][0]], learn=True)
    assert (result.target, result.via, result.accepted, result.usage.calls) == (
        unseen[0][1],
        "repair",
        True,
        2,
    )
    assert Reason.LOOP.description in server.chats[1].last
    assert (project.status().bad_cases, project.status().pairs["self"]) == (1, 1)


@pytest.mark.parametrize(
    "failure", ["", LOOP, ("The start of", "length"), "Это совсем другой язык, и он здесь не нужен."]
)
def test_after_two_hard_failures_the_draft_stands_in_and_says_so(project, server, unseen, failure):
    server.answer = lambda chat: failure
    (result,) = project.translate([unseen[0][0]], learn=True)
    assert (result.target, result.via, result.accepted) == (draft_of(project, unseen[0][0]), "draft", False)
    assert (len(server.chats), project.status().pairs["self"]) == (2, 0)


def test_a_merely_doubtful_output_is_kept_and_marked(project, server):
    server.answer = lambda chat: "The house has 7 windows."
    (result,) = project.translate(["La cjase e à 12 barcons."])
    assert (result.target, result.via, result.accepted) == ("The house has 7 windows.", "model", False)
    assert Reason.NUMBERS in result.reasons


def test_an_outage_is_not_papered_over_with_the_draft(project, server, unseen):
    server.answer = lambda chat: (503, {}, {})
    (result,) = project.translate([unseen[0][0]], learn=True)
    assert (result.target, result.unanswered, project.status().bad_cases) == ("", True, 0)


@pytest.mark.parametrize("method", ["zero-shot", "cot", "icl", "cot-icl", "dail"])
def test_a_baseline_never_repairs(project, server, unseen, method):
    server.answer = lambda chat: LOOP * 3
    (result,) = project.translate([unseen[0][0]], method=method)
    assert (result.target, result.accepted, len(server.chats)) == ((LOOP * 3).strip(), False, 1)


def test_the_draft_needs_no_model_and_beats_copying(make_project, pool, unseen):
    project = make_project(pool, model="local//no/such/model")
    comparison = evaluate(project, *zip(*unseen, strict=True), methods=["draft"])
    assert comparison["draft"].chrf.value > comparison.copy_chrf + 25
    assert project.translate([unseen[0][0]], method="draft")[0].score > 0


def test_a_correction_changes_the_very_next_draft_and_look_up(project):
    assert "camel" not in draft_of(project, "Il dromedari al è grant.")
    project.correct("dromedari", "camel")
    assert "camel" in draft_of(project, "Il dromedari al è grant.")
    (sense,) = project.lookup("Camel", reverse=True)
    assert (sense.translation, [pair.source for pair in sense.pairs]) == ("dromedari", ["camel"])
    project.correct("dromedari", "dromedary")
    assert "dromedary" in draft_of(project, "Il dromedari al è grant.")


def test_a_models_own_outputs_teach_the_lexicon_nothing(project, server, unseen):
    before = [draft_of(project, source) for source, _ in unseen]
    project.translate([source for source, _ in unseen], learn=True)
    assert project.status().pairs["self"] > 40
    assert [draft_of(project, source) for source, _ in unseen] == before


def test_monolingual_text_is_filed_by_its_language_and_improves_drafts(cli, project, unseen, write):
    def score():
        # Not `evaluate`, which hides monolingual text that is in its test set.
        drafts = [draft_of(project, source) for source, _ in unseen]
        return corpus_chrf(drafts, [[target for _, target in unseen]]).score

    before = score()
    for name, column in zip("ab", zip(*unseen, strict=True), strict=True):
        assert cli("add", "-p", project.folder, write(name, column), "--monolingual").out == "Added 60.\n"
    assert project.workspace.record.pairs.monolingual("source") == [source for source, _ in unseen]
    assert score() > before


def test_a_recipe_shows_the_draft_or_hints_as_the_settings_say(make_project, server, pool):
    source = "La aghe dal flum e je frede."
    drafting = make_project(pool, recipe={"aid": "draft"})
    drafting.translate([source])
    assert draft_of(drafting, source) in server.chats[0].last
    turns = [message["content"] for message in server.chats[0].body["messages"][1:-1]]
    assert any(target not in shown for shown, target in zip(turns[::2], turns[1::2], strict=True))
    server.chats.clear()
    make_project(pool, recipe={"aid": "hints", "shots": 1}).translate([source])
    assert "flum = river" in server.chats[0].last
    assert len(server.chats[0].demonstrations) == 1


def test_drafts_can_come_from_a_file(cli, project, server, unseen, write):
    files = write("in", [unseen[0][0]]), "--drafts", write("drafts", ["My own rough try."])
    assert cli("translate", "-p", project.folder, *files).out == f"{unseen[0][1]}\n"
    assert "My own rough try." in server.chats[0].last


def test_drafts_can_come_from_a_dedicated_mt_model(server, tmp_path):
    from everglot import Project

    settings = {
        "model": "hosted_vllm/mock",
        "api_base": server.url,
        "draft_model": "local/google-t5/t5-small",
    }
    Project.create(tmp_path, "eng_Latn", "deu_Latn", **settings).translate(["The house is wonderful."])
    assert "Das Haus ist wunderbar." in server.chats[0].last


def test_drafts_can_come_from_a_second_chat_model(make_project, server, unseen):
    server.answer = lambda chat: "A rough try." if chat.body["model"] == "rough" else server.faithful(chat)
    (result,) = make_project(draft_model="hosted_vllm/rough").translate([unseen[0][0]])
    assert "A rough try." in server.chats[1].last
    assert result.usage.calls == 2


def test_a_copy_of_the_draft_loses_score_wherever_a_draft_may_have_been_seen(project, unseen):
    sources = [source for source, _ in unseen[:10]]
    drafted = project.translate(sources, method="draft")
    rows = [(each.source, each.target) for each in drafted]
    judged = project.judge(sources, [target for _, target in rows])
    unsuspecting = project.workspace.knowledge(False).judge(rows, project.recipe())
    assert [each.score for each in judged] == [each.score for each in drafted]
    assert sum(a.score < b.score for a, b in zip(judged, unsuspecting, strict=True)) >= 5


def test_on_a_real_small_model_best_is_far_ahead_of_the_paper(make_project, pool, unseen):
    comparison = evaluate(
        make_project(pool, model=SMALL), *zip(*unseen[:12], strict=True), methods=["dail", "best"]
    )
    assert comparison["best"].chrf_gain.low > 5
