"""Derived data that is deleted, damaged or shared between processes."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import numpy as np
import pytest
from faults_processes import exit_status, start
from faults_sharing import die_while_embedding, missed, share
from mock_embedder import embed

from everglot import InputError, Project
from everglot.core.pairs import Side
from everglot.models import embedder
from everglot.stores.memo import Memo

# More than Chroma keeps in its log, so that it writes its graph to files.
PAIRS = [(f"peraule {number}", f"word {number}") for number in range(1100)]
DAMAGES = {
    "deleted": Path.unlink,
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
    "scrambled": lambda path: path.write_bytes(np.random.default_rng(0).bytes(path.stat().st_size)),
}


@pytest.fixture(autouse=True)
def hashed_vectors(monkeypatch):
    monkeypatch.setattr(embedder, "embed", embed)


def count_embeddings(monkeypatch):
    texts = []
    monkeypatch.setattr(embedder, "embed", lambda name, more: texts.extend(more) or embed(name, more))
    return texts


@pytest.fixture(scope="module")
def chroma_url(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder, url = tmp_path_factory.mktemp("chroma"), f"http://127.0.0.1:{port}"
    command = [Path(sys.executable).with_name("chroma"), "run", "--path", folder, "--host", "127.0.0.1"]
    with subprocess.Popen([*command, "--port", str(port)], stdout=subprocess.DEVNULL) as process:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=8)) as client:
                client.get(f"{url}/api/v2/heartbeat").raise_for_status()
            yield url
        finally:
            process.kill()


def test_the_index_is_rebuilt_whichever_file_is_damaged_while_open_or_closed(make_project):
    project = make_project(PAIRS)
    assert not missed(project, PAIRS[::50])
    for name, damage, is_open in [
        ("data_level0.bin", "scrambled", True),
        ("header.bin", "deleted", False),
        ("everglot.json", "halved", True),
        ("chroma.sqlite3", "deleted", True),
        ("chroma.sqlite3", "scrambled", False),
    ]:
        if not is_open:
            project.workspace.vectors.close()
        DAMAGES[damage](next((project.folder / "derived").rglob(name)))
        project.add_pairs([new := (f"{name} {damage}", "new")])
        assert not missed(project, [*PAIRS[::50], new]), (name, damage)


def test_a_project_translates_as_before_with_every_derived_file_damaged(make_project, pool, unseen):
    project, texts = make_project(pool[:60]), [source for source, _ in unseen[:3]]
    before = project.translate(texts)
    project.close()
    for path in [each for each in (project.folder / "derived").rglob("*") if each.is_file()]:
        DAMAGES["scrambled"](path)
    with Project(project.folder) as reopened:
        assert reopened.translate(texts) == before
        shutil.rmtree(project.folder / "derived")
        reopened.add_pairs(pool[60:80])
        assert [each.target for each in reopened.translate(texts)] == [each.target for each in before]


def test_a_sound_index_is_kept_through_a_copy_and_a_kill(make_project, tmp_path, monkeypatch):
    project = make_project(PAIRS)
    assert exit_status(start(die_while_embedding, project.folder, PAIRS[-1][0])) == -9
    copy = shutil.copytree(project.folder, tmp_path / "copy", copy_function=shutil.copyfile)
    embedded = count_embeddings(monkeypatch)
    for _ in range(2):
        with Project(copy) as reopened:
            assert not missed(reopened, PAIRS[:1])
    assert len(embedded) == 1100 - 672 + 2


@pytest.mark.parametrize("is_served", [False, True])
def test_processes_on_one_project_each_find_what_the_others_added(make_project, request, is_served):
    project = make_project(PAIRS[:5], chroma_url=request.getfixturevalue("chroma_url") if is_served else None)
    assert not missed(project, PAIRS[:5])
    sharers = [start(share, project.folder, name, 6) for name in "abc"]
    assert [exit_status(each) for each in sharers] == [0, 0, 0]
    assert not missed(project, [(f"{name} {i}", "") for name in "abc" for i in range(6)])


def test_a_server_that_lost_its_rows_is_filled_again_and_clearing_leaves_none(make_project, chroma_url):
    import chromadb

    project = make_project(PAIRS[:20], chroma_url=chroma_url)
    client = chromadb.HttpClient(chroma_url, settings=chromadb.Settings(anonymized_telemetry=False))
    assert not missed(project, PAIRS[:20])
    for collection in client.list_collections():
        client.delete_collection(collection.name)
    assert not missed(project, PAIRS[:20])
    project.workspace.vectors.clear()
    assert not client.list_collections()


def test_a_chroma_server_that_does_not_answer_is_named(make_project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        project = make_project(PAIRS[:2], chroma_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(InputError, match="chroma_url"):
            project.workspace.vectors.catch_up(Side.SOURCE)


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_memo_is_worked_out_again_and_kept(tmp_path, damage):
    memo, asked = Memo(tmp_path / "memo.sqlite"), []

    def doubled(items):
        asked.extend(items)
        return [2 * item for item in items]

    memo.each("scope", range(500), doubled)
    DAMAGES[damage](tmp_path / "memo.sqlite")
    for _ in range(2):
        assert memo.each("scope", range(500), doubled) == list(range(0, 1000, 2))
    assert len(asked) == 1000


def test_a_full_disk_is_named_and_loses_nothing(make_project):
    project = make_project(PAIRS[:5])
    database = project.workspace.record.database
    database.rows("PRAGMA max_page_count = 1")
    with pytest.raises(OSError, match=r"record\.sqlite \(database or disk is full\); free some disk space"):
        project.add_pairs(PAIRS)
    assert project.status().pairs["human"] == 5
    database.rows("PRAGMA max_page_count = 100000")
    assert project.add_pairs(PAIRS).added == 1095
