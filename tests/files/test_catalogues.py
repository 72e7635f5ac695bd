import os
import re
import shutil
import subprocess
from pathlib import Path

import catalogue
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot import InputError, Project
from everglot.formats.gettext import units_of

needs_gettext = pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs GNU gettext")
needs_data = pytest.mark.skipif("EVERGLOT_DATA" not in os.environ, reason="needs EVERGLOT_DATA")
FILES = Path(os.environ.get("EVERGLOT_DATA", ""), "files")
POLISH = "nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);"
FILE_COUNT = '#, c-format\nmsgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
REAL = {
    "gnome/file-roller.fur.po": "fur",
    "gnome/nautilus.fur.po": "fur",
    "plurals/ar.po": "arb_Arab",
    "plurals/ja.po": "ja",
    "plurals/pl.po": "pl",
    "okapi/Test_DrupalRussianCP1251.po": "ru",
}


def po(entries, language="fur", charset="UTF-8", rule="nplurals=2; plural=(n != 1);"):
    fields = f"Language: {language}", f"Content-Type: text/plain; charset={charset}", f"Plural-Forms: {rule}"
    return 'msgid ""\nmsgstr ""\n' + "".join(f'"{field}\\n"\n' for field in fields) + "\n" + entries


def entry(msgid, flags=""):
    return (f"#, {flags}\n" if flags else "") + f'msgid "{msgid}"\nmsgstr ""\n'


def msgstrs(data):
    return [[*unit.texts.values()][1] for unit in units_of(data, "out.po")]


def blanked(data):
    return re.sub(rb'(?m)(?<!^msgid ""\n)^(msgstr\S*) ".*(\n".*)*', rb'\1 ""', data)


def compiled(data, *options):
    done = subprocess.run(["msgfmt", *options, "-o", "-", "-"], input=data, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_what_is_missing_changes(fill, newline):
    before = """#, fuzzy
#~ msgid "Gone"
#~ msgstr "Lât"

# Keep it short.
#. A button
#: a.c:1
#| msgid "Shut"
msgctxt "door"
msgid "Close"
msgstr ""

#, fuzzy
msgid   "Old"
msgstr "Vie"   "li"

#, c-format
msgid "  %d \\"left\\"\\n"
msgstr ""
"""
    after = before.replace("#|", "#, fuzzy\n#|").replace('"Close"\nmsgstr ""', '"Close"\nmsgstr "CLOSE"')
    after = after.replace("#, c-format", "#, fuzzy, c-format").removesuffix('"\n') + '  %d \\"LEFT\\"\\n"\n'
    filled = fill("a.po", po(before).replace("\n", newline))
    assert filled.text == po(after).replace("\n", newline)
    assert (filled.segments[0].context, filled.segments[0].notes) == ("door", ("Keep it short. A button",))
    assert [unit.reviewed for unit in units_of(filled.data, "a.po")] == [False] * 3


@needs_gettext
@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("fur", ["ONE FILE", "%d FILES"]),
        ("ja", ["%d FILES"]),
        ("pl", ["ONE FILE", "%d FILES", "%d FILES"]),
        ("ru", ["%d FILES"] * 3),
        ("ar", ["%d FILES", "ONE FILE", *["%d FILES"] * 4]),
    ],
)
def test_a_template_gets_the_targets_plural_rule(fill, language, forms):
    template = po(FILE_COUNT, "", "CHARSET", "nplurals=INTEGER; plural=EXPRESSION;")
    filled = fill("a.pot", template, languages=("en", language))
    assert msgstrs(filled.data) == forms
    assert f'"Language: {language}\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"' in filled.text
    assert compiled(filled.data, "--check", "--use-fuzzy")


def test_each_plural_form_is_told_its_numbers_and_an_entry_is_filled_whole(fill):
    original = po(FILE_COUNT, "pl", rule=POLISH)
    filled = fill("a.po", original, {"One file": "Plik"}.get, ("en", "pl"))
    assert "2, 3, 4, 22, 23, 24…" in filled.segments[1].notes[0]
    assert (list(filled.errors), filled.text) == (["Line 8, msgstr[1]", "Line 8, msgstr[2]"], original)


@pytest.mark.parametrize(
    ("flag", "source", "answer", "written"),
    [
        ("c-format", "%s of %d", "%2$d di %1$s", "%2$d di %1$s"),
        ("c-format", "%s of %d", "%d di %s", ""),
        ("c-format", "%s of %d", "%s di %2$d", ""),
        ("c-format", "Is 100%% done", "100% fat", ""),
        ("c-format", "Half done", "50% fat", ""),
        ("no-c-format", "50% done", "fat al 50%", "fat al 50%"),
        ("python-format", "%s of %d", "%2$d di %1$s", ""),
        ("python-format", "%(a)s of %(b)d", "%(b)d di %(a)s", "%(b)d di %(a)s"),
        ("python-brace-format", "Hi {name}", "Mandi {name} :}", ""),
        ("java-format", "Open {0}", "Vierç l'archivi {0}", "Vierç l''archivi {0}"),
        ("", "Open", "Vi\x04erç", ""),
    ],
)
def test_a_format_string_works_or_is_not_written(fill, flag, source, answer, written):
    filled = fill("a.po", po(entry(source, flag)), lambda _: answer)
    assert (msgstrs(filled.data), bool(filled.errors)) == ([written], not written)


@needs_gettext
def test_msgfmt_accepts_whatever_a_careless_model_gets_through(fill):
    bits = st.sampled_from(
        ["%s", "%d", "%1$s", "%2$d", "%(a)s", "%%", "%", "{a}", "{", '"', "\\", "\n", " ", "è"]
    )
    sources = {
        "c-format": "A %s b %d",
        "python-format": "A %(a)s",
        "python-brace-format": "A {a}",
        "": "A\\n",
    }
    entries = "\n".join(entry(source, flag) for flag, source in sources.items())

    @settings(max_examples=40, derandomize=True, deadline=None)
    @given(st.lists(bits, max_size=5))
    def check(answer):
        filled = fill("a.po", po(f"{entries}\n{FILE_COUNT}"), lambda _: f"x{''.join(answer)}x")
        assert any(msgstrs(filled.data))
        compiled(filled.data, "--check", "--use-fuzzy")

    check()


@pytest.mark.parametrize(
    ("source", "plain", "answer", "written"),
    [
        ("_Open", "Open", "Vierç", "_Vierç"),
        ("Create _Folder", "Create Folder", "Gnûf file", "Gnûf _file"),
        ("E&xit %s", "Exit %s", "%s: jes", "%s: &jes"),
        ("Save _As…", "Save As…", "名前を付けて保存…", "名前を付けて保存(_A)…"),
        ("_Skip", "Skip", "Sal_te", "_Salte"),
        ("Set max_size first.", "Set max_size first.", "Prime max_size.", "Prime max_size."),
        ("It needs an _id.", "It needs an _id.", "I covente un _id.", "I covente un _id."),
        ("R&D &amp; more", "R&D &amp; more", "R&D &amp; altri", "R&D &amp; altri"),
        ("<b>_Name</b>", "Name", "Non", "<b>_Non</b>"),
    ],
)
def test_access_keys_are_taken_out_and_put_back(fill, source, plain, answer, written):
    assert msgstrs(fill("a.po", po(entry(source)), {plain: answer}.get).data) == [written]


def test_line_breaks_and_columns_are_kept(fill):
    text = "Usage:\n  -a, --all    show all the files that are\n               in the folder\n\n- One\n- Two"
    filled = fill("a.po", po(entry(text.replace("\n", "\\n"))))
    assert filled.sources == ["Usage:", "show all the files that are in the folder", "One", "Two"]
    assert msgstrs(filled.data) == [
        "USAGE:\n  -a, --all    SHOW ALL THE FILES\n               THAT ARE IN THE FOLDER\n\n- ONE\n- TWO"
    ]


@pytest.mark.parametrize(("answer", "charset"), [("Да", "CP1251"), ("Sì", "UTF-8")])
def test_the_charset_changes_only_if_it_must(fill, answer, charset):
    done = 'msgid "No"\nmsgstr "Нет"\n\n'
    original = po(done + entry("Yes"), "ru", "CP1251").encode("cp1251")
    expected = po(f'{done}#, fuzzy\nmsgid "Yes"\nmsgstr "{answer}"\n', "ru", charset)
    assert fill("a.po", original, lambda _: answer, ("en", "ru")).data == expected.encode(charset)


@pytest.mark.parametrize(
    ("content", "languages", "cause"),
    [
        (po(entry("A")), ("fur", "en"), "into 'fur', not from Friulian into English; add or drop --reverse"),
        (po(entry("A"), "de"), ("en", "fur"), "use a project for those languages"),
        (FILE_COUNT, ("en", "lmo"), "no working plural rule for Lombard; set one"),
        (po(FILE_COUNT, rule="nplurals=2; plural=n/0;"), ("en", "fur"), "no working plural rule"),
        (po('msgid "A\nmsgstr ""'), ("en", "fur"), "Line 7 of"),
        (po('msgid "A"\n'), ("en", "fur"), "at line 7"),
        ("# Only a comment", ("en", "fur"), "no catalogue entries"),
    ],
)
def test_a_catalogue_that_cannot_be_translated_is_refused(fill, content, languages, cause):
    with pytest.raises(InputError, match=cause):
        fill("a.po", content, languages=languages)


@needs_data
@needs_gettext
@pytest.mark.parametrize("name", REAL)
def test_real_catalogues_are_read_as_gettext_reads_them(name):
    data = (FILES / name).read_bytes()
    units = units_of(data, name)
    current = subprocess.run(["msgattrib", "--no-obsolete", "-"], input=data, capture_output=True).stdout
    assert len(units) == len(re.findall(rb"^msgstr", current, re.MULTILINE)) - 1
    done = [
        (*unit.texts.values(), unit.context) for unit in units if unit.reviewed and all(unit.texts.values())
    ]
    for order in ("little", "big"):
        from_mo = units_of(compiled(data, f"--endianness={order}"), "a.mo")
        read = [(*unit.texts.values(), unit.context) for unit in from_mo if not unit.skipped]
        # Entries with glibc's flag for local digits are compiled into a table of their own.
        assert set(read) == set(done) or b"%I" in data
        assert set(read) <= set(done)
        assert any(unit.skipped for unit in from_mo) == any("%I" in each[1] for each in done)


@needs_data
@needs_gettext
@pytest.mark.parametrize(("name", "language"), REAL.items())
def test_real_catalogues_survive_a_round_trip(fill, name, language):
    data, languages = (FILES / name).read_bytes(), ("en", language)
    assert fill("a.po", data, lambda _: None, languages).data == data
    filled = fill("a.po", blanked(data), languages=languages)
    assert filled.errors == {}
    assert all(msgstrs(filled.data))
    assert compiled(filled.data, "--check", "--use-fuzzy")


@needs_data
@pytest.mark.parametrize("name", [name for name in REAL if "roller" in name or "plurals" in name])
def test_a_catalogue_comes_back_from_memory_as_people_wrote_it(tmp_path, server, name):
    data = (FILES / name).read_bytes()
    (tmp_path / "blank.po").write_bytes(blanked(data))
    options = {"model": "hosted_vllm/mock", "api_base": server.url, "recipe": {"retrieval": "lexical"}}
    with Project.create(tmp_path / "project", "en", REAL[name], **options) as project:
        project.add(FILES / name)
        project.translate_file(tmp_path / "blank.po", tmp_path / "out.po")
    both = zip(units_of(data, name), msgstrs(data), msgstrs((tmp_path / "out.po").read_bytes()), strict=True)
    assert {unit.texts["source"] for unit, old, new in both if old != new} <= {"translator-credits"}


@needs_data
@needs_gettext
@pytest.mark.parametrize("method", ["draft", "best"])
def test_one_catalogue_is_translated_with_another_as_memory(tmp_path, server, method):
    server.answer = lambda chat: re.sub(r"%\S+", "", chat.source, count=1) or "Nuie"
    options = {"model": "hosted_vllm/mock", "api_base": server.url, "recipe": {"retrieval": "lexical"}}
    with Project.create(tmp_path / "project", "en", "fur", **options) as project:
        result = catalogue.check(project, tmp_path, 30, method)
    assert result["filled"] == result["strings"] >= 30
    assert result["with all kept"] == result["with placeholders"] >= 15
