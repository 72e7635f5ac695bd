"""People in the loop."""

import openpyxl
import pytest

from everglot import InputError
from everglot.agents.review_order import most_instructive
from everglot.formats.spreadsheets import read_table, write_table

SOURCE, TARGET, APPROVED = 1, 2, 3


@pytest.fixture
def project(make_project, pool, unseen):
    made = make_project(pool[:100])
    made.translate([source for source, _ in unseen[:10]], method="draft")
    return made


def handed_back(project, path, edits):
    """Writes a sheet and makes the edits, by row and column. Gives its rows as they were written."""
    project.review.write(path, 4)
    heading, *rows = [[*cells, "", ""][:5] for _, cells in read_table(path)]
    edited = [[edits.get((i, j), cell) for j, cell in enumerate(row)] for i, row in enumerate(rows)]
    write_table(path, [["Week 3"], heading, [], *edited[::-1]])
    return rows


def reused(project, source):
    (translation,) = project.translate([source], method="draft")
    return translation.target if translation.via == "memory" else None


def test_words_that_many_segments_need_come_first_and_only_once():
    sources = ["one rare thing", "the pump leaks", "the pump leaks now", "fix the pump", "known words here"]
    order = list(most_instructive(sources, ["known words here"] * 3, [False] * 5))
    assert (order[0], order[-1]) == (1, 4)
    assert list(most_instructive(["aa bb", "cc dd"], [], [False, True])) == [1, 0]


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv", "sheet.tsv"])
def test_only_what_a_speaker_edited_or_approved_becomes_human(cli, project, tmp_path, name):
    edits = {(0, TARGET): "=Corrected, at last.", (1, APPROVED): "X", (3, TARGET): ""}
    rows = handed_back(project, tmp_path / name, edits)
    assert cli("add", "-p", project.folder, tmp_path / name).status == 2
    assert (
        cli("review", "-p", project.folder, tmp_path / name).out == "1 corrected, 1 approved, 2 left alone.\n"
    )
    assert [reused(project, row[SOURCE]) for row in rows] == [
        "=Corrected, at last.",
        rows[1][TARGET],
        None,
        None,
    ]
    assert project.status().pairs["human"] == 102
    assert {rows[0][SOURCE], rows[1][SOURCE]}.isdisjoint(each.source for each in project.review.pick())


def test_the_rows_may_stand_on_a_later_sheet_of_a_workbook(project, tmp_path):
    handed_back(project, tmp_path / "sheet.xlsx", {(0, APPROVED): "yes"})
    workbook = openpyxl.load_workbook(tmp_path / "sheet.xlsx")
    workbook.create_sheet("Read me", 0).append(["Thank you for helping."])
    workbook.save(tmp_path / "sheet.xlsx")
    assert project.review.is_sheet(tmp_path / "sheet.xlsx")
    assert project.review.take(tmp_path / "sheet.xlsx").approved == 1


def test_an_old_sheet_undoes_no_later_correction(project, tmp_path):
    (row, *_) = handed_back(project, tmp_path / "sheet.csv", {(0, TARGET): "First."})
    project.review.take(tmp_path / "sheet.csv")
    project.correct(row[SOURCE], "Second.")
    assert project.review.take(tmp_path / "sheet.csv").known == 1
    assert reused(project, row[SOURCE]) == "Second."


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({(0, 0): "r1-000000"}, "did not give out"),
        ({(0, SOURCE): "Another sentence."}, "no longer has the source"),
        ({(0, APPROVED): "maybe"}, "'maybe' under approved"),
        ({(0, TARGET): "Now with a {stray} field."}, "placeholders"),
    ],
)
def test_an_unclear_row_is_named_and_nothing_is_taken(project, tmp_path, edit, cause):
    handed_back(project, tmp_path / "sheet.tsv", {(3, TARGET): "A good edit."} | edit)
    with pytest.raises(InputError, match=f"Line 7 .*{cause}"):
        project.review.take(tmp_path / "sheet.tsv")
    assert project.status().pairs["human"] == 100


def test_a_sheet_is_never_overwritten(cli, project, write):
    sheet = write("sheet.csv", "Someone's work")
    assert (cli("review", "-p", project.folder, "-o", sheet).status, sheet.read_text()) == (
        2,
        "Someone's work",
    )


def test_corrections_in_the_terminal_are_kept_when_the_reviewer_leaves(cli, project):
    picks = project.review.pick()
    outcome = cli("review", "-p", project.folder, stdin="e\nThe right one.\n\nwhat?\na\ne\n")
    assert outcome.out.endswith("1 corrected, 1 approved, 1 left alone.\n")
    assert [reused(project, each.source) for each in picks[:4]] == [
        "The right one.",
        None,
        picks[2].target,
        None,
    ]
