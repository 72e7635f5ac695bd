import io

import openpyxl
import pytest
from openpyxl.styles import Font

from everglot import InputError


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "a.csv",
            '\ufeffMy list\r\n\r\nid;EN;Friulian\r\n1;"a;\nb";\r\n2; c ;"d"\r\n3;e',
            '\ufeffMy list\r\n\r\nid;EN;Friulian;status\r\n1;"a;\nb";"A;\nB";needs review\r\n'
            '2; c ;"d";\r\n3;e;E;needs review',
        ),
        ("a.csv", 'English\n"Hi, you"\n', 'English,Friulian,status\n"Hi, you","HI, YOU","needs review"\n'),
        (
            "a.csv",
            "Source,Target,State\n=a,,new\nb,,DNT\n",
            "Source,Target,State\n=a,'=A,needs review\nb,,DNT\n",
        ),
        ("a.tsv", 'say "a"\t\nb\tc\n', 'say "a"\tSAY "A"\tneeds review\nb\tc\t\n'),
        ("a.tsv", "a\nb\n", "a\tA\tneeds review\nb\tB\tneeds review\n"),
        ("a.csv", "en,fur\na,\n,b\n", "en,fur,status\na,A,needs review\n,b,\n"),
        ("a.tsv", "en\tfur\na\tb\n", "en\tfur\na\tb\n"),
    ],
)
def test_delimited_text_is_filled_and_marked(fill, name, before, after):
    assert fill(name, before).text == after
    assert fill(name, after).text == after


def test_context_and_comments_come_from_their_columns(fill):
    (segment,) = fill("a.csv", "context,source,target,comment\nmenu,Open,,A verb\n").segments
    assert (segment.source, segment.context, segment.notes) == ("Open", "menu", ("A verb",))


def test_a_workbook_keeps_its_other_cells_and_sheets(fill):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me first."])
    for title in ("One", "Two"):
        sheet = book.create_sheet(title)
        for row in (
            ["English", "Friulian", "Size"],
            [title, None, "=LEN(A2)"],
            ["Yes", "Sì", 2],
            ["No", "=B3"],
        ):
            sheet.append(row)
        sheet["A2"].font = Font(bold=True)
    book.save(file)
    filled = openpyxl.load_workbook(io.BytesIO(fill("a.xlsx", file.getvalue(), lambda text: f"={text}").data))
    assert list(filled.active.values) == [("Read me first.",)]
    for sheet in filled.worksheets[1:]:
        assert list(sheet.values) == [
            ("English", "Friulian", "Size", "status"),
            (sheet.title, f"={sheet.title}", "=LEN(A2)", "needs review"),
            ("Yes", "Sì", 2, None),
            ("No", "=B3", None, None),
        ]
        assert (sheet["B2"].data_type, sheet["A2"].font.bold) == ("s", True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1,a,b\n2,c,\n", "No column of"),
        ("id,Friulian\n1,Mandi\n", "headed English or source"),
        ("English,Friulian\n,Mandi\n", "the English column that has gaps"),
    ],
)
def test_a_table_that_is_unclear_is_refused(fill, content, cause):
    with pytest.raises(InputError, match=cause):
        fill("a.csv", content)
