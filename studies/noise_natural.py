"""The noise study on a test set's own, natural noise (Pan et al. 2024, tables 3 and 4)."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..agents.noise.labeller import Labelled, LabelledBy
from ..core.noise import NaturalNoise, Sampling
from ..core.pairs import Pair
from ..sdk.noise import label_noise
from ..stores.pool import Pool
from .held_out import sampled
from .lab import Lab
from .tables import Row, Table
from .trials import measured

# On fewer, a bootstrap calls any difference significant.
_FEWEST_SENTENCES = 5
_HEADINGS = {LabelledBy.RULE: "By rule", LabelledBy.MODEL: "Model-labelled", LabelledBy.FILE: "From the file"}


@dataclass(frozen=True)
class LabelledSample:
    tests: Sequence[Labelled]
    pairs: dict[int, Labelled]
    """By id."""

    def ids_with(self, kinds: Collection[NaturalNoise]) -> set[int]:
        return {id_ for id_, each in self.pairs.items() if not each.kinds.keys().isdisjoint(kinds)}


def nearest(pool: Pool, sources: Sequence[str], shots: int) -> list[list[Pair]]:
    """The paper's choice: by cosine similarity alone. The nearest comes last."""
    return [pairs[::-1] for pairs in pool.similar(sources, shots, with_self=False)]


def labelled_sample(lab: Lab, most_pairs: int, labels: Path | None, rules_only: bool) -> LabelledSample:
    pairs = sampled(lab.knowledge.pool.trusted.pairs, most_pairs, lab.seed)
    texts = [*lab.sources, *(pair.source for pair in pairs)]
    found = label_noise(lab.knowledge, texts, labels, rules_only, recorded=False)
    count = len(lab.sources)
    return LabelledSample(found[:count], dict(zip((pair.id for pair in pairs), found[count:], strict=True)))


def natural_tables(lab: Lab, sample: LabelledSample, shots: Sequence[int]) -> list[Table]:
    sizes = {kind: len(sample.ids_with([kind])) for kind in NaturalNoise}
    usable = [[kind for kind in test.kinds if sizes[kind] >= max(shots)] for test in sample.tests]
    groups = {"all": {i: min(kinds, key=sizes.__getitem__) for i, kinds in enumerate(usable) if kinds}}
    groups |= {kind: {i: kind for i, kinds in enumerate(usable) if kind in kinds} for kind in NaturalNoise}
    rows = [
        row
        for name, tests in groups.items()
        if len(tests) >= _FEWEST_SENTENCES
        for row in _rows(lab, sample, name, tests, shots)
    ]
    lab.notes.append(
        f"A kind of natural noise is tested if {_FEWEST_SENTENCES} test sentences and {max(shots)} pairs"
        " have it. The rows for all kinds take each sentence once, by its rarest."
    )
    if not rows:
        return [_label_counts(sample)]
    return [_label_counts(sample), Table("Natural noise: each sampling against zero-shot", rows)]


def _rows(
    lab: Lab, sample: LabelledSample, name: str, tests: dict[int, NaturalNoise], shots: Sequence[int]
) -> list[Row]:
    """`tests` gives the positions of test sentences, each with the kind that SPECIFIC takes it for."""
    pool = lab.knowledge.pool
    sources, references = [lab.sources[i] for i in tests], [lab.references[i] for i in tests]

    def nearest_with(kinds: Collection[NaturalNoise]) -> dict[int, list[Pair]]:
        part = pool.without(pool.pairs.keys() - sample.ids_with(kinds))
        positions = [i for i, kind in tests.items() if kind in kinds]
        return dict(
            zip(positions, nearest(part, [lab.sources[i] for i in positions], max(shots)), strict=True)
        )

    specific = {i: pairs for kind in set(tests.values()) for i, pairs in nearest_with([kind]).items()}
    chosen = {Sampling.MIXED: nearest_with(list(NaturalNoise)), Sampling.SPECIFIC: specific}
    setting: Row = {"Noise": name, "Sampling": "zero-shot", "Shots": 0}
    zero_shot = lab.run(setting, lab.recipe(), sources=sources, references=references)
    rows = [setting | measured(zero_shot, zero_shot) | {"Over MIXED": None}]
    for count in shots:
        mixed = None
        for sampling, pairs in chosen.items():
            setting = {"Noise": name, "Sampling": sampling, "Shots": count}
            shown = [pairs[i][-count:] for i in tests]
            trial = lab.run(setting, lab.recipe(shots=count), shown, sources=sources, references=references)
            mixed = mixed or trial
            rows.append(setting | measured(trial, zero_shot) | {"Over MIXED": measured(trial, mixed)["Gain"]})
    return rows


def _label_counts(sample: LabelledSample) -> Table:
    everything = [*sample.tests, *sample.pairs.values()]
    rows: list[Row] = []
    for kind in NaturalNoise:
        counts = {
            "Test sentences": sum(kind in test.kinds for test in sample.tests),
            "Pairs": len(sample.ids_with([kind])),
        }
        for by, heading in _HEADINGS.items():
            counts[heading] = sum(each.kinds.get(kind) is by for each in everything)
        rows.append({"Noise": kind, **counts})
    title = f"Natural noise in {len(sample.tests):,} test sentences and {len(sample.pairs):,} pairs"
    return Table(title, rows, "Test sentences")
