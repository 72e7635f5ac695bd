"""How well the judge tells poor translations from good ones. Prints Markdown tables.

Each setting's rows are kept in results/ until the judge, the drafter or the lexicon changes, so a run that is
interrupted resumes. The judge was tuned on the first half of each file; the second half is reported.
"""

import argparse
import json
import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from intervals import Rows, with_interval, worst_fifth_auc
from planted_errors import PLANTED_ERRORS
from public_data import ENGLISH, LANGUAGES, flores, human_pool, lines, records, teacher_pool
from tables import print_table

import everglot
from everglot.agents.drafter import Drafter
from everglot.agents.judge import Calibration, Candidate, Gates, Judge, unscored
from everglot.agents.judge.gates import sample_pairs
from everglot.agents.judge.score import Weights
from everglot.core.languages import Language, LanguagePair
from everglot.core.length_ratio import LengthRatio
from everglot.core.pairs import Origin, Pair
from everglot.core.segments import fingerprint
from everglot.models import load_model
from everglot.stores.lexicon import Lexicon
from everglot.stores.memo import Memo

RESULTS = Path(__file__).parent / "results" / "judge"
SCORER = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
SCORED_ROWS = 100
"""Perplexity is slow, so whatever needs the perplexity gate is measured on this many rows of a setting."""
SMALL_POOL = 200

T = TypeVar("T")
Columns = dict[str, list[float]]


def perplexities(texts: Sequence[str]) -> list[float]:
    memo = Memo(RESULTS / "perplexities.sqlite")
    return memo.each(SCORER, texts, lambda new: load_model(SCORER).perplexities(new))


@cache
def code_version() -> str:
    package = Path(everglot.__file__).parent
    folders = ("agents/judge", "agents/drafter", "stores/lexicon")
    paths = [path for folder in folders for path in sorted((package / folder).glob("*.py"))]
    return fingerprint(*(path.read_text("utf-8") for path in [*paths, Path(__file__)]))


def kept(name: str, measure: Callable[[], T]) -> T:
    """A setting's measurements, from disk if this code has made them before."""
    path = RESULTS / f"{name}.json"
    if not path.exists() or json.loads(path.read_text())["code"] != code_version():
        path.write_text(json.dumps({"code": code_version(), "measured": measure()}))
    measured: T = json.loads(path.read_text())["measured"]
    return measured


def as_pairs(texts: Iterable[tuple[str, str]], origin: Origin = Origin.HUMAN) -> list[Pair]:
    return [Pair(source, target, origin, id=number) for number, (source, target) in enumerate(texts, 1)]


def second_half(rows: Sequence[T]) -> list[T]:
    return list(rows[len(rows) // 2 :])


def scored_places(rows: int) -> list[int]:
    return [step * rows // SCORED_ROWS for step in range(SCORED_ROWS)]


class Setting:
    """The judges of one pool, in one direction."""

    def __init__(
        self, pairs: Sequence[Pair], lexicon: Lexicon, codes: tuple[str, str], reverse: bool = False
    ) -> None:
        self.languages = LanguagePair(*map(Language.named, codes)).turned(reverse)
        turned = [pair.reversed() for pair in pairs] if reverse else pairs
        self.gates = Gates.fit(turned, perplexities)
        self.length_gate = Gates(LengthRatio.fit(turned), None)
        self.calibration = Calibration.fit(pairs, reverse)
        self.lexicon = lexicon.direction(reverse)
        self.draft = cache(Drafter(self.lexicon).draft)

    def judge(self, gates: Gates) -> Judge:
        return Judge(gates, self.calibration, self.lexicon, self.languages, draft=self.draft)

    def ranking(self, rated: Sequence[tuple[str, str, float]]) -> Columns:
        """Every kind of score for outputs of known quality; NaN where a row was not scored."""
        candidates = [(source, output) for source, output, _ in rated]
        # The gates' reasons do not enter the judge's score, which spares scoring every source.
        judge = self.judge(self.length_gate)
        findings = judge.examine(candidates, unscored)
        places = scored_places(len(rated))
        gated = dict(
            zip(places, self.gates.judge([candidates[p] for p in places], perplexities), strict=True)
        )
        return {
            "quality": [quality for _, _, quality in rated],
            "judge": [judge.weigh(finding).score for finding in findings],
            "rejected": [bool(finding.reasons) for finding in findings],
            "length": [verdict.score for verdict in self.length_gate.judge(candidates, unscored)],
            "gates": [gated[place].score if place in gated else math.nan for place in range(len(rated))],
        } | {
            f"without {part}": [judge.weigh(f, Weights()._replace(**{part: 0.0})).score for f in findings]
            for part in Weights._fields
        }

    def rejections(self, references: Sequence[Candidate]) -> Columns:
        """Rejections of human translations; the perplexity gate's are scaled up from the scored rows."""
        # The draft bears on the score but on no reason, and drafting is slow.
        judge = Judge(self.gates, self.calibration, self.lexicon, self.languages)
        verdicts = judge.judge(references, unscored)
        places = scored_places(len(references))
        sample, scale = [references[place] for place in places], len(references) / len(places)
        columns: Columns = {"hard": [verdict.hard_failure for verdict in verdicts]}
        for name, judging in (("judge", judge.judge), ("gates", self.gates.judge)):
            columns[name] = [float(not verdict.accepted) for verdict in judging(references, unscored)]
            for place, verdict in zip(places, judging(sample, perplexities), strict=True):
                columns[name][place] += scale * ((not verdict.accepted) - columns[name][place])
        return columns

    def errors(self, planted: dict[str, list[tuple[str, str, str]]]) -> dict[str, Columns]:
        """What the judges make of each kind of (source, reference, faulty output)."""
        found: dict[str, Columns] = {kind: {} for kind in planted}
        for kind, rows in planted.items():
            for name, judging in (("judge", self.judge(self.gates).judge), ("gates", self.gates.judge)):
                good, bad = (judging([(row[0], row[side]) for row in rows], perplexities) for side in (1, 2))
                found[kind][f"{name} rejects"] = [not verdict.accepted for verdict in bad]
                found[kind][f"{name} lower"] = [b.score < g.score for g, b in zip(good, bad, strict=True)]
                found[kind][f"{name} hard"] = [verdict.hard_failure for verdict in bad]
        return found


def rated_outputs(name: str) -> list[tuple[str, str, float]]:
    return [(row["source"], row["target"], row["chrf"]) for row in second_half(records(name))]


def scored_references(source: str, target: str) -> list[Candidate]:
    references = second_half(flores(source, target))
    return [references[place] for place in scored_places(len(references))]


def planted_in_english(language: str, setting: Setting) -> dict[str, list[tuple[str, str, str]]]:
    references = scored_references(language, ENGLISH)
    by_length = sorted(references, key=lambda pair: len(pair[1]))
    return {
        kind: [(source, good, bad) for source, good in references if (bad := plant(good))]
        for kind, plant in PLANTED_ERRORS.items()
    } | {
        "another sentence, as long": [
            (*pair, by_length[place ^ 1][1]) for place, pair in enumerate(by_length)
        ],
        "the source, copied": [(source, good, source) for source, good in references],
        "the draft, copied": [(source, good, setting.draft(source)) for source, good in references[::2]],
    }


def neighbour_outputs(language: str) -> dict[str, list[tuple[str, str, str]]]:
    if not language.endswith("_Latn"):
        return {}
    both = zip(scored_references(ENGLISH, language), scored_references(ENGLISH, "ita_Latn"), strict=True)
    return {f"Italian for {language[:3]}": [(*reference, italian) for reference, (_, italian) in both]}


def both_ways(pairs: Sequence[Pair], language: str) -> tuple[Setting, Setting]:
    lexicon = Lexicon.learn(pairs)
    codes = ENGLISH, language
    return Setting(pairs, lexicon, codes), Setting(pairs, lexicon, codes, reverse=True)


def rejections_both_ways(settings: tuple[Setting, Setting], references: Sequence[Candidate]) -> list[Columns]:
    return [settings[0].rejections(references), settings[1].rejections([(b, a) for a, b in references])]


def measure_human_pool(language: str) -> dict[str, Any]:
    settings = out_of_english, into_english = both_ways(as_pairs(human_pool(ENGLISH, language)), language)
    return {
        "ranking": out_of_english.ranking(rated_outputs(f"gpt35/{ENGLISH}-{language}.jsonl.gz")),
        "rejections": rejections_both_ways(settings, second_half(flores(ENGLISH, language))),
        "errors": into_english.errors(planted_in_english(language, into_english))
        | out_of_english.errors(neighbour_outputs(language)),
    }


def measure_small_pool(language: str) -> list[Columns]:
    pairs = sorted(
        sample_pairs(as_pairs(human_pool(ENGLISH, language)), SMALL_POOL), key=lambda pair: pair.id
    )
    return rejections_both_ways(both_ways(pairs, language), second_half(flores(ENGLISH, language)))


def measure_teacher_pool(language: str) -> list[Columns]:
    pairs = as_pairs(teacher_pool(ENGLISH, language), Origin.TEACHER)
    return rejections_both_ways(both_ways(pairs, language), second_half(flores(ENGLISH, language)))


def measure_other_domain(pool: str, judged: str) -> list[Columns]:
    pairs, references = (
        list(zip(lines(f"domains/{name}.en"), lines(f"domains/{name}.de"), strict=True))
        for name in (f"{pool}/dev", f"{judged}/test")
    )
    return rejections_both_ways(both_ways(as_pairs(pairs), "deu_Latn"), references[::2])


def measure_wolof() -> Columns:
    pairs = as_pairs(flores(ENGLISH, "wol_Latn"))
    rated = rated_outputs(f"wolof-llm/{ENGLISH}-wol_Latn.llama-2-70b.jsonl.gz")
    return Setting(pairs, Lexicon.learn(pairs), (ENGLISH, "wol_Latn")).ranking(rated)


def measure_nepali() -> Columns:
    pairs = as_pairs((row["src"], row["postedit_tok"]) for row in records("mlqe-pe/ne-en.dev.jsonl"))
    rated = [(row["src"], row["hyp"], row["human_da"]) for row in records("mlqe-pe/ne-en.test.jsonl")]
    return Setting(pairs, Lexicon.learn(pairs), ("npi_Deva", ENGLISH)).ranking(rated)


def auc(settings: Sequence[Columns], column: str) -> str:
    return with_interval(worst_fifth_auc, [(s[column], s["quality"]) for s in settings], ".3f")


def auc_lost(settings: Sequence[Columns], column: str) -> str:
    def lost(full: Rows, reduced: Rows, quality: Rows) -> float:
        return worst_fifth_auc(full, quality) - worst_fifth_auc(reduced, quality)

    return with_interval(lost, [(s["judge"], s[column], s["quality"]) for s in settings], "+.3f")


def share(settings: Sequence[Columns], column: str) -> str:
    pooled = [value for setting in settings for value in setting[column]]
    return with_interval(lambda values: float(values.mean()), [[pooled]], ".1%")


def report_ranking(gpt35: dict[str, Columns], others: dict[str, Columns]) -> None:
    groups = {"GPT-3.5, mean": list(gpt35.values())} | {name: [columns] for name, columns in others.items()}
    singles = {f"GPT-3.5, {language}": [columns] for language, columns in gpt35.items()}
    print_table(
        "AUC for the worst fifth",
        ["Outputs", "Rows", "Judge", "Length gate", f"Both gates ({SCORED_ROWS} rows each)", "Judge rejects"],
        (
            [name, sum(len(s["quality"]) for s in group)]
            + [auc(group, column) for column in ("judge", "length", "gates")]
            + [share(group, "rejected")]
            for name, group in (singles | groups).items()
        ),
    )
    print_table(
        "AUC that each part of the score adds",
        ["Part", *groups],
        (
            [part, *(auc_lost(group, f"without {part}") for group in groups.values())]
            for part in Weights._fields
        ),
    )


def report_rejections(pools: dict[str, dict[str, list[Columns]]]) -> None:
    rows = []
    for pool, languages in pools.items():
        directions = {
            name: columns
            for language, both in languages.items()
            for name, columns in zip((f"eng>{language[:3]}", f"{language[:3]}>eng"), both, strict=True)
        }
        settings = list(directions.values())
        row = [pool, sum(len(s["hard"]) for s in settings), share(settings, "gates")]
        for column in ("judge", "hard"):
            worst = max(directions, key=lambda name: np.mean(directions[name][column]))
            row += [share(settings, column), f"{worst} {share([directions[worst]], column)}"]
        rows.append(row)
    header = ["Pool", "Rows", "Paper's gates", "Judge", "Worst direction", "Hard failures", "Worst direction"]
    print_table("Human translations rejected", header, rows)


def report_errors(languages: Sequence[dict[str, Columns]]) -> None:
    kinds = {kind: [errors[kind] for errors in languages if kind in errors] for e in languages for kind in e}
    columns = {
        "judge rejects": "Judge rejects",
        "judge hard": "As a hard failure",
        "judge lower": "Scores below the reference",
        "gates rejects": "Paper's gates reject",
    }
    print_table(
        "Planted errors, human pool",
        ["Error", "Rows", *columns.values()],
        (
            [kind, sum(len(s["judge hard"]) for s in group), *(share(group, column) for column in columns)]
            for kind, group in kinds.items()
        ),
    )


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    RESULTS.mkdir(parents=True, exist_ok=True)

    def by_language(name: str, measure: Callable[[str], T]) -> dict[str, T]:
        return {language: kept(f"{name}-{language}", partial(measure, language)) for language in LANGUAGES}

    human = by_language("human", measure_human_pool)
    report_ranking(
        {language: measured["ranking"] for language, measured in human.items()},
        {
            "Llama 2, Wolof": kept("wolof", measure_wolof),
            "Nepali, people's scores": kept("nepali", measure_nepali),
        },
    )
    report_errors([measured["errors"] for measured in human.values()])
    report_rejections(
        {
            "Seed, 6,193": {language: measured["rejections"] for language, measured in human.items()},
            f"Seed, {SMALL_POOL}": by_language("small", measure_small_pool),
            "Teacher": by_language("teacher", measure_teacher_pool),
        }
        | {
            f"{pool}, judging {judged}": {"deu": kept(pool, partial(measure_other_domain, pool, judged))}
            for pool, judged in (("it", "medical"), ("medical", "it"))
        }
    )


if __name__ == "__main__":
    main()
