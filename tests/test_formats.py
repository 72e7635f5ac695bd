import csv
import gzip
import io
import json
import random
import zipfile
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot import InputError, Origin
from everglot.core.languages import Language, LanguagePair
from everglot.formats import text, xml
from everglot.formats.parallel import pairs_in, read_units
from everglot.formats.spreadsheets import read_table, write_table
from everglot.formats.tables import read_rows
from everglot.formats.term_lists import read_terms
from everglot.formats.text import read_aligned, read_lines, written_whole

LANGUAGES = LanguagePair(Language.named("fur_Latn"), Language.named("eng_Latn"))
ROWS = [
    ("Bundì, amì.", "Good morning, friend."),
    ('"Sì", al à dit.', '"Yes," he said.'),
    ("Mandi; a doman", "Bye; see you"),
]


def spreadsheet(rows, separator, **options):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **options).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def tmx(*units, label="xml:lang", prolog=""):
    """Each unit is a tuple of its texts, in Friulian and English, and optionally its properties."""
    body = "".join(
        f'<tu>{"".join(more)}<tuv {label}="EN-GB"><seg>{target}</seg></tuv>'
        f'<tuv {label}="it"><seg>Ciao</seg></tuv><tuv {label}="fur_IT"><seg>{source}</seg></tuv></tu>\n'
        for source, target, *more in units
    )
    return f'{prolog}<tmx version="1.4"><header srclang="en-gb"/><body>{body}</body></tmx>'


def read(path):
    return pairs_in(read_units(path, None, LANGUAGES), path, LANGUAGES, Origin.HUMAN)


def rows_of(path):
    return [(pair.source, pair.target) for pair in read(path).pairs]


RAW = "".join(f"{source}\t{target}\n" for source, target in ROWS)
SAVED = {
    "raw.tsv": RAW,
    "no-last-line-end.tsv": RAW.rstrip(),
    "crlf-bom.tsv": "\ufeff" + RAW.replace("\n", "\r\n"),
    "cr.tsv": RAW.replace("\n", "\r"),
    "utf16.txt": RAW.encode("utf-16"),
    "zipped.tsv.gz": gzip.compress(RAW.encode()),
    "empty-rows.tsv": "\n\t\n" + RAW.replace("\n", "\n\n"),
    "empty-columns.tsv": "".join(f"\t{source}\t{target}\t\n" for source, target in ROWS),
    "title.tsv": "Our memory, 2026\n\nSOURCE\tTarget\n" + RAW,
    "excel.tsv": spreadsheet(ROWS, "\t"),
    "all-quoted.tsv": spreadsheet(ROWS, "\t", quoting=csv.QUOTE_ALL),
    "comma.csv": spreadsheet([("fur", "EN-GB"), *ROWS], ","),
    "semicolon.csv": spreadsheet(
        [("id", "English", "friulian"), *((i, t, s) for i, (s, t) in enumerate(ROWS))], ";"
    ),
    "named-with-code.csv": spreadsheet([("Friulian (fur)", "English (en)"), *ROWS], ","),
    "spaced-codes.tsv": "Fur Latn\tEng Latn\n" + RAW,
    "roles-and-names.csv": spreadsheet([("Source (Furlan)", "text_en", "Notes"), *ROWS], ","),
    "one-name.csv": spreadsheet([("Translation", "English"), *ROWS], ","),
    "language-columns.csv": spreadsheet(
        [("sourceLang", "targetLang", "sourceString", "targetString"), ("en", "it", "Bye", "Ciao")]
        + [("en", "fur_IT", t, s) for s, t in ROWS],
        ",",
    ),
    "sheets.xlsx": workbook(
        About=[["Our memory"]],
        A=[["Title"], [], ["fur", "en"], ROWS[0]],
        B=[["Friulian", "English"], *ROWS[1:]],
    ),
    "unheaded.XLSX": workbook(About=[["Our memory"]], Sheet=ROWS),
    "memory.tmx": tmx(*ROWS),
    "old.tmx": tmx(*ROWS, label="lang", prolog='<!DOCTYPE tmx SYSTEM "tmx11.dtd">').encode("utf-16"),
    "no-suffix": tmx(*ROWS).replace("<tmx", '<tmx xmlns="http://www.lisa.org/tmx14"'),
    "catalogue.po": 'msgid ""\nmsgstr "Language: fur\\n"\n\n'
    + "".join(f"msgid {json.dumps(t)}\nmsgstr {json.dumps(s, ensure_ascii=False)}\n\n" for s, t in ROWS),
    "plain.jsonl": "".join(json.dumps({"Source": s, "target": t, "chrf": 1}) + "\n\n" for s, t in ROWS),
    "array.json": json.dumps([{"fur": s, "en": t} for s, t in ROWS], indent=1),
    "nested.jsonl": "".join(json.dumps({"translation": {"en": t, "fur": s}}) + "\n" for s, t in ROWS),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_gives_the_same_pairs_however_it_was_saved(write, name):
    assert rows_of(write(name, SAVED[name])) == ROWS


def test_a_quotation_that_runs_over_two_lines_of_a_corpus_stays_two_pairs(write):
    path = write("corpus.tsv", '"Un\tOne\nDoi\tTwo"\n')
    assert rows_of(path) == [('"Un', "One"), ("Doi", 'Two"')]


def test_what_nobody_reviewed_is_no_pair(write):
    table = "fur,en,status\nMandi,Bye,needs review\nSì,Yes,approved\nNo,,\n"
    unheaded = "Mandi\tBye\tneeds review\nSì\tYes\t\nNo\t\t\n"
    memory = tmx(("Mandi", "Bye", '<prop type="x-ConfirmationLevel">Draft</prop>'), ("Sì", "Yes"), ("No", ""))
    mined = "fur,en,origin\nMandi,Bye,MT\nSì,Yes,Mt 5:37\nNo,,\n"
    for path in (
        write("a.csv", table),
        write("b.csv", mined),
        write("a.tsv", unheaded),
        write("a.tmx", memory),
    ):
        assert rows_of(path) == [("Sì", "Yes")]
        assert read(path).skipped == {"not reviewed": 1, "with one side empty": 1}


def test_a_memory_s_inline_codes_become_tokens_that_match_on_both_sides(write):
    bold, picture = '<bpt i="1" x="1">&lt;b></bpt>{}<ept i="1">&lt;/b></ept>', '<ph x="2">&lt;img/></ph>'
    path = write("a.tmx", tmx((picture + bold.format("Mandi"), bold.format("Bye") + picture)))
    assert rows_of(path) == [("<x2/><g1>Mandi</g1>", "<g1>Bye</g1><x2/>")]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9)).join(
    ('<!DOCTYPE tmx [<!ENTITY e0 "ha">', "]>")
)


@pytest.mark.parametrize(
    "doctype", ['[<!ENTITY x SYSTEM "{text}">]', 'SYSTEM "{dtd}"', '[<!ENTITY % p SYSTEM "{dtd}">%p;]']
)
def test_xml_cannot_make_the_reader_open_another_file(write, doctype):
    files = {"text": write("private.txt", "private"), "dtd": write("private.dtd", '<!ENTITY x "private">')}
    with pytest.raises(InputError, match="not defined"):
        read(write("a.tmx", tmx(("&x;", "b"), prolog=f"<!DOCTYPE tmx {doctype.format(**files)}>")))


def test_markup_and_unpacked_workbooks_have_limits(write, monkeypatch):
    monkeypatch.setattr(xml, "MAX_MARKUP", 1000)
    with pytest.raises(InputError, match="limit of 1,000 tags"):
        read(write("a.tmx", tmx(*ROWS * 20)))
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 2**20)
    with zipfile.ZipFile(path := write("a.xlsx", SAVED["sheets.xlsx"]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding", b" " * 2**20)
    with pytest.raises(InputError, match="limit of 1 MiB"):
        read(path)


@pytest.mark.parametrize("name", ["comma.csv", "excel.tsv", "nested.jsonl", "memory.tmx", "sheets.xlsx"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(write, name):
    draw, clean = random.Random(0), write(name, SAVED[name]).read_bytes()
    for _ in range(60):
        start, other = draw.randrange(len(clean)), draw.randrange(len(clean))
        patch = draw.choice([b"", b'"', b"\t", b"\n", b"\0", b"<", clean[other : other + 20]])
        path = write(name, clean[:start] + patch + clean[start + draw.randrange(9) :])
        with suppress(InputError):
            assert all(all(row) for row in rows_of(path))
        with suppress(InputError):
            read_terms(path, LANGUAGES)


RISKY = ["=1+1", "+39 0432", "- Mandi", "@fur", "007", "1/2", "5 March", "1e5", "TRUE", "'=' expected", "'=x"]
texts = st.sampled_from(RISKY) | st.text("a1=-' \"\t\n,;_x\x0b", min_size=1, max_size=6).map(str.strip)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(texts.filter(bool), min_size=1, max_size=8), st.sampled_from(["csv", "tsv", "xlsx"]))
def test_written_text_stays_text_and_comes_back_unchanged(tmp_path_factory, cells, suffix):
    path = tmp_path_factory.getbasetemp() / f"table.{suffix}"
    rows = [["source", "target"], *([text, "a"] for text in [*cells, *RISKY, "_x000D_"])]
    write_table(path, rows)
    assert [row for _, row in read_table(path)] == rows
    if suffix == "xlsx":
        book = openpyxl.load_workbook(path)
        assert {cell.data_type for row in book.active for cell in row} == {"s"}
        return
    saved = list(csv.reader(io.StringIO(path.read_text("utf-8-sig")), delimiter=",\t"[suffix == "tsv"]))
    assert all(row[0].startswith("'") for row in saved[-len(RISKY) - 1 : -1])
    path.write_text(spreadsheet(saved, ";"), "utf-8")
    assert [row for _, row in read_table(path)] == rows


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.tsv", " \n", "is empty"),
        ("one.txt", "Mandi\nBundì\n", "only one column"),
        ("prose.txt", "Mandi, amì\nBundì, a ducj\n", "only one column"),
        ("prose.tsv", "Mandi, amì\nBundì, a ducj\n", "only one column"),
        ("prose.csv", "Mandi, amì\n" + "Bundì\n" * 6, "only one column"),
        ("three.tsv", "a b\tc d\te f\n", "3 columns"),
        ("other.tsv", "Italian\tEnglish\nCiao\tBye\n", "headed Italian and English"),
        ("half.csv", "Friulian,Notes\nMandi,A greeting\n", "headed Friulian and Notes"),
        ("defined.csv", "Term,Definition\nMandi,A greeting\n", "headed Term and Definition"),
        ("ragged.csv", "source,target\nMandi,Bye\nSì, al à dit,Yes\n", "Line 3"),
        ("latin1.tsv", "a\tb\nBundì\tHello\n".encode("latin-1"), "not UTF-8 text \\(line 2\\)"),
        ("broken.jsonl", '{"source": "a", "target": "b"}\n{"source": \n', "Line 2"),
        ("deep.jsonl", '{"a": ' + "[" * 100_000, "Line 1"),
        ("keys.jsonl", '{"de": "a", "fr": "b"}\n', "no keys fur_Latn and eng_Latn"),
        ("number.jsonl", '{"source": [1], "target": "b"}\n', "not text"),
        ("surrogate.jsonl", '{"source": "\\ud800", "target": "b"}\n', "surrogate"),
        ("cut.tsv.gz", gzip.compress(RAW.encode())[:-12], "Cannot read"),
        ("other.tmx", tmx(*ROWS).replace("fur_IT", "de"), "is in EN-GB, de, it, with nothing in both"),
        ("cut.tmx", tmx(*ROWS)[:-20], "not well-formed XML"),
        ("page.xml", "<html/>", "neither TMX nor XLIFF"),
        ("deep.tmx", tmx(("<hi>" * 300 + "</hi>" * 300, "b")), "limit of 256 levels"),
        ("laughs.tmx", tmx(("&e9;", "b"), prolog=LAUGHS), "entities that expand"),
        ("cut.xlsx", SAVED["sheets.xlsx"][:-99], "no readable Excel workbook"),
        ("old.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as .xlsx"),
        ("sheet.csv", "review id,source,target\n1,Mandi,Bye\n", "is a review sheet"),
        ("row.csv", "a,b\n" + "c," * 500_001, "Line 2 .* limit of 1,000,000 characters"),
        ("long.tsv", "a" * 20_001 + "\tb\n", "the limit is 20,000"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_file_is_refused_with_its_cause(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(write(name, content))


def test_a_small_archive_that_unpacks_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(text, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(InputError, match="limit of 1 MiB"):
        read_lines(write("bomb.gz", gzip.compress(b"a\n" * 2**20)))


def test_only_real_line_ends_split_lines(write):
    assert read_lines(write("a.txt", "a\u2028b\x85c\x0cd\n\ne\n")) == ["a\u2028b\x85c\x0cd", "", "e"]


def test_aligned_files_may_differ_only_in_blank_lines_at_the_end(write):
    assert read_aligned(write("a", "x\ny\n\n\n"), write("b", "1\n2")) == (["x", "y"], ["1", "2"])
    with pytest.raises(InputError, match=r"has 3 lines but .* has 2"):
        read_aligned(write("a", "x\ny\nz\n"), write("b", "1\n2\n"))


cells = st.text("ab ,;\"'é\n", min_size=1, max_size=8).map(lambda cell: f"x{cell}y")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from("\t,;"))
def test_what_a_spreadsheet_writes_is_read_back(rows, separator):
    rows = [("source", "target"), *rows]
    written = spreadsheet(rows, separator, lineterminator="\n")
    assert [tuple(row) for _, row in read_rows(written, "table")] == rows


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(write, tmp_path):
    path = write("out.txt", "old")
    with pytest.raises(KeyboardInterrupt), written_whole(path) as file:
        file.write("new")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.txt", "old")]
