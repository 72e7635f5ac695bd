"""Adding synthetic noise to a user's texts, and labelling their natural noise."""

from collections.abc import Iterator, Sequence

from ..agents.noise.labeller import Corrections, Labelled, Labeller
from ..agents.noise.sampling import noise_of
from ..agents.noise.synthetic import Noiser
from ..core.errors import InputError
from ..core.noise import NO_NOISE, NaturalNoise, SyntheticNoise
from ..core.progress import batches
from ..core.recipes import Method
from ..core.segments import checked_segments
from ..formats.columns import cell, plain
from ..formats.spreadsheets import read_table
from ..formats.text import FilePath
from ..stores.history import Track
from .knowledge import Knowledge
from .remembered import RememberedModel
from .spending import Account

_TEXT, _KINDS = "text", "kinds"


def add_noise(
    knowledge: Knowledge, texts: Sequence[str], kind: str, ratio: float, seed: int | None
) -> list[str]:
    """Other words come from the pool or, in a project that has none, from the texts themselves."""
    if not 0 <= ratio <= 1:
        raise InputError(f"The ratio of noise is a share of the words, from 0 to 1, not {ratio}.")
    texts, pool = checked_segments(texts), knowledge.pool
    noiser = noise_of(pool).noiser if pool.trusted.pairs else Noiser(texts, pool.embed)
    seed = knowledge.workspace.settings.seed if seed is None else seed
    return noiser.noised(texts, SyntheticNoise.named(kind), ratio, seed)


def label_noise(
    knowledge: Knowledge,
    texts: Sequence[str],
    labels: FilePath | None,
    rules_only: bool,
    recorded: bool = True,
) -> list[Labelled]:
    """The model is the teacher, if there is one. Its replies are kept, so a second run is free."""
    texts, workspace = checked_segments(texts), knowledge.workspace
    name = workspace.settings.teacher or workspace.settings.model
    account = Account(workspace.record, "label", Track(Method.ZERO_SHOT, knowledge.reverse, name))
    model = None if rules_only else RememberedModel(workspace, name, account if recorded else None)
    labeller = Labeller(knowledge.languages, read_labels(labels) if labels else {}, model)
    return [each for batch in batches("Labelling", len(texts)) for each in labeller.label(texts[batch])]


def label_rows(labelled: Sequence[Labelled]) -> Iterator[Sequence[str]]:
    """A table that people can correct, and that `read_labels` takes back."""
    yield _TEXT, _KINDS, "labelled by"
    for each in labelled:
        if each.text:
            yield each.text, " ".join(each.kinds) or NO_NOISE, " ".join(each.kinds.values())


def read_labels(path: FilePath) -> Corrections:
    """A table with the headings `text` and `kinds`, or with those two columns first and no header."""
    rows, columns = read_table(path), (0, 1)
    for position, (_, cells) in enumerate(rows):
        headings = list(map(plain, cells))
        if _TEXT in headings and _KINDS in headings:
            rows, columns = rows[position + 1 :], (headings.index(_TEXT), headings.index(_KINDS))
            break
    else:
        if not any(cell(cells, 1) for _, cells in rows):
            raise InputError(f"{path} has no labels; it needs the columns `{_TEXT}` and `{_KINDS}`.")
    corrections = {}
    for number, cells in rows:
        text, listed = (cell(cells, column) for column in columns)
        corrections[text], unknown = NaturalNoise.listed_in(listed)
        if unknown:
            raise InputError(
                f"Line {number} of {path} has the unknown kind {unknown[0]!r};"
                f" choose from {', '.join(NaturalNoise)} or {NO_NOISE}."
            )
    return {text: kinds for text, kinds in corrections.items() if text}
