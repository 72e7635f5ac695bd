"""Long files and long runs, in memory that does not grow with them."""

import gc
import gzip
import random
import tracemalloc

import pytest

from everglot import InputError, Origin, Pair
from everglot.formats import spool, text
from everglot.sdk.files import open_file


@pytest.mark.parametrize("seed", range(20))
def test_lines_are_the_same_wherever_the_chunks_of_a_file_end(seed, write, monkeypatch):
    dice = random.Random(seed)
    lines = ["".join(dice.choices("aç水😀\u2028", k=dice.randrange(4))) + "." for _ in range(30)]
    data = "".join(line + dice.choice(["\n", "\r\n", "\r\r\n", "\r"]) for line in lines)
    data = data.encode(dice.choice(["utf-8", "utf-8-sig", "utf-16"]))
    monkeypatch.setattr(text, "_CHUNK_BYTES", dice.randrange(2, 9))
    path = write("in.txt", gzip.compress(data) if seed % 2 else data)
    assert text.read_lines(path) == [line.strip() for line in lines]


def test_a_fault_late_in_a_file_is_named_before_the_first_line_is_given(write, monkeypatch):
    monkeypatch.setattr(text, "_CHUNK_BYTES", 64)
    for ending, message in ((b"\xff", r"not UTF-8 text \(line 101\)"), (b"a" * 20_001, "Line 101 .* limit")):
        with pytest.raises(InputError, match=message):
            next(text.each_line(write("in.txt", b"Mandi.\n" * 100 + ending)))


def test_an_open_file_holds_none_of_its_text(make_project, write, sample, monkeypatch):
    monkeypatch.setattr(spool, "_BYTES_IN_MEMORY", 1024)
    monkeypatch.setattr(text, "_CHUNK_BYTES", 1024)
    workspace, lines = make_project().workspace, [f"{n} {source}" for n in range(8) for source, _ in sample]
    open_file(workspace, write("short.txt", lines[:5]))
    path = write("long.txt", lines)
    tracemalloc.start()
    opened = open_file(workspace, path)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 60 * len(lines)
    assert [each.source for each in opened.segments] == lines


def test_own_pairs_are_read_only_when_asked_for_and_then_follow_the_record(make_project, pool):
    project = make_project(pool[:30], recipe={"retrieval": "lexical"})
    table, pools = project.workspace.record.pairs, project.workspace.pools
    table.add(Pair(*pair, Origin.SELF) for pair in pool[30:33])
    project.translate([pool[40][0]])
    assert not pools._latest_own
    before = pools.current(False)
    assert [pair.source for pair in before.own()] == [source for source, _ in pool[32:29:-1]]
    project.correct(*pool[31])
    assert [pair.source for pair in pools.current(False).own()] == [pool[32][0], pool[30][0]]
    assert list(pools.current(False).pairs.values()) == table.live()
    assert len(list(before.own())) == 3
