import os
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot import InputError
from everglot.formats.inline import TOKEN, texts_of
from everglot.formats.xliff import units_of
from everglot.formats.xml import parse_xml

MARKS = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
REAL = {
    "matecat/pcec.xlf": "de",
    "matecat/piazza.sdlxliff": "de",
    "matecat/prova.md.xlf": "it",
    "matecat/sample-20.xlf": "fr",
    "matecat/sample-20-with-group.xlf": "fr",
    "matecat/uber-v2.xliff": "el",
    "okapi/MQ-12-Test01.xlf": "fr",
    "okapi/TS09-12-Test01.xlf": "de",
    "omegat/ex.9.5.xlf": "fr",
}


def version_1(units, languages="source-language='en-GB' target-language='fur'"):
    namespaces = "xmlns:mq='MQXliff' xmlns:sdl='http://sdl.com/FileTypes/SdlXliff/1.0'"
    root = f"<xliff version='1.2'\n  xmlns='urn:oasis:names:tc:xliff:document:1.2' {namespaces}>"
    return f"{root}<!-- <a> --><file {languages}><body>{units}</body></file></xliff>"


def version_2(units, languages='srcLang="en" trgLang="fur"'):
    return f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" {languages}><file>{units}</file></xliff>'


def unit(source, rest="", attributes=""):
    return f"<trans-unit{attributes}><source>{source}</source>{rest}</trans-unit>"


def trados(first="", second="", target=""):
    marks = '<g id="1"><mrk mtype="seg" mid="1">One.</mrk> <mrk mtype="seg" mid="2">Two.</mrk></g>'
    segments = f'<sdl:seg-defs><sdl:seg id="1"{first}/><sdl:seg id="2"{second}/></sdl:seg-defs>'
    return unit("One. Two.", f"<seg-source>{marks}</seg-source>{target}{segments}")


def read(content):
    return units_of(parse_xml(content if isinstance(content, bytes) else content.encode(), "a"), "a")


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_version_1_is_filled_and_all_else_kept(fill, encoding, newline):
    def file(first, second, third):
        units = f"""
  <trans-unit id='1' resname='menu'>
    <source>A <g id='7' >b &amp; c</g><ph id='8'>&lt;br></ph> <![CDATA[<d]]></source>{first}
    <note>Short.</note>
  </trans-unit>
  {unit("Empty", second)}{unit("Copy", third)}{unit("Done", "<target>Fat</target>")}
  <group translate='no'>{unit("Kept")}</group>{unit("Locked", "", " mq:locked='locked'")}"""
        return version_1(units).replace("\n", newline).encode(encoding)

    filled = fill("a.xlf", file("", "<target />", "<target state='new'>Copy</target>"))
    assert filled.data == file(
        f"\n    <target {MARKS}>A <g id='7' >B &amp; C</g><ph id='8'>&lt;br></ph> &lt;D</target>",
        f"<target {MARKS} >EMPTY</target>",
        f"<target {MARKS}>COPY</target>",
    )
    first = filled.segments[0]
    assert (first.source, first.context, first.notes) == ("A <g1>b & c</g1><x2/> <d", "menu", ("Short.",))
    assert fill("a.xlf", filled.data).segments == []


def test_version_2_gets_its_language_and_states(fill):
    source = (
        '<source xml:space="preserve">See <pc id="1">it</pc> <mrk id="2" translate="no">Now</mrk></source>'
    )
    filled = fill("a.xliff", version_2(f"<unit><segment>{source}</segment></unit>", 'srcLang="en"'))
    target = source.replace("source", "target").replace("See", "SEE").replace(">it<", ">IT<")
    segment = f'<segment state="initial" subState="everglot:needs-review">{source}{target}</segment>'
    assert filled.text == version_2(f"<unit>{segment}</unit>")
    assert [each.reviewed for each in read(filled.data)] == [False]


@pytest.mark.parametrize("has_target", [False, True])
def test_trados_sentences_are_filled_one_by_one(fill, has_target):
    target = (
        '<target><g id="1"><mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2"></mrk></g></target>'
    )
    locked, draft = ' locked="true"', ' conf="Draft" origin="mt" origin-system="Everglot"'
    filled = fill("a.sdlxliff", version_1(trados("", locked, target.format("") * has_target)))
    assert filled.text == version_1(trados(draft, locked, target.format("ONE.")))


@pytest.mark.parametrize(
    ("of_unit", "of_target", "reviewed"),
    [
        ("", "", True),
        ("", "state='translated'", True),
        ("", "state='final' state-qualifier='leveraged-mt'", True),
        ("", "state='translated' state-qualifier='mt-suggestion'", False),
        ("", "state='needs-review-translation'", False),
        ("approved='no'", "", False),
        ("mq:status='ManuallyConfirmed'", "", True),
        ("mq:status='MachineTranslated'", "", False),
    ],
)
def test_only_a_persons_translation_is_reviewed(of_unit, of_target, reviewed):
    (found,) = read(version_1(unit("Yes", f"<target {of_target}>Sì</target>", f" {of_unit}")))
    assert (found.texts, found.reviewed) == ({"en-GB": "Yes", "fur": "Sì"}, reviewed)


def test_trados_says_which_sentences_are_confirmed():
    target = '<target><mrk mtype="seg" mid="1">Un.</mrk><mrk mtype="seg" mid="2">Doi.</mrk></target>'
    units = read(version_1(trados(' conf="Translated"', ' conf="Draft"', target)))
    assert [(*each.texts.values(), each.reviewed) for each in units] == [
        ("One.", "Un.", True),
        ("Two.", "Doi.", False),
    ]


@pytest.mark.parametrize(
    ("original", "translation", "expected"),
    [
        ("<g id='a'>A</g><g id='b'>B</g>", "<g id='b'>b</g><g id='a'>a</g>", "<g2>b</g2><g1>a</g1>"),
        (
            "<bpt i='1'>[b]</bpt>A<ept i='1'/><ph>x</ph>",
            "<ph>y</ph><bpt i='5'>[b]</bpt>a<ept i='5'/>",
            "<x2/><g1>a</g1>",
        ),
        ("A<x id='1'/>", "<mrk mtype='x-comment'>a</mrk><x id='2'/><x id='1'/>", "a<x2/><x1/>"),
        ("&lt;x1/> A<x id='1'/>", "&lt;x1/> a<x id='1'/>", "<x1/> a<x2/>"),
    ],
)
def test_a_code_has_one_token_in_both_languages(original, translation, expected):
    elements = [parse_xml(f"<seg>{each}</seg>".encode(), "a").getroot() for each in (original, translation)]
    assert texts_of(elements)[1] == expected


def test_any_shuffle_of_tags_is_written_well_formed_or_fails(fill):
    source = "a <g id='1'>b <g id='2'>c</g></g> <x id='3'/> <bpt id='4'>[</bpt>d<ept id='4'>]</ept> e"
    tokens = TOKEN.findall(fill("a.xlf", version_1(unit(source))).sources[0])
    outcomes = set()

    @settings(max_examples=80, derandomize=True, deadline=None)
    @given(st.permutations(tokens), st.sampled_from(["", "", "<", "&", "]]>", "<x3/>", "</g9>"]))
    def check(order, extra):
        answer = f"x{'y'.join(order)}{extra}"
        filled = fill("a.xlf", version_1(unit(source)), lambda _: answer)
        assert read(filled.data)[0].texts["fur"] == ("" if filled.errors else answer)
        outcomes.add(bool(filled.errors))

    check()
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (version_1(unit("A"), "source-language='fur' target-language='en'"), "--reverse"),
        (version_2("<unit><segment/></unit>"), "has no source"),
        ("<html/>", "not XLIFF"),
        ("<xliff>", "not well-formed"),
    ],
)
def test_a_file_that_cannot_be_translated_is_refused(fill, content, cause):
    with pytest.raises(InputError, match=cause):
        fill("a.xlf", content)


@pytest.mark.skipif("EVERGLOT_DATA" not in os.environ, reason="needs EVERGLOT_DATA")
@pytest.mark.parametrize(("name", "language"), REAL.items())
def test_real_files_are_counted_and_survive_a_round_trip(fill, name, language):
    data = Path(os.environ["EVERGLOT_DATA"], "files", name).read_bytes()
    root, before = ElementTree.fromstring(data), read(data)
    sentences = [
        each.findall("{*}seg-source//{*}mrk[@mtype='seg']") for each in root.iterfind(".//{*}trans-unit")
    ]
    assert len(before) == len(root.findall(".//{*}segment")) + sum(len(each) or 1 for each in sentences)

    filled = fill("a.xlf", data, languages=("en", language))
    assert filled.errors == {}
    for old, new in zip(before, read(filled.data), strict=True):
        (source, kept), (same, target) = old.texts.values(), new.texts.values()
        assert same == source
        if TOKEN.sub("", kept).strip() or old.skipped:
            assert (target, new.reviewed) == (kept, old.reviewed)
        elif any(map(str.isalpha, TOKEN.sub("", source))):
            assert (re.sub(r"[\s_&]", "", target.upper()), new.reviewed) == (
                re.sub(r"[\s_&]", "", source.upper()),
                False,
            )
    again = fill("a.xlf", filled.data, languages=("en", language))
    assert again.data == filled.data
