"""The drafter, on small made-up corpora. Sample sentences are model-written."""

import random
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot.agents.drafter import Drafter
from everglot.core.pairs import Origin, Pair, Side
from everglot.stores.lexicon import Lexicon

NOUNS = {"cjan": "dog", "gjat": "cat", "frut": "child", "cjaval": "horse", "contadin": "farmer"}
ADJECTIVES = {"neri": "black", "grant": "big", "vieli": "old"}
VERBS = {"viôt": "sees", "cîr": "seeks", "sint": "hears"}
TEXTS = [
    (
        f"Il {subject} {verb} il {thing} {adjective}.",
        f"The {NOUNS[subject]} {VERBS[verb]} the {ADJECTIVES[adjective]} {NOUNS[thing]}.",
    )
    for subject, verb, thing, adjective in product(NOUNS, VERBS, NOUNS, ADJECTIVES)
    if (thing, adjective) != ("gjat", "vieli")
] + [
    (f"Il {noun} {verb}.", f"The {NOUNS[noun]} {VERBS[verb]}.") for noun, verb in product(NOUNS, VERBS)
]  # fmt: skip


def learn(texts, origin=Origin.HUMAN, **options):
    return Lexicon.learn([Pair(*pair, origin, id=number) for number, pair in enumerate(texts)], **options)


def drafter_for(texts, reverse=False, **options):
    return Drafter(learn(texts, **options).direction(reverse))


@pytest.fixture(scope="module")
def drafter():
    return drafter_for(TEXTS)


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("Il gjat vieli sint il cjan.", "The old cat hears the dog."),
        ("il cjan viôt", "the dog sees"),
        ("IL CJAN VIÔT", "THE DOG SEES"),
        ("Il cjan sint. Il frut viôt!", "The dog hears. The child sees!"),
        ("Il cjan viôt Zwölf McKay", "The dog sees Zwölf McKay"),
        ("Il frut cîr il Cjaval.", "The child seeks the Horse."),
        ('Il frut (il "cjan") viôt: 3,5%', 'The child (the "dog") sees: 3,5%'),
        ("  Il cjan viôt.\r\n\nIl gjat sint. ", "  The dog sees.\r\n\nThe cat hears. "),
        ("<b>Il cjan</b> viôt %1$s", "<b>The dog</b> sees %1$s"),
        ("Il cjan sint il contadins.", "The dog hears the farmer."),
        ("", ""),
    ],
)
def test_draft(drafter, source, draft):
    assert drafter.draft(source) == draft


def test_draft_in_reverse():
    draft = drafter_for(TEXTS, reverse=True).draft("The dog sees the old cat.")
    assert draft == "Il cjan viôt il gjat vieli."


PLACEHOLDERS = ["%1$s", "%d", "{name}", "{{ count }}", '<a href="x">', "</b>", "&amp;"]
VERBATIM = [
    *PLACEHOLDERS,
    "1,234.50",
    "12:30",
    "H5N1",
    "https://example.org/il?cjan=1",
    "il.cjan@example.org",
]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*VERBATIM, *NOUNS, *ADJECTIVES, "il", "."]), max_size=10))
def test_numbers_addresses_and_placeholders_are_copied_intact(drafter, pieces):
    draft = drafter.draft(" ".join(pieces))
    assert [draft.count(piece) for piece in VERBATIM] == [pieces.count(piece) for piece in VERBATIM]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.text(max_size=20), st.text(max_size=20)), max_size=3), st.text())
def test_any_pool_drafts_any_text(texts, source):
    drafter = drafter_for(texts)
    for text in (source, *(f"{known} {source}" for known, _ in texts)):
        assert bool(drafter.draft(text).strip()) == bool(text.strip())


@pytest.mark.parametrize("source", ["Bundì, l’amì «di» Toni (12 agns)!", "मैं घर जा रहा हूँ ।", "我有 3 本书。"])
def test_with_no_pairs_the_draft_is_the_source(source):
    assert drafter_for([]).draft(source) == source


def test_a_known_segment_is_a_template_for_its_slots():
    drafter = drafter_for([("Ai 3 di Mai dal 1999 par %s", "For %s on 1999 May 3")])
    assert drafter.draft("Ai 25 di Mai dal 2020 par {user}") == "For {user} on 2020 May 25"


def test_a_correction_takes_effect_at_the_next_draft_and_can_be_withdrawn():
    lexicon = learn(TEXTS)
    drafter = Drafter(lexicon.direction(False))
    assert drafter.draft("Il lôf sint.") == "The lôf hears."
    lexicon.update([Pair("Il frut viôt il lôf.", "The child sees the wolf.", id=900)], [])
    assert drafter.draft("Il lôf sint.") == "The wolf hears."
    lexicon.update([Pair("Il cjan viôt.", "The hound is watching.", id=901)], [900])
    assert drafter.draft("Il lôf sint.") == "The lôf hears."
    assert drafter.draft("Il cjan viôt.") == "The hound is watching."


def test_a_person_overrules_the_teacher():
    lexicon = learn(TEXTS, Origin.TEACHER)
    lexicon.update([Pair("Il cjan sint il frut.", "The hound hears the child.", id=900)], [])
    assert Drafter(lexicon.direction(False)).draft("Il gjat cîr il cjan.") == "The cat seeks the hound."


def test_pairs_left_out_do_not_teach_the_draft():
    source, target = "Il professôr viôt il lôf.", "The professor sees the wolf."
    drafter = drafter_for([(source, target), *TEXTS])
    assert drafter.draft(source) == target
    assert drafter.draft(source, without=[0]) == "The professôr sees the lôf."
    assert drafter.draft("il professôrs", without=[0]) == "the professôrs"
    assert drafter.draft(source) == target


@pytest.mark.parametrize("usual", ["big", "large"])
def test_monolingual_text_chooses_among_translations(usual):
    texts = [
        *TEXTS,
        *((source, target.replace("big", "large")) for source, target in TEXTS if "big" in target),
    ]
    drafter = drafter_for([*texts, ("tor", "tower")], monolingual={Side.TARGET: [f"A {usual} tower."] * 20})
    assert drafter.draft("il grant tor") == f"the {usual} tower"
    assert {"big", "large", "tower"} <= set(drafter.alternatives("il grant tor"))


def test_elision_follows_the_next_word_even_an_unknown_one():
    nouns = {
        "water": "aghe",
        "soul": "anime",
        "bee": "âf",
        "house": "cjase",
        "moon": "lune",
        "door": "puarte",
    }
    texts = [
        (f"{VERBS[verb]} the {noun}", f"{verb} {'l’' if nouns[noun][0] in 'aâ' else 'la '}{nouns[noun]}")
        for noun, verb in product(nouns, VERBS)
    ]
    drafter = drafter_for([*texts, *nouns.items(), ("wing", "ale"), ("light", "lûs")])
    assert drafter.draft("sees the wing") == "viôt l’ale"
    assert drafter.draft("sees the light") == "viôt la lûs"


def test_a_word_with_no_counterpart_is_left_out():
    texts = [
        (f"{article}{NOUNS[noun]} {VERBS[verb]}", f"{noun} {verb}")
        for article, noun, verb in product(("the ", ""), NOUNS, VERBS)
    ]
    assert drafter_for(texts).draft("the dog sees the Zwölf") == "cjan viôt Zwölf"


def made_up_words(number):
    chance = random.Random(0)
    return [
        "".join(chance.choice("bdklmnprst") + chance.choice("aio") for _ in range(3)) for _ in range(number)
    ]


def test_names_cross_scripts_and_digits_follow_the_target():
    cyrillic = str.maketrans("bdklmnprstaio", "бдклмнпрстаио")
    texts = [
        (f"see {name.title()} 7", f"вижу {name.translate(cyrillic).title()} ७") for name in made_up_words(80)
    ]
    lexicon = learn(texts)
    assert Drafter(lexicon.direction(False)).draft("see Malinoraki see 120") == "вижу Малинораки вижу १२०"
    assert Drafter(lexicon.direction(True)).draft("вижу Малинораки вижу १२०") == "see Malinoraki see 120"


def test_regular_spelling_correspondences_reach_unseen_words():
    drafter = drafter_for([(f"la {stem}zion", f"the {stem}tion") for stem in made_up_words(80)])
    assert drafter.draft("la ratomilinazion") == "the ratomilination"


def test_a_script_without_spaces():
    nouns = {"dog": "小狗", "cat": "猫", "child": "孩子", "horse": "马", "farmer": "农民"}
    verbs = {"sees": "看见", "seeks": "寻找", "hears": "听到"}
    lexicon = learn(
        (f"Yes, {subject} {verb} {thing}.", f"对，{nouns[subject]}{verbs[verb]}{nouns[thing]}。")
        for subject, verb, thing in product(nouns, verbs, nouns)
    )
    assert Drafter(lexicon.direction(False)).draft("Farmer seeks dog, cat hears.") == "农民寻找小狗，猫听到。"
    assert Drafter(lexicon.direction(True)).draft("农民寻找小狗，猫听到。") == "Farmer seeks dog, cat hears."


def test_a_very_long_segment_is_drafted_whole(drafter):
    assert drafter.draft("Il cjan viôt il gjat neri. " * 1000) == "The dog sees the black cat. " * 1000
    assert drafter.draft("x" * 100_000) == "x" * 100_000
