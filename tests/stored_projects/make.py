"""Writes a small project with the installed release, and what it holds, for later releases to open.

Run it, with benchmarks/ on the path, whenever the record's schema changes. The model is a mock.
"""

import json
import shutil
import sqlite3
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from mock_server import MockServer

from everglot import Project, friulian_sample


def fill(project, server, pairs):
    project.add_pairs(pairs[:130])
    project.bootstrap([source for source, _ in pairs[130:140]], "fur", teacher="hosted_vllm/teacher")
    project.add_monolingual([target for _, target in pairs[140:145]], "eng")
    project.correct(pairs[0][0], "A corrected translation.")
    project.translate([source for source, _ in pairs[145:150]], learn=True)
    server.answer = lambda chat: (
        server.faithful(chat) if chat.is_rewrite or "with care" in chat.system else "the cat " * 12
    )
    project.translate([pairs[150][0]], learn=True)
    project.improve()
    project.improve(method="dail")
    project.glossary.add_terms([("flum", "stream")])


def main():
    pairs = friulian_sample()
    with MockServer(pairs) as server, TemporaryDirectory() as scratch:
        settings = {"model": "hosted_vllm/mock", "api_base": server.url, "recipe": {"retrieval": "lexical"}}
        with Project.create(scratch, "fur_Latn", "eng_Latn", **settings) as project:
            fill(project, server, pairs)
            held = {
                "status": asdict(project.status()),
                "history": {
                    method: list(map(asdict, project.history(method))) for method in ("best", "dail")
                },
            }
        record = sqlite3.connect(Path(scratch, "record.sqlite"))
        folder = Path(__file__).with_name(f"schema-{record.execute('PRAGMA user_version').fetchone()[0]}")
        folder.mkdir()
        record.execute("VACUUM INTO ?", [str(folder / "record.sqlite")])
        shutil.copy(Path(scratch, "everglot.toml"), folder)
        (folder / "held.json").write_text(json.dumps(held, ensure_ascii=False, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
