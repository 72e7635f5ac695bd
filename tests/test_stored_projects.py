"""Projects that earlier releases wrote open whole."""

import json
import re
import shutil
import sqlite3
from dataclasses import asdict
from pathlib import Path

import pytest

from everglot import Project

STORED = sorted(Path(__file__).with_name("stored_projects").glob("schema-*"))


def holds(now, then):
    """Whether all that was there still is. A release may add to it."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def tables(path):
    record = sqlite3.connect(path)
    record.row_factory = sqlite3.Row
    names = [row["name"] for row in record.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
    return {
        name: list(map(dict, record.execute(f"SELECT * FROM {name}")))
        for name in names
        if "sqlite" not in name
    }


@pytest.mark.parametrize("stored", STORED, ids=lambda folder: folder.name)
def test_a_stored_project_opens_whole_and_goes_on(stored, tmp_path, server, sample, cli):
    folder = shutil.copytree(stored, tmp_path / "project")
    settings = folder / "everglot.toml"
    settings.write_text(re.sub(r"http://[^\"]+", server.url, settings.read_text()))
    before, held = tables(folder / "record.sqlite"), json.loads((folder / "held.json").read_bytes())
    with Project(folder) as project:
        assert holds(tables(folder / "record.sqlite"), before)
        history = {method: list(map(asdict, project.history(method))) for method in ("best", "dail")}
        assert holds(json.loads(json.dumps({"status": asdict(project.status()), "history": history})), held)
        assert "Version 2" in cli("history", "-p", folder).out
        corrected, fresh = project.translate([sample[0][0], sample[200][0]], learn=True)
        assert (corrected.target, fresh.target) == ("A corrected translation.", sample[200][1])
        assert held["status"]["recipe"]["instruction"] in server.chats[-1].system
        assert project.review.pick()
        assert project.rollback().instruction != held["status"]["recipe"]["instruction"]
