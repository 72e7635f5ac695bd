"""The SDK's front door. Heavy libraries are imported by the methods that need them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..core.budget import Budget
from ..core.display import Rows
from ..core.errors import InputError
from ..core.noise import NOISE_RATIO
from ..core.pairs import Side
from ..core.proposals import Proposal
from ..core.recipes import Method, Recipe
from ..core.segments import Segment, as_segments, checked_segment, checked_segments
from ..core.translations import Translation
from ..formats.text import FilePath, read_lines
from . import improving
from .improvement import Improvement
from .learning import Filed, learn
from .settings import SETTINGS_FILE, Settings
from .status import Status, status_of
from .workspace import Workspace

if TYPE_CHECKING:
    from ..agents.noise.labeller import Labelled
    from ..agents.translator import Translator
    from .cold_start import Bootstrapped
    from .estimating import Estimate
    from .files import FileSummary
    from .glossary import Glossary
    from .importing import Added
    from .memory import Memory
    from .review import Review
    from .senses import Sense


class Project:
    """A folder of pairs, recipes and results for one language pair. `reverse` turns any call's direction."""

    def __init__(self, folder: FilePath = ".") -> None:
        self.workspace = Workspace(Path(folder).expanduser().resolve())

    @classmethod
    def open(cls, folder: FilePath = ".") -> Self:
        return cls(folder)

    @classmethod
    def create(cls, folder: FilePath, source: str, target: str, **settings: Any) -> Self:
        """Make a project. `settings` are those of everglot.toml, such as `model` and `api_base`."""
        from ..core.languages import Language
        from ..models import check_model_name

        path = Path(folder).expanduser()
        if (path / SETTINGS_FILE).exists():
            raise InputError(f"{folder} is already a project; open it, or choose another folder.")
        codes = {"source": Language.named(source).code, "target": Language.named(target).code}
        if codes["source"] == codes["target"]:
            raise InputError(f"The source and the target are both {codes['source']}.")
        checked = Settings.of(codes | {name: value for name, value in settings.items() if value is not None})
        for name in (checked.model, checked.teacher, checked.optimizer, checked.scorer, checked.draft_model):
            if name:
                check_model_name(name)
        try:
            path.mkdir(parents=True, exist_ok=True)
            checked.write(path)
        except OSError as error:
            raise InputError(f"Cannot make a project in {folder}: {error.strerror}.") from None
        return cls(path)

    @property
    def folder(self) -> Path:
        return self.workspace.folder

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @property
    def memory(self) -> "Memory":
        """The pairs and the imports that brought them: to list, search and remove."""
        from .memory import Memory

        return Memory(self.workspace)

    @property
    def glossary(self) -> "Glossary":
        """The project's terms: how they must be translated, or that they must not be."""
        from .glossary import Glossary

        return Glossary(self.workspace)

    @property
    def review(self) -> "Review":
        """The translations that a speaker should correct next, and the way back in for the corrections."""
        from .review import Review

        return Review(self.workspace)

    def add(
        self,
        file: FilePath,
        target_file: FilePath | None = None,
        *,
        origin: str = "human",
        reverse: bool = False,
        keep_best: float | None = None,
        force: bool = False,
    ) -> "Added":
        """Add the pairs in a memory, a catalogue, a table, JSON lines, or two aligned text files."""
        from . import importing

        return importing.add_file(
            self.workspace, file, target_file, importing.origin_named(origin), reverse, keep_best, force
        )

    def add_pairs(
        self,
        pairs: Iterable[tuple[str, str]],
        *,
        origin: str = "human",
        reverse: bool = False,
        keep_best: float | None = None,
    ) -> "Added":
        from . import importing

        rows = [
            (checked_segment(source, f"Source {number}"), checked_segment(target, f"Target {number}"))
            for number, (source, target) in enumerate(pairs, 1)
        ]
        return importing.add_rows(self.workspace, rows, importing.origin_named(origin), reverse, keep_best)

    def add_monolingual(self, text: FilePath | Sequence[str], language: str | None = None) -> "Added":
        """Add a file or a list of sentences in one language, which makes drafts into it more fluent."""
        from . import importing

        file = text if isinstance(text, str | PathLike) else None
        return importing.add_text(self.workspace, _lines(text), language, file)

    def correct(self, source: str, target: str, *, reverse: bool = False, context: str = "") -> None:
        """Make `target` the human translation of `source`, in place of any other."""
        from .review import correct

        correct(self.workspace, source, target, reverse, context)

    def export(
        self, file: FilePath, *, format: str | None = None, lexicon: bool = False, reverse: bool = False
    ) -> int:
        """Write the memory as TMX, a table or JSON lines, or the lexicon as a table, and count the rows."""
        from .exporting import export

        return export(self.workspace, file, format=format, lexicon=lexicon, reverse=reverse)

    def bootstrap(
        self, text: FilePath | Sequence[str], language: str, *, teacher: str | None = None, limit: int = 1000
    ) -> "Bootstrapped":
        """Have a teacher model translate up to `limit` sentences of a file or a list, as a first pool."""
        from . import cold_start, importing

        return cold_start.bootstrap(
            self.workspace, _lines(text), importing.side_of(self.workspace, language), teacher, limit
        )

    def translate(
        self,
        texts: Sequence[str | Segment],
        *,
        method: str = "best",
        reverse: bool = False,
        learn: bool = False,
        drafts: Sequence[str] | None = None,
    ) -> Rows[Translation]:
        """One translation a text, in order. With `learn`, each is filed as good or bad."""
        return Rows(self.stream(texts, method=method, reverse=reverse, learn=learn, drafts=drafts))

    def stream(
        self,
        texts: Sequence[str | Segment],
        *,
        method: str = "best",
        reverse: bool = False,
        learn: bool = False,
        drafts: Sequence[str] | None = None,
    ) -> Iterator[Translation]:
        """As `translate`, but yields each batch as it finishes."""
        from .translating import TranslationRun

        segments = as_segments(texts, drafts)
        with TranslationRun(self.workspace, segments, Method.named(method), reverse, learn) as run:
            yield from run

    def translate_file(
        self,
        file: FilePath,
        output: FilePath,
        *,
        method: str = "best",
        reverse: bool = False,
        learn: bool = False,
        paragraphs: bool = False,
    ) -> "FileSummary":
        """Fill in what a text, catalogue, XLIFF file, table or Markdown document lacks, into `output`."""
        from .files import translate_file

        return translate_file(
            self.workspace, file, output, method=method, reverse=reverse, learn=learn, paragraphs=paragraphs
        )

    def estimate(
        self,
        texts: Sequence[str | Segment],
        *,
        method: str = "best",
        reverse: bool = False,
        drafts: Sequence[str] | None = None,
    ) -> "Estimate":
        """The calls, tokens and cost that `translate` would take, and one of its prompts."""
        from .estimating import estimate

        return estimate(self.workspace, as_segments(texts, drafts), Method.named(method), reverse)

    def budget(
        self, *, calls: int | None = None, tokens: int | None = None, cost: float | None = None
    ) -> AbstractContextManager[Budget]:
        """Inside the block, a call that could pass a limit raises BudgetError. `cost` is in US dollars."""
        return self.workspace.spending.within(Budget(calls, tokens, cost))

    def judge(
        self,
        sources: Sequence[str],
        translations: Sequence[str],
        *,
        method: str = "best",
        reverse: bool = False,
    ) -> Rows[Translation]:
        """The method's verdicts on translations made elsewhere."""
        from .judging import judge

        return Rows(judge(self.workspace.knowledge(reverse), sources, translations, Method.named(method)))

    def learn(self, translations: Iterable[Translation]) -> Filed:
        """File accepted translations as `self` pairs, and rejected ones as bad cases."""
        return learn(self.workspace, translations)

    def is_due(self, *, method: str = "best", reverse: bool = False) -> bool:
        """Whether enough new bad cases have gathered to wake the method's optimizer."""
        return improving.is_due(self.workspace, Method.named(method), reverse)

    def improve(self, *, method: str = "best", reverse: bool = False, noise: bool = False) -> Improvement:
        """Run one round of the method's optimizer. With `noise`, the round tries noisy demonstrations."""
        return improving.improve(self.workspace, Method.named(method), reverse, noise)

    def improve_if_due(self, *, method: str = "best", reverse: bool = False) -> Improvement | None:
        """The loop's step. An outage or a spent budget postpones the round, and raises nothing."""
        return improving.improve_if_due(self.workspace, Method.named(method), reverse)

    def rollback(self, version: int | None = None, *, method: str = "best", reverse: bool = False) -> Recipe:
        """Restore an earlier recipe as a new version: by default, the one before the present."""
        from .methods import roll_back

        return roll_back(self.workspace.knowledge(reverse), Method.named(method), version)

    def recipe(self, method: str = "best", *, reverse: bool = False) -> Recipe:
        from .methods import recipe_for

        return recipe_for(self.workspace.knowledge(reverse), Method.named(method))

    def check(self, method: str = "best", *, reverse: bool = False) -> None:
        """Raise now what a run would raise later: an unknown method or model, or a missing key."""
        if self.recipe(method, reverse=reverse).calls_model:
            self.workspace.roles.named(self.settings.model)

    def history(self, method: str = "best", *, reverse: bool = False) -> Rows[Proposal]:
        """Every recipe that was proposed for the project's model, oldest first."""
        track = self.workspace.track(Method.named(method), reverse)
        return Rows(self.workspace.record.history.proposals(track, with_bad_cases=True))

    def translator(self, method: str = "best", *, reverse: bool = False) -> "Translator":
        """The method's translator as a DSPy module, for any DSPy optimizer."""
        from .pipeline import Pipeline

        return Pipeline(self.workspace.knowledge(reverse), self.recipe(method, reverse=reverse)).translator

    def dspy_lm(self) -> Any:
        """The optimizer's model as a `dspy.LM`, for DSPy optimizers that write instructions."""
        from ..agents.dspy_bridge import as_dspy_lm

        return as_dspy_lm(self.workspace.roles.optimizer)

    def lookup(self, text: str, *, reverse: bool = False) -> "list[Sense]":
        """What the lexicon has learned of a word or phrase, likeliest first."""
        from .senses import senses_of

        return senses_of(self.workspace.knowledge(reverse), checked_segment(text, "The word"))

    def add_noise(
        self,
        texts: Sequence[str],
        kind: str = "mixed",
        *,
        ratio: float = NOISE_RATIO,
        seed: int | None = None,
        reverse: bool = False,
    ) -> list[str]:
        """The texts with seeded character, word or mixed noise. It changes nothing in the project."""
        from . import noise

        return noise.add_noise(self.workspace.knowledge(reverse), texts, kind, ratio, seed)

    def label_noise(
        self,
        texts: Sequence[str],
        *,
        labels: FilePath | None = None,
        rules_only: bool = False,
        reverse: bool = False,
    ) -> "list[Labelled]":
        """Each text's kinds of natural noise: by rules, then the teacher, unless `labels` corrects them."""
        from . import noise

        return noise.label_noise(self.workspace.knowledge(reverse), texts, labels, rules_only)

    def status(self, *, reverse: bool = False) -> Status:
        return status_of(self.workspace, reverse)

    def reindex(self) -> None:
        """Rebuild the vector index and the lexicon from the record."""
        workspace = self.workspace
        workspace.vectors.clear()
        workspace.lexicons.clear()
        workspace.lexicons.current()
        workspace.vectors.catch_up(Side.SOURCE)

    def close(self) -> None:
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"


def _lines(text: FilePath | Sequence[str]) -> list[str]:
    return (
        checked_segments(text)
        if isinstance(text, Sequence) and not isinstance(text, str)
        else read_lines(text)
    )
