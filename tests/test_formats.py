import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot import InputError
from everglot.core.languages import Language, LanguagePair
from everglot.formats import text
from everglot.formats.parallel import read_parallel
from everglot.formats.tables import read_rows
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
    "plain.jsonl": "".join(json.dumps({"Source": s, "target": t, "chrf": 1}) + "\n\n" for s, t in ROWS),
    "nested.jsonl": "".join(json.dumps({"translation": {"en": t, "fur": s}}) + "\n" for s, t in ROWS),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_the_same_pairs_however_it_was_saved(write, name):
    assert read_parallel(write(name, SAVED[name]), None, LANGUAGES).rows == ROWS


def test_a_quotation_that_runs_over_two_lines_of_a_corpus_stays_two_pairs(write):
    path = write("corpus.tsv", '"Un\tOne\nDoi\tTwo"\n')
    assert read_parallel(path, None, LANGUAGES).rows == [('"Un', "One"), ("Doi", 'Two"')]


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
        ("ragged.csv", "source,target\nMandi,Bye\nSì, al à dit,Yes\n", "Line 3"),
        ("latin1.tsv", "a\tb\nBundì\tHello\n".encode("latin-1"), "not UTF-8 text \\(line 2\\)"),
        ("broken.jsonl", '{"source": "a", "target": "b"}\n{"source": \n', "Line 2"),
        ("deep.jsonl", '{"a": ' + "[" * 100_000, "Line 1"),
        ("keys.jsonl", '{"de": "a", "fr": "b"}\n', "no keys fur_Latn and eng_Latn"),
        ("number.jsonl", '{"source": [1], "target": "b"}\n', "not text"),
        ("surrogate.jsonl", '{"source": "\\ud800", "target": "b"}\n', "surrogate"),
        ("cut.tsv.gz", gzip.compress(RAW.encode())[:-12], "Cannot read"),
        ("long.tsv", "a" * 20_001 + "\tb\n", "the limit is 20,000"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_bad_file_is_refused_with_its_cause(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_parallel(write(name, content), None, LANGUAGES)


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


@pytest.mark.parametrize("label", ["fur_Latn", "fur", "fur-IT", "Friulian", "FRIULIAN"])
def test_a_language_has_many_names(label):
    assert Language.named(label) == Language("fur_Latn", "Friulian", "Latin")


@pytest.mark.parametrize("label", ["xx_Latn", "fur_Abcd", "Elvish", "English is my language", "", "und"])
def test_an_unknown_language_is_refused(label):
    with pytest.raises(InputError, match="Unknown language"):
        Language.named(label)


@pytest.mark.parametrize(
    "code", ["zho_Hans", "zho_Hant", "hne_Deva", "arb_Arab", "swh_Latn", "tgl_Latn", "twi_Latn", "prs_Arab"]
)
def test_a_flores_code_is_kept_as_given(code):
    language = Language.named(code)
    assert language.code == code
    assert language.matches(code)
