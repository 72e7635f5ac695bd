"""Placeholders: what counts as one, and that each comes through or the segment fails."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot import Reason
from everglot.agents.drafter import Drafter
from everglot.core.pairs import Pair
from everglot.core.placeholders import are_intact, placeholders_in, split_at_placeholders
from everglot.stores.lexicon import Lexicon

SINGLES = [
    *["%s", "%d", "%1$s", "%(n)s", "%'d", "%.2f", "%lu", "%%", "%1", "%@", "%PATH%", "$HOME", "${x}"],
    *["{name}", "{0}", "{}", "{{ x }}", "{ $n }", "{0, number}", "<x2/>", "<br>", "&amp;", "&#160;"],
    *["`ls -l`", "https://example.org/a?b=1", "12@example.org"],
]
WORDS = ["il", "cjan", "la", "cjase", "di", "aghe", "l'", "12", ",", ".", "家"]
PROSE = st.sampled_from(WORDS)
MARKED = st.recursive(
    st.sampled_from([*SINGLES, *WORDS]),
    lambda inner: (
        st.lists(inner, min_size=2, max_size=4).map(" ".join)
        | st.builds("<{0}>{1}</{0}>".format, st.sampled_from(["b", "g1"]), inner)
    ),
    max_leaves=8,
)
SOURCE, TARGET = "Il frut al à %d libris di <b>{name}</b>.", "The child has %d books of <b>{name}</b>."
BROKEN = "The child has %d books of <b>{nom}</b>."
LEXICAL = {"retrieval": "lexical"}

quick = settings(max_examples=80, deadline=None, derandomize=True, database=None)


@pytest.fixture(scope="module")
def drafter(pool):
    texts = [*pool, ("%s di %s", "%s's %s"), ("%s , %d", "%d , %s"), ("<b>il</b> cjan", "dog<b></b>")]
    return Drafter(Lexicon.learn([Pair(*pair, id=number) for number, pair in enumerate(texts)]).direction())


@pytest.mark.parametrize(
    "text",
    [
        "50% sure, 50%sure",
        "a < b and c > d, x <y and z> 1",
        "eine 20%ige und 5 %ige Lösung, 20%-os",
        "%50 indirim, %3,5",
        "US$5, 10 $US, Ke$ha, $20",
        "R&D; Q&A, &quot;quoted&quot;",
        "l`aghe e l`om, `one' and `two', ``three'' and ``four''",
        "H5N1 {a set of words} @home",
    ],
)
def test_prose_has_none(text):
    assert placeholders_in(text) == []


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("%1$s of %2$s", "%2$s の %1$s"),
        ("%(a)s of %(b)d, {x} {y}", "{y} {x} %(b)d の%(a)s"),
        ("%1%2 of %dx%d", "%dx%d: %2%1"),
        ("%d %B %Y", "%Y年%B%d日"),
        ("<g1>a</g1> <g2>b</g2><x3/>", "<g2>b<x3/></g2> <g1>a</g1>"),
        ("See https://example.org/a.", "(https://example.org/a)を見て"),
        ("1% or 50%", "%1 veya %50"),
    ],
)
def test_what_a_translator_may_do(source, target):
    assert are_intact(source, target)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("%s has %d", "%d de %s"),
        ("%s has %d", "%2$d de %1$s"),
        ('%d <a href="%s">x</a>', '<a href="%s">x</a> %d'),
        ("{:d} {:s}", "{:s} {:d}"),
        ("%s", "% s"),
        ("%1 files", "1% files"),
        ("%d percent", "%d % sigûr"),
        ("{a} b", "{a} b}"),
        ("Open", "Vierç %s"),
        ("<b>a</b>", "</b>a<b>"),
        ("<b>a</b> c", "<b></b>a c"),
        ("<b><i>a</i></b>", "<b><i>a</b></i>"),
        ("<ul><li>a</li></ul>", "<li><ul>a</ul></li>"),
        ("Run `make all`", "Lance `fâs dut`"),
        ("https://example.org/en", "https://example.org/fur"),
    ],
)
def test_what_breaks_them(source, target):
    assert not are_intact(source, target)


@quick
@given(st.lists(st.tuples(PROSE, st.sampled_from(SINGLES)), min_size=1, max_size=6), st.data())
def test_each_is_found_and_none_may_be_lost_or_doubled(parts, data):
    pieces = [piece for part in parts for piece in part]
    source = " ".join(pieces)
    assert placeholders_in(source) == pieces[1::2]
    assert are_intact(source, " ".join(f"{data.draw(PROSE)} {each}" for each in pieces[1::2]))
    place = 2 * data.draw(st.integers(0, len(parts) - 1)) + 1
    for times in (0, 2):
        assert not are_intact(
            source, " ".join(pieces[:place] + [pieces[place]] * times + pieces[place + 1 :])
        )


@quick
@given(st.text("%sd1$({})<>/b&;`@.: \n", max_size=30))
def test_any_text_splits_without_loss_and_keeps_its_own(text):
    assert "".join(split_at_placeholders(text)) == text
    assert are_intact(text, text)


@quick
@given(MARKED)
def test_a_draft_keeps_them(drafter, source):
    assert are_intact(source, drafter.draft(source))


@pytest.mark.parametrize("source", ["%s , %d", "<b>il</b> cjan"])
def test_a_draft_does_not_learn_to_break_them(drafter, source):
    assert are_intact(source, draft := drafter.draft(source))
    assert "cjan" not in draft


@pytest.mark.parametrize("method", ["zero-shot", "cot", "icl", "best"])
def test_a_segment_that_loses_one_fails_and_is_filed(make_project, server, method):
    project = make_project()
    server.answer = lambda chat: BROKEN
    (result,) = project.translate([SOURCE], method=method, learn=True)
    assert (result.target, result.error) == ("", Reason.PLACEHOLDERS.description)
    assert (result.reasons, project.status().bad_cases) == ((Reason.PLACEHOLDERS,), 1)


def test_best_repairs_and_then_falls_back_on_a_draft_that_keeps_them(make_project, pool, server):
    project = make_project(pool[:40], recipe=LEXICAL)
    server.answer = lambda chat: TARGET if chat.is_repair else BROKEN
    (repaired,) = project.translate([SOURCE])
    assert (repaired.target, repaired.via) == (TARGET, "repair")
    server.answer = lambda chat: BROKEN
    for drafts in (None, [BROKEN]):
        (drafted,) = project.translate([SOURCE], drafts=drafts)
        assert (drafted.via, drafted.accepted, drafted.error) == ("draft", False, None)
        assert are_intact(SOURCE, drafted.target)


def test_memory_is_reused_only_with_its_placeholders(make_project, server):
    project = make_project([(SOURCE, BROKEN), ("%s al à %d", "%2$d are with %1$s")], recipe=LEXICAL)
    server.answer = lambda chat: TARGET
    results = project.translate([SOURCE, "%s al à %d"])
    assert [(each.target, each.via) for each in results] == [
        (TARGET, "model"),
        ("%2$d are with %1$s", "memory"),
    ]


def test_the_prompt_names_them_only_if_there_are_some_and_no_call_is_made_for_them_alone(
    make_project, server
):
    project = make_project([(SOURCE, TARGET)], recipe=LEXICAL)
    assert project.translate(["%s: <b>{0}</b>"])[0].target == "%s: <b>{0}</b>"
    assert not server.chats
    project.translate(["Il frut al à 50% dai libris."])
    assert "placeholder" not in str(server.chats[0].body)
    project.translate(["Vierç %s"])
    assert "placeholders exactly as they are, and add none: %s\n" in server.chats[-1].last


@pytest.mark.parametrize("method", ["best", "dail", "draft"])
def test_the_judge_names_the_fault(make_project, method):
    good, bad = make_project().judge([SOURCE] * 2, [TARGET, BROKEN], method=method)
    assert (good.reasons, bad.reasons, bad.score) == ((), (Reason.PLACEHOLDERS,), 0)
