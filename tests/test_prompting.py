"""The prompting techniques as a project's settings."""

import itertools
import json

import pytest

from everglot import InputError, Pair, Project, Reason, Recipe, Segment
from everglot.core.chat import Message, as_text
from everglot.core.languages import Language, LanguagePair
from everglot.core.recipes import Aid, PromptLanguage, Selection, Template
from everglot.core.words import words
from everglot.models.embedder import embed
from everglot.prompts import translation_prompt
from everglot.sdk.features import best_share
from everglot.sdk.settings import DEFAULT_EMBEDDER
from everglot.studies.prompting.noisy_pool import damaged

LANGUAGES = LanguagePair(Language.named("deu"), Language.named("eng"))
ASKED = Segment("Nein.")
SHOWN = [(Segment("Ja."), "Yes.")]
PLAIN = {"repair": False, "retrieval": "fixed"}


def prompt(shown=(), segment=ASKED, faults=(), instruction="", **fields):
    return translation_prompt(Recipe(instruction, **fields), LANGUAGES, shown, segment, faults)


def test_the_default_prompt_is_the_one_that_published_figures_rest_on():
    assert prompt(SHOWN, instruction="Do.") == (
        Message("system", "Do."),
        Message("user", "German: Ja.\nEnglish:"),
        Message("assistant", "Yes."),
        Message("user", "German: Nein.\nEnglish:"),
    )
    drafted = prompt(segment=Segment("Nein.", "Not."), aid=Aid.DRAFT_ONLY)
    assert drafted[-1].content == "Clumsy: Not.\nRewrite it in correct English."


@pytest.mark.parametrize(
    ("template", "language", "text"),
    [
        ("A", "en", "German: Nein.\nEnglish:"),
        ("B", "en", "Nein.\nEnglish:"),
        ("C", "en", "Nein.\nTranslate to English:"),
        ("D", "en", "Nein.\nTranslate from German to English:"),
        ("E", "en", "German: Nein.\nTranslate to English:"),
        ("F", "en", "German: Nein.\nTranslate from German to English:"),
        ("F", "de", "Deutsch: Nein.\nÜbersetze von Deutsch auf Englisch:"),
        ("F", "zh", "德语: Nein.\n从德语翻译成英语:"),
    ],
)
def test_the_templates_are_the_papers(template, language, text):
    fields = {"template": Template(template), "prompt_language": PromptLanguage(language)}
    assert prompt(**fields) == (Message("user", text),)
    line = text.replace("\n", " ")
    assert (
        as_text(prompt(SHOWN, line_break=False, **fields)) == f"{line.replace('Nein', 'Ja')} Yes.\n\n{line}"
    )


def test_every_template_says_all_that_the_chat_prompt_says():
    segment = Segment("Nein, %s.", "Not, %s.", "menu", ("Be brief.",), hints=(("nein", ("nope",)),))
    told = [
        "Do.",
        "Formal.",
        "Yes.",
        "Not, %s.",
        "menu",
        "Be brief.",
        "nope",
        "placeholders",
        Reason.LOOP.description,
    ]
    for template, aid, completion in itertools.product(Template, Aid, (False, True)):
        fields = {"template": template, "aid": aid, "completion": completion, "style": "Formal."}
        text = as_text(prompt(SHOWN, segment, [Reason.LOOP], "Do.", **fields))
        chat = as_text(prompt(SHOWN, segment, [Reason.LOOP], "Do.", aid=aid, style="Formal."))
        assert [text.count(each) for each in told] == [chat.count(each) for each in told]
        assert aid is Aid.DRAFT_ONLY or all(each in text for each in told)
        assert text.endswith("English:") == (completion or template != "chat")


def test_a_recipe_stored_before_these_fields_opens_as_it_was():
    assert Recipe.from_json({"instruction": "Do.", "retrieval": "random", "aid": "none"}) == Recipe("Do.")
    recipe = Recipe("", template=Template.C, selection=Selection.COMBINED)
    assert Recipe.from_json(json.loads(json.dumps(recipe.to_json()))).selection is Selection.COMBINED


@pytest.mark.parametrize(
    ("source", "reply", "wanted"),
    [
        ("Bundì.", (" Good day.\nFriulian: Mandi.\nEnglish: Bye", "length"), "Good day."),
        ("Bundì.", (" Good day. Friulian: Mandi. English:", "length"), "Good day."),
        ("Furlan: bundì.", " Friulian: good day.", "Friulian: good day."),
        ("Bundì.\nMandi.", " Good day.\nBye.\n\nFriulian: Sì.", "Good day.\nBye."),
    ],
)
def test_a_completion_ends_where_its_translation_does(make_project, server, source, reply, wanted):
    server.answer = lambda chat: reply
    project = make_project(recipe=PLAIN | {"template": "A", "completion": True, "beams": 2})
    assert project.translate([source])[0].target == wanted
    body = server.chats[0].body
    assert body["prompt"].endswith("\nEnglish:")
    assert (body["use_beam_search"], body["n"]) == (True, 2)


def test_an_echoed_cue_is_not_part_of_the_translation(make_project, server):
    server.answer = lambda chat: "Übersetze auf Englisch: Good day."
    project = make_project(recipe=PLAIN | {"template": "E", "prompt_language": "de"})
    assert project.translate(["Bundì."])[0].target == "Good day."


def shown_by(make_project, pool, server, source, **recipe):
    make_project(pool, recipe=PLAIN | {"shots": 3} | recipe).translate([source])
    return server.chats[-1].demonstrations


def test_top_ranked_pairs_have_a_usual_length_and_ascend(make_project, pool, server):
    too_long = (" ".join(f"peraule{i}" for i in range(101)), " ".join(f"word{i}" for i in range(101)))
    usual = [len(words(source)) for source, target in pool if len(words(target)) >= 10]
    shown = shown_by(make_project, [*pool, too_long], server, "Bundì.", selection="source-length")
    assert [len(words(source)) for source, _ in shown] == sorted(usual)[-3:]


@pytest.mark.parametrize("selection", ["sem-score", "case-sem-source", "case-sem-target"])
def test_semantic_selections_take_the_highest_cosines(make_project, pool, unseen, server, selection):
    usual = [pair for pair in pool if min(len(words(side)) for side in pair) >= 10][:20]
    shown = shown_by(make_project, usual, server, unseen[0][0], selection=selection)
    sources, targets = (embed(DEFAULT_EMBEDDER, side) for side in zip(*usual, strict=True))
    (query,) = embed(DEFAULT_EMBEDDER, [unseen[0][0]])
    cosines = {"sem-score": (sources * targets).sum(1), "case-sem-source": sources @ query}.get(
        selection, targets @ query
    )
    assert shown == [usual[i] for i in cosines.argsort()[-3:]]


def test_cleaning_mined_pairs_keeps_fewer_faults_than_chance(make_project, pool):
    pairs = damaged([Pair(*pair) for pair in pool[:120]], seed=0)
    workspace = make_project().workspace
    kept = best_share(workspace, pairs, 0.3)
    assert len(kept) == 36
    assert sum((pair.source, pair.target) in pool for pair in kept) > 18
    assert not any(pair.source == pair.target for pair in kept)
    assert best_share(workspace, pairs, 1) == pairs
    with pytest.raises(InputError, match="at most 1"):
        best_share(workspace, pairs, 30)


def test_monolingual_text_becomes_demonstrations_once(make_project, pool, server):
    project = make_project(recipe=PLAIN | {"monolingual": "back", "shots": 2})
    with pytest.raises(InputError, match="English text"):
        project.translate(["Bundì."])
    project.add_monolingual([target for _, target in pool[:2]], "eng")
    project.translate(["Bundì."])
    project.translate(["Mandi."])
    assert set(server.chats[-1].demonstrations) == set(pool[:2])
    assert len(server.chats) == 4
    assert sum(project.status().pairs.values()) == 0


def test_one_sided_demonstrations_have_no_answer_turn():
    shown = [(Segment("Ja."), ""), (Segment(""), "Yes.")]
    assert prompt(shown) == (Message("user", "German: Ja.\n\nEnglish: Yes.\n\nGerman: Nein.\nEnglish:"),)


def test_a_pivot_gives_each_hop_its_own_languages_and_never_hands_on_english(tmp_path, server):
    server.references |= {"Sì.": "Yes.", "Certo.": "Sure.", "Mandi.": "Bye.", "Bye.": "Ciao.", "No.": "Nope."}
    server.answer = lambda chat: (400, {}, {}) if chat.source == "Nope." else server.faithful(chat)
    settings = {"model": "hosted_vllm/mock", "api_base": server.url, "recipe": PLAIN | {"pivot": True}}
    with Project.create(tmp_path, "fur", "ita", **settings) as project:
        project.add_pairs([("Sì.", "Certo.")])
        good, failed = project.translate([Segment("Mandi.", notes=("Informal.",)), "No."])
    assert (good.source, good.target, good.usage.calls) == ("Mandi.", "Ciao.", 3)
    assert (failed.target, failed.unanswered) == ("", True)
    first, second = (
        next(chat for chat in server.chats if chat.source == text) for text in ("Mandi.", "Bye.")
    )
    assert ("Friulian text into English" in first.system, first.demonstrations) == (True, [("Sì.", "Sure.")])
    assert ("English text into Italian" in second.system, second.demonstrations) == (
        True,
        [("Sure.", "Certo.")],
    )
    assert "Informal." in second.last


def test_chunks_are_joined_keep_their_lines_and_fail_together(make_project, unseen, server):
    sources, references = zip(*unseen[:4], strict=True)
    project = make_project([("Un. Doi.", "A count.")], recipe=PLAIN | {"chunk_sentences": 1})
    shape = "{} {}\n\n{} {}"
    whole, known, blank = project.translate([shape.format(*sources), "Un. Doi.", ""])
    assert (whole.target, whole.usage.calls) == (shape.format(*references), 4)
    assert (known.target, blank.target) == ("A count.", "")
    server.answer = lambda chat: "" if chat.source == sources[1] else server.faithful(chat)
    (broken,) = project.translate([shape.format(*sources)])
    assert (broken.target, broken.accepted, Reason.EMPTY in broken.reasons) == ("", False, True)
