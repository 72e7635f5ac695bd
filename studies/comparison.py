"""The result of an evaluation: scores, significance and cost, as data and as a table."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from tabulate import tabulate

from ..core.chat import Usage
from ..core.languages import LanguagePair
from ..core.metrics import Score, bleu, chrf
from ..core.recipes import Method
from ..core.significance import RESAMPLES, Difference, paired_bootstrap
from ..core.translations import Translation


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

    @classmethod
    def of(
        cls,
        runs: Sequence[Run],
        sources: Sequence[str],
        references: Sequence[str],
        languages: LanguagePair,
        model: str,
        withheld_pairs: int,
    ) -> "Comparison":
        results: dict[str, Result] = {}
        for run in runs:
            scores = bleu(run.outputs, references, languages.target), chrf(run.outputs, references)
            if first := results.get(runs[0].method):
                gains = paired_bootstrap(scores[0], first.bleu), paired_bootstrap(scores[1], first.chrf)
                results[run.method] = Result(run, *scores, *gains)
            else:
                results[run.method] = Result(run, *scores, None, None)
        return cls(results, chrf(sources, references).value, languages, model, len(sources), withheld_pairs)

    def __getitem__(self, method: str) -> Result:
        return self.results[method]

    @property
    def signatures(self) -> dict[str, str]:
        first = next(iter(self.results.values()))
        return {"bleu": first.bleu.signature, "chrf": first.chrf.signature}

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
                for each in self.results.values()
            ],
        }

    def __repr__(self) -> str:
        headings = ["Method", "Mode", "BLEU", "p", "chrF++", "Gain [95%]", "p", "Tokens", "Seconds"]
        table = tabulate(
            list(map(_row, self.results.values())), headings, tablefmt="github", disable_numparse=True
        )
        return "\n\n".join([self._title(), table, "\n".join(self._notes())])

    def _repr_markdown_(self) -> str:
        return "\n\n".join([self._title(), repr(self).split("\n\n")[1], *self._notes()])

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
        return [*notes, f"BLEU: {self.signatures['bleu']}", f"chrF++: {self.signatures['chrf']}"]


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
    ]
