import gzip
import os
import random
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from everglot import InputError, ModelError
from everglot.core.budget import Budget
from everglot.core.privacy import without_text
from everglot.sdk import inbox_arrivals
from everglot.sdk.inbox import make_folders, run_inbox
from everglot.sdk.inbox_ledger import Outcome
from everglot.sdk.inbox_summary import Handled, InboxSummary

DOWN = 503, {"error": {"message": "down"}}, {}


class Desk:
    """A project as its users see it: two folders."""

    def __init__(self, project):
        self.project, self.inbox, self.outbox = project, project.folder / "inbox", project.folder / "outbox"
        make_folders(project.folder)

    def drop(self, name, content):
        path = self.inbox / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else text(content, 0).encode())
        return path

    def run(self, *arguments, **keywords):
        self.summary = run_inbox(self.project, *arguments, **keywords)
        return {each.name: each.outcome for each in self.summary.files}

    def delivered(self):
        files = (path for path in self.outbox.rglob("*") if path.is_file())
        return {path.relative_to(self.outbox).as_posix(): path.read_text() for path in files}


def text(pairs, side=1):
    return "".join(f"{pair[side]}\n" for pair in pairs)


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(inbox_arrivals, "QUIET_SECONDS", 0)


@pytest.fixture
def desk(make_project, pool):
    return Desk(make_project(pool[:40], recipe={"retrieval": "lexical"}, bad_cases_to_improve=1000))


def test_a_file_is_translated_once_and_again_only_if_it_changed(desk, server, unseen):
    file = desk.drop("news/may.txt", unseen[:3])
    desk.drop("zipped.txt.gz", gzip.compress(text(unseen[3:4], 0).encode()))
    assert set(desk.run().values()) == {Outcome.TRANSLATED}
    assert desk.delivered() == {"news/may.txt": text(unseen[:3]), "zipped.txt": text(unseen[3:4])}
    assert desk.summary.usage.calls == len(server.chats) >= 4
    assert desk.project.status().pairs["self"]

    (desk.outbox / "zipped.txt").unlink()
    os.utime(file, (0, 0))
    assert (desk.run(), desk.summary.usage.calls, desk.summary.is_clean) == ({}, 0, True)

    desk.drop("news/may.txt", unseen[4:6])
    assert desk.run() == {"news/may.txt": Outcome.TRANSLATED}
    assert desk.delivered() == {"news/may.txt": text(unseen[4:6])}
    assert file.read_text() == text(unseen[4:6], 0)


def test_a_catalogue_keeps_its_format_in_either_direction(desk, unseen):
    friulian, english = unseen[0]
    desk.drop("app.po", f'msgid "{english}"\nmsgstr ""\n'.encode())
    desk.run(reverse=True)
    assert f'msgstr "{friulian}"' in desk.delivered()["app.po"]


def test_what_a_person_wrote_in_the_outbox_is_never_overwritten(desk, unseen):
    (desk.outbox / "a.txt").write_text("Mine.\n")
    for end in (1, 2):
        desk.drop("a.txt", unseen[:end])
        desk.run()
    assert desk.delivered() == {"a.txt": "Mine.\n", "a (2).txt": text(unseen[:2])}
    (desk.outbox / "a (2).txt").write_text("Edited.\n")
    desk.drop("a.txt", unseen[:3])
    desk.run()
    assert desk.delivered() == {"a.txt": "Mine.\n", "a (2).txt": "Edited.\n", "a (3).txt": text(unseen[:3])}


def test_temporary_files_are_left_alone(desk, unseen):
    names = ".a.txt.Xy12 ~$a.docx a.txt~ a.txt.part a.TMP a.crdownload Thumbs.db .git/a.txt #a.txt#"
    for name in names.split():
        desk.drop(name, unseen[:1])
    assert (desk.run(), desk.delivered()) == ({}, {})


def test_a_copy_that_has_stalled_is_not_picked_up(desk, unseen):
    with desk.drop("a.txt", unseen[:1]).open("a") as copying:
        assert (desk.run(), desk.delivered()) == ({"a.txt": Outcome.WAITING}, {})
        copying.write(text(unseen[1:2], 0))
    desk.run()
    assert desk.delivered() == {"a.txt": text(unseen[:2])}


@pytest.mark.parametrize("moment", ["while waiting", "while translating"])
def test_a_file_that_grows_is_not_delivered(desk, server, unseen, monkeypatch, moment):
    desk.drop("a.txt", unseen[:1])
    with monkeypatch.context() as patch:
        if moment == "while waiting":
            patch.setattr(inbox_arrivals.time, "sleep", lambda _: desk.drop("a.txt", unseen[:2]))
        else:
            patch.setattr(
                server, "answer", lambda chat: desk.drop("a.txt", unseen[:2]) and server.faithful(chat)
            )
        assert (desk.run(), desk.delivered()) == ({"a.txt": Outcome.WAITING}, {})
    desk.run()
    assert desk.delivered() == {"a.txt": text(unseen[:2])}


def test_bad_files_block_nothing_and_wait_for_a_change(desk, unseen, write):
    desk.drop("a.txt", b"\xff\0\xfe")
    desk.drop("b.xlf", b"<xliff")
    (desk.inbox / "c.txt").symlink_to(write("private.txt", ["Not for a model."]))
    os.mkfifo(desk.inbox / "d.txt")
    desk.drop(os.fsdecode(b"e\xff.txt"), unseen[:1])
    assert list(desk.run().values()) == [Outcome.REFUSED] * 4 + [Outcome.TRANSLATED]
    assert "The file is not UTF-8" in desk.summary.markdown()
    assert not desk.summary.is_clean

    desk.drop("a.txt", unseen[1:2])
    assert desk.run() == {"a.txt": Outcome.TRANSLATED}
    assert [each.name for each in desk.summary.still_refused] == ["b.xlf", "c.txt", "d.txt"]


def test_a_fault_of_the_project_is_not_held_against_the_file(make_project, pool, unseen):
    desk = Desk(make_project())
    desk.drop("a.txt", unseen[:1])
    assert desk.run("draft") == {"a.txt": Outcome.WAITING}
    assert "needs pairs" in str(desk.summary.fault)
    desk.project.add_pairs(pool[:40])
    assert desk.run("draft") == {"a.txt": Outcome.TRANSLATED}


def test_nothing_is_paid_for_that_cannot_be_delivered(desk, server, unseen):
    desk.drop("news/a.txt", unseen[:1])
    (desk.outbox / "news").write_text("A file in the folder's place.")
    assert (desk.run(), server.chats) == ({"news/a.txt": Outcome.WAITING}, [])
    assert isinstance(desk.summary.fault, OSError)


def test_an_outage_delivers_nothing_and_the_next_run_pays_only_for_the_rest(desk, server, unseen):
    desk.drop("a.txt", unseen[:6])
    desk.drop("b.txt", unseen[6:7])
    answered = dict(unseen[:4])
    server.answer = lambda chat: answered.get(chat.source, DOWN)
    for _ in range(3):
        assert (set(desk.run("icl").values()), desk.delivered()) == ({Outcome.WAITING}, {})
    assert "did not answer" in desk.summary.markdown()
    server.answer = server.faithful
    desk.run("icl")
    assert desk.delivered() == {"a.txt": text(unseen[:6]), "b.txt": text(unseen[6:7])}
    assert (desk.summary.usage.calls, desk.project.status().bad_cases) == (3, 0)


def test_a_segment_that_is_always_refused_holds_up_its_file_only_once(desk, server, unseen):
    desk.drop("a.txt", unseen[:3])
    refusal = 400, {"error": {"message": f"Will not translate {unseen[1][0]}"}}, {}
    server.answer = lambda chat: refusal if chat.source == unseen[1][0] else server.faithful(chat)
    assert desk.run() == {"a.txt": Outcome.WAITING}
    assert (desk.run(), desk.summary.is_clean) == ({"a.txt": Outcome.TRANSLATED}, False)
    assert desk.delivered()["a.txt"].split("\n") == [unseen[0][1], "", unseen[2][1], ""]
    assert unseen[1][0] not in desk.summary.markdown()


def test_a_wrong_key_stops_the_run_and_refuses_no_file(desk, server, unseen):
    desk.drop("a.txt", unseen[:1])
    desk.drop("b.txt", unseen[1:2])
    server.answer = lambda _: (401, {"error": {"message": "bad key"}}, {})
    assert set(desk.run().values()) == {Outcome.WAITING}
    assert (isinstance(desk.summary.fault, ModelError), len(server.chats)) == (True, 1)


def test_under_a_small_budget_neither_a_large_file_nor_small_ones_starve(desk, server, unseen):
    desk.drop("large.txt", unseen[:20])
    for number in range(12):
        desk.drop(f"small{number}.txt", unseen[20 + 3 * number :][:3])
        before = len(server.chats)
        desk.run("icl", budget=Budget(calls=8))
        assert len(server.chats) - before <= 8
    assert desk.delivered()["large.txt"] == text(unseen[:20])
    assert len(desk.delivered()) >= 11
    assert len({chat.source for chat in server.chats}) == len(server.chats)


def test_corrections_are_taken_in_before_anything_is_translated(desk, unseen, tmp_path):
    desk.project.translate([unseen[0][0]])
    desk.project.review.write(tmp_path / "sheet.csv")
    desk.drop("z.csv", (tmp_path / "sheet.csv").read_bytes().replace(unseen[0][1].encode(), b"As reviewed."))
    desk.drop("Corrections/more.tsv", f"fur_Latn\teng_Latn\n{unseen[1][0]}\tAs it was added here.\n".encode())
    desk.drop("a.txt", unseen[:2])
    assert list(desk.run().values()) == [Outcome.TAKEN_IN, Outcome.TAKEN_IN, Outcome.TRANSLATED]
    assert desk.delivered() == {"a.txt": "As reviewed.\nAs it was added here.\n"}


def test_the_optimizer_runs_when_due(make_project, server, pool, unseen):
    desk = Desk(make_project(pool[:40], recipe={"retrieval": "lexical"}, bad_cases_to_improve=1))
    desk.run()
    assert desk.summary.improvement is None
    server.answer = lambda chat: "no no no no " * 20 if chat.source == unseen[0][0] else server.faithful(chat)
    desk.drop("a.txt", unseen[:1])
    desk.run()
    assert desk.summary.improvement in desk.summary.markdown()


def test_runs_never_overlap(desk, server, unseen):
    desk.drop("a.txt", unseen[:1])
    meanwhile = []
    server.answer = lambda chat: meanwhile.append(run_inbox(desk.project)) or server.faithful(chat)
    assert desk.run() == {"a.txt": Outcome.TRANSLATED}
    assert [each.was_skipped for each in meanwhile] == [True]


def test_a_killed_run_blocks_neither_the_next_nor_the_other_files(desk, unseen):
    desk.drop("a.txt", unseen[:1])
    desk.drop("b.txt", unseen[1:2])
    script = (
        "import os, sys, everglot; from everglot.sdk import inbox, inbox_arrivals;"
        "inbox_arrivals.QUIET_SECONDS = 0; inbox.open_file = lambda *_, **__: os.kill(os.getpid(), 9);"
        "inbox.run_inbox(everglot.Project(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", script, desk.project.folder]).returncode == -9
    assert list(desk.run().items()) == [("b.txt", Outcome.TRANSLATED), ("a.txt", Outcome.TRANSLATED)]


def test_names_stay_text_in_the_summary():
    draw, parser = random.Random(0), MarkdownIt("commonmark")
    pieces = [
        "`",
        "``",
        "<img src=x>",
        "[a](b)",
        "*",
        "\\",
        "|",
        "# ",
        "&amp;",
        "www.example.com",
        "a",
        "\n\n",
    ]
    for _ in range(200):
        name = "".join(draw.choices(pieces, k=5)) + ".txt"
        markdown = InboxSummary([Handled(name, Outcome.REFUSED, "Why.")]).markdown()
        *_, row = (token.children for token in parser.parse(markdown) if token.children)
        assert [(each.type, each.content) for each in row] == [
            ("code_inline", name.replace("\n", "�")),
            ("text", ": "),
            ("code_inline", "Why."),
        ]


@pytest.mark.parametrize(
    ("error", "told"),
    [
        (InputError("Line 2 of l'an.po is not 'a secret'."), "Line 2 of l'an.po is not …"),
        (InputError("Bad line b'a secret'."), "Bad line b…"),
        (KeyError("a secret"), "An unexpected KeyError."),
        (OSError(28, "No space left on device", "a secret"), "No space left on device."),
    ],
)
def test_errors_lose_what_they_quote(error, told):
    assert without_text(error) == told
