"""Glossaries and style notes, against a mock server."""

from dataclasses import replace

import pytest

from everglot import Project, Reason
from everglot.core.errors import InputError
from everglot.core.glossary import Term
from everglot.stores.inflection import has_form_of
from everglot.stores.term_index import TermIndex

LEXICAL = {"retrieval": "lexical"}
SOURCE = "La cjase e je grande."
TERMS = [
    "cat",
    "file",
    "file system",
    "city",
    "WHO",
    "Turkey",
    "turkey",
    "C++",
    "e-mail",
    "книга",
    "文件",
    "aghe",
]
INDEX = TermIndex([*(Term(source, "x") for source in TERMS), Term("Apple", "Apple")])


@pytest.fixture
def project(make_project, pool):
    project = make_project(pool[:120], recipe=LEXICAL)
    project.glossary.add_terms(
        [("cjase", "dwelling", "a legal term"), ("cjase", "abode"), ("tren", "railcar")]
    )
    return project


def draft_of(project, source, **options):
    return project.translate([source], method="draft", **options)[0].target


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("A category of profiles and films, to concatenate", []),
        ("The FILE, the Cat", ["file", "cat"]),
        ("Two file systems and a file-system", ["file system"]),
        ("cats, cities, l’aghe", ["cat", "city", "aghe"]),
        ("who eats an apple in C?", []),
        ("WHO writes C++ at Apple", ["WHO", "C++", "Apple"]),
        ("in Turkey", ["Turkey"]),
        ("a turkey by e mail", ["turkey", "e-mail"]),
        ("две книги", ["книга"]),
        ("打开文件。", ["文件"]),
        ("https://example.org/file {cat} `city`", []),
    ],
)
def test_terms_are_found_as_whole_words(text, found):
    assert [term.source for term in INDEX.terms_in(text)] == found


def test_capitals_on_every_term_mark_no_names():
    index = TermIndex([Term("Hospital", "Ospedâl"), Term("WHO", "OMS")])
    assert index.terms_in("who is in hospital?") == (Term("Hospital", "Ospedâl"),)


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        ("dôs cjasis", "cjase", True),
        ("den Büchern", "Buch", True),
        ("wurde gespeichert", "speichern", True),
        ("dai sistemis dai files", "sisteme di file", True),
        ("في الكتاب", "كتاب", True),
        ("打开文件", "文件", True),
        ("the house", "hound", False),
        ("a category", "cat", False),
        ("the system", "file system", False),
    ],
)
def test_a_translation_may_be_inflected(text, phrase, expected):
    assert has_form_of(text, phrase) == expected


def test_only_the_segments_terms_enter_the_prompt_and_no_baselines(project, server):
    project.translate([SOURCE])
    assert '- "cjase" = "dwelling" or "abode" (note: "a legal term")\n' in server.chats[0].last
    assert "railcar" not in str(server.chats[0].body)
    project.translate(["The abode is old."], reverse=True)
    assert '"abode" = "cjase"' in server.chats[-1].last
    project.translate([SOURCE], method="icl")
    assert "Glossary" not in str(server.chats[-1].body)


def test_a_missed_term_is_repaired(project, server):
    server.answer = lambda chat: "The dwelling is big." if chat.is_repair else "The house is big."
    (result,) = project.translate([SOURCE])
    assert (result.target, result.accepted) == ("The dwelling is big.", True)
    assert result.bad_case.reasons == (Reason.GLOSSARY,)


def test_a_blind_editor_that_drops_a_term_gives_way_to_its_draft(make_project, pool, server):
    project = make_project(pool[:40], recipe=LEXICAL | {"aid": "draft-only"})
    project.glossary.add_terms([("cjase", "dwelling")])
    server.answer = lambda chat: "The house is big."
    assert "dwelling" in project.translate([SOURCE])[0].target
    assert "Glossary:" not in server.chats[0].last


def test_the_judge_allows_synonyms_and_inflections_and_kept_terms(project):
    project.glossary.keep(["la cjase dal frut", "COVID-19"])
    rows = {
        (SOURCE, "The house is big."): (Reason.GLOSSARY,),
        (SOURCE, "The abode is big."): (),
        ("Lis cjasis a son grandis.", "The dwellings are big."): (),
        ("Lis cjasis a son grandis.", "The houses are big."): (Reason.GLOSSARY,),
        ("la cjase dal frut", "la cjase dal frut"): (),
        ("Al è il COVID-19.", "It is COVID 19."): (),
        ("la cjase dal frut", "the child's dwelling"): (Reason.GLOSSARY,),
    }
    verdicts = project.judge(*zip(*rows, strict=True), method="draft")
    assert [each.reasons for each in verdicts] == list(rows.values())


def test_terms_outrank_the_lexicon(project, server):
    project.add_pairs([(SOURCE, "The house is big.")], origin="teacher")
    assert draft_of(project, SOURCE) == "The dwelling is big."
    assert "cjase" in draft_of(project, "The abode is old.", reverse=True)
    assert [sense.translation for sense in project.lookup("Cjase")][:3] == ["dwelling", "abode", "house"]
    knowledge = project.workspace.knowledge(False)
    assert "house" in str(knowledge.drafter.alternatives(SOURCE))
    assert "house" not in str(knowledge.drafter.alternatives(SOURCE, project.workspace.term_index(False)))


def test_terms_take_the_place_of_hints(make_project, pool, server):
    project = make_project(pool[:120], recipe=LEXICAL | {"aid": "hints"})
    project.translate([SOURCE])
    assert "cjase = house" in server.chats[0].last
    project.glossary.add_terms([("cjase", "dwelling")])
    project.translate([SOURCE])
    assert "house" not in server.chats[-1].last


def test_terms_work_with_no_pairs(make_project):
    project = make_project()
    project.glossary.add_terms([("cjase di ricovar", "care home"), ("gjat", "cat"), ("文件", "file")])
    project.glossary.keep(["Gjat Neri"])
    assert draft_of(project, "Cjase di ricovar: un GJAT, %d gjats (Gjat Neri).") == (
        "Care home: un CAT, %d cat (Gjat Neri)."
    )
    assert [sense.translation for sense in project.lookup("cat", reverse=True)] == ["gjat"]


def test_another_process_changes_are_seen_and_change_the_state(project):
    state = project.workspace.knowledge(False).state
    assert "dwelling" in draft_of(project, SOURCE)
    with Project(project.folder) as other:
        assert str(other.glossary.add_terms([("cjase", "cottage"), ("", "x")])) == (
            "Added 1 term; 2 replaced; 1 skipped for an empty side."
        )
    assert "cottage" in draft_of(project, SOURCE)
    assert project.workspace.knowledge(False).state != state


@pytest.mark.parametrize(
    "change",
    [
        lambda glossary: glossary.remove(["cjase", "unknown"]),
        lambda glossary: glossary.keep("cjase"),
        lambda glossary: glossary.keep([" "]),
        lambda glossary: glossary.add_terms([("cjase", "hut"), "ab"]),
        lambda glossary: glossary.add_terms({"cjase": "hut"}),
        lambda glossary: glossary.add_terms([("cjase", None)]),
    ],
)
def test_bad_input_changes_nothing(make_project, change):
    glossary = make_project().glossary
    glossary.add_terms([("house", "cjase")], reverse=True)
    with pytest.raises(InputError):
        change(glossary)
    assert glossary.terms() == [Term("cjase", "house")]


def test_the_command(make_project, cli, write):
    folder = make_project().folder
    file = write("terms.csv", ["English,Friulian,Note", "house,cjase,a building", "cat,gjat,"])
    assert cli("add", "-p", folder, file, "--glossary").out == "Added 2 terms.\n"
    assert cli("add", "-p", folder, file, "--glossary").out == "Added 0 terms; 2 already known.\n"
    cli("glossary", "-p", folder, "--keep", "GNOME")
    assert cli("glossary", "-p", folder, "--remove", "cat", "--reverse").out == "Removed 1 term.\n"
    assert cli("glossary", "-p", folder).out == "cjase = house  (a building)\nGNOME: do not translate\n"
    assert cli("glossary", "-p", folder, "--remove", "gjat").status == 2
    cli("glossary", "-p", folder, "--clear")
    assert cli("glossary", "-p", folder, "--json").json == []


def test_style_notes_follow_whatever_instruction_is_adopted(make_project, server):
    project = make_project(style="Use British spelling. {{ 1 + 1 }}")
    adopted = replace(project.recipe(), instruction="Translate well.", style="")
    project.workspace.record.history.propose(
        project.workspace.track("best", False), project.recipe(), adopted, True, {}
    )
    project.translate([SOURCE])
    assert server.chats[0].system.splitlines()[::2] == [
        "Translate well.",
        "Use British spelling. {{ 1 + 1 }}",
    ]
    project.translate([SOURCE], method="zero-shot")
    assert "British" not in server.chats[-1].system
