"""The result of an evaluation: scores, significance and cost, as data and as a table."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from tabulate import tabulate

from ..core.chat import Usage
from ..core.languages import LanguagePair
from ..core.metrics import Score
from ..core.recipes import Method
from ..core.significance import RESAMPLES, Difference, estimate, paired_bootstrap
from ..core.translations import Translation
from .tables import Row, Table, paragraph

_METRICS = {"bleu": "BLEU", "chrf": "chrF++", "comet": "COMET"}


@dataclass(frozen=True)
class Run:
    method: Method
    online: bool
    translations: list[Translation]
    usage: Usage
    seconds: float
    bad_cases: int = 0
    instructions: tuple[str, ...] = ()
    """With `bad_cases`, what an online run filed and adopted."""

    @property
    def outputs(self) -> list[str]:
        return [each.scored_text for each in self.translations]

    @property
    def mode(self) -> str:
        return "online" if self.online else "frozen"

    @property
    def unanswered(self) -> int:
        return sum(each.unanswered for each in self.translations)


@dataclass(frozen=True)
class Result:
    run: Run
    bleu: Score
    chrf: Score
    bleu_gain: Difference | None
    chrf_gain: Difference | None
    """With `bleu_gain`, over the first method, which itself has None."""
    comet: Score | None = None
    comet_gain: Difference | None = None


@dataclass(frozen=True, repr=False)
class Comparison:
    results: dict[str, Result]
    copy_chrf: float
    """The score for copying the source, which a small model can fall below."""
    languages: LanguagePair
    model: str
    sentences: int
    withheld_pairs: int
    """Pairs that were hidden from every method because they hold a test sentence or a near copy."""

    def __getitem__(self, method: str) -> Result:
        return self.results[method]

    @property
    def signatures(self) -> dict[str, str]:
        first = next(iter(self.results.values()))
        scores = {"bleu": first.bleu, "chrf": first.chrf, "comet": first.comet}
        return {name: score.signature for name, score in scores.items() if score}

    def to_json(self) -> dict[str, Any]:
        return {
            "source": self.languages.source.code,
            "target": self.languages.target.code,
            "model": self.model,
            "sentences": self.sentences,
            "withheld_pairs": self.withheld_pairs,
            "copy_chrf": self.copy_chrf,
            "signatures": self.signatures,
            "results": [
                {
                    "method": each.run.method,
                    "mode": each.run.mode,
                    "bleu": each.bleu.value,
                    "chrf": each.chrf.value,
                    "bleu_gain": each.bleu_gain and asdict(each.bleu_gain),
                    "chrf_gain": each.chrf_gain and asdict(each.chrf_gain),
                    "calls": each.run.usage.calls,
                    "tokens": each.run.usage.tokens,
                    "seconds": each.run.seconds,
                    "unanswered": each.run.unanswered,
                    "bad_cases": each.run.bad_cases,
                    "instructions": each.run.instructions,
                }
                | (
                    {"comet": each.comet.value, "comet_gain": each.comet_gain and asdict(each.comet_gain)}
                    if each.comet
                    else {}
                )
                for each in self.results.values()
            ],
        }

    def to_frame(self) -> Any:
        """A pandas frame, with a row for each method."""
        return self._table().to_frame()

    def plot(self) -> Any:
        """A matplotlib figure of each method's chrF++, with its 95% interval."""
        return self._table().plot()

    def __repr__(self) -> str:
        return "\n\n".join([self._title(), self._grid("github"), "\n".join(self._notes())])

    def _repr_html_(self) -> str:
        return "".join([paragraph(self._title(), "h4"), self._grid("html"), *map(paragraph, self._notes())])

    def _grid(self, form: str) -> str:
        headings = ["Method", "Mode", "BLEU", "p", "chrF++", "Gain [95%]", "p", "Tokens", "Seconds"]
        headings += ["COMET", "p"] * ("comet" in self.signatures)
        return str(tabulate(list(map(_row, self.results.values())), headings, form, disable_numparse=True))

    def _table(self) -> Table:
        rows: list[Row] = [
            {"Method": each.run.method.value, "Mode": each.run.mode, "chrF++": estimate([each.chrf])}
            | {"Gain": each.chrf_gain, "p": each.chrf_gain and each.chrf_gain.p_value}
            | {"BLEU": estimate([each.bleu])}
            | ({"COMET": estimate([each.comet])} if each.comet else {})
            | {"Tokens": each.run.usage.tokens, "Seconds": each.run.seconds, "Sentences": self.sentences}
            for each in self.results.values()
        ]
        return Table(self._title(), rows)

    def _title(self) -> str:
        source, target = self.languages.source.code, self.languages.target.code
        return f"{source} to {target}, {self.model}, {self.sentences:,} sentences"

    def _notes(self) -> list[str]:
        notes = [
            f"Gain and p are against {next(iter(self.results))}, by paired bootstrap"
            f" ({RESAMPLES:,} resamples)."
            f" Copying the source scores {self.copy_chrf:.1f} chrF++."
        ]
        if self.withheld_pairs:
            notes.append(f"{self.withheld_pairs:,} pairs that resemble test sentences were withheld.")
        for run in (each.run for each in self.results.values()):
            if run.online:
                notes.append(
                    f"Online, {run.method} filed {run.bad_cases} bad cases"
                    f" and adopted {len(run.instructions)} instructions."
                )
            if run.unanswered:
                notes.append(
                    f"{run.method} got no reply for {run.unanswered:,} sentences, which are scored as empty."
                )
        return [*notes, *(f"{_METRICS[name]}: {signature}" for name, signature in self.signatures.items())]


def compared(runs: Sequence[Run], scores: Sequence[dict[str, Score]]) -> dict[str, Result]:
    """Each run's result, with its gains over the first."""
    results: dict[str, Result] = {}
    for run, found in zip(runs, scores, strict=True):
        gains = {name: paired_bootstrap(found[name], scores[0][name]) for name in found if results}
        results[run.method] = Result(
            run,
            found["BLEU"],
            found["chrF++"],
            gains.get("BLEU"),
            gains.get("chrF++"),
            found.get("COMET"),
            gains.get("COMET"),
        )
    return results


def _row(result: Result) -> list[str]:
    def p_value(gain: Difference | None) -> str:
        return f"{gain.p_value:.3f}" if gain else ""

    run = result.run
    return [
        run.method,
        run.mode,
        f"{result.bleu.value:.1f}",
        p_value(result.bleu_gain),
        f"{result.chrf.value:.1f}",
        str(result.chrf_gain or ""),
        p_value(result.chrf_gain),
        f"{run.usage.tokens:,}",
        f"{run.seconds:.0f}",
        *([f"{result.comet.value:.1f}", p_value(result.comet_gain)] if result.comet else []),
    ]
