"""Runs of one method on FLORES dev with a real model. Each is saved, so a benchmark resumes."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from public_data import ENGLISH, flores, human_pool, teacher_pool

from everglot import Project, evaluate
from everglot.core.metrics import Score, chrf
from everglot.sdk.settings import Settings

RESULTS = Path(__file__).parent / "results" / "models"
# Held-out scores only inform the paper's writer, and each costs as much as a test sentence.
HELD_OUT_PAIRS = 12


@dataclass(frozen=True)
class Setup:
    language: str
    into_english: bool
    pool: str
    size: str = "360M"
    sentences: int = 100
    recipe: dict[str, Any] = field(default_factory=dict)

    @property
    def direction(self) -> str:
        return f"{self.language[:3]} to eng" if self.into_english else f"eng to {self.language[:3]}"

    @property
    def test_set(self) -> tuple[list[str], list[str]]:
        """Evenly spaced sentences, so that every part of the set is there."""
        rows = flores(self.language, ENGLISH) if self.into_english else flores(ENGLISH, self.language)
        chosen = [rows[i * len(rows) // self.sentences] for i in range(self.sentences)]
        return [source for source, _ in chosen], [reference for _, reference in chosen]

    def project(self, **overrides: Any) -> Project:
        """One folder serves every model and both directions, so that its pool is embedded once."""
        folder = RESULTS / "projects" / f"{self.language}-{self.pool}"
        folder.mkdir(parents=True, exist_ok=True)
        model = f"local/HuggingFaceTB/SmolLM2-{self.size}-Instruct"
        settings = {"source": self.language, "target": ENGLISH, "model": model, "recipe": self.recipe}
        Settings.of(settings | {"held_out_pairs": HELD_OUT_PAIRS} | overrides).write(folder)
        project = Project(folder)
        pairs = (human_pool if self.pool == "human" else teacher_pool)(self.language, ENGLISH)
        project.add_pairs(pairs, origin=self.pool)
        return project

    def run(self, method: str, online: bool = False) -> dict[str, Any]:
        parts = [
            self.direction,
            self.pool,
            self.size,
            self.sentences,
            method,
            "online" if online else "frozen",
        ]
        parts += [f"{name}={value}" for name, value in self.recipe.items()]
        path = RESULTS / ("-".join(map(str, parts)).replace(" ", "-") + ".json")
        if not path.exists():
            with self.project() as project:
                comparison = evaluate(
                    project, *self.test_set, methods=[method], reverse=not self.into_english, online=online
                )
            run = comparison[method].run
            verdicts = [
                {"score": each.score, "via": each.via, "accepted": each.accepted} for each in run.translations
            ]
            saved = comparison.to_json()["results"][0] | {"outputs": run.outputs, "verdicts": verdicts}
            path.write_text(json.dumps(saved | {"signatures": comparison.signatures}))
        return json.loads(path.read_text())


def pooled(setups: list[Setup], method: str, online: bool = False) -> Score:
    """chrF++ over the sentences of several setups as one corpus."""
    outputs = [output for setup in setups for output in setup.run(method, online)["outputs"]]
    return chrf(outputs, [reference for setup in setups for reference in setup.test_set[1]])
