"""An open project folder: its settings, record, derived stores and models."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.recipes import Method
from ..stores.history import Track
from ..stores.memo import Memo
from ..stores.record import RECORD_FILE, Record
from .roles import Roles
from .settings import Settings
from .spending import Spending

if TYPE_CHECKING:
    from ..core.languages import LanguagePair
    from ..models.embedder import Embedder
    from ..stores.lexicon_cache import LexiconCache
    from ..stores.pool import Pools
    from ..stores.term_index import TermIndex
    from ..stores.vectors import VectorIndex
    from .knowledge import Knowledge

DERIVED_FOLDER = "derived"
_MEMO_FILE = "memo.sqlite"


class Workspace:
    """All but the record loads on first use, so that a quick command stays quick."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = Settings.read(folder)
        self.record = Record(folder)
        self.record.check_languages(self.settings.source, self.settings.target)
        self.spending = Spending(self.record)
        self._knowledge: dict[bool, Knowledge] = {}
        self._term_indexes: dict[bool, tuple[int, TermIndex]] = {}

    def track(self, method: Method, reverse: bool) -> Track:
        return Track(method, reverse, self.settings.model)

    def knowledge(self, reverse: bool) -> "Knowledge":
        """What the project knows at this moment, in one direction."""
        from .knowledge import Knowledge

        self._knowledge[reverse] = Knowledge.renewed(self, reverse, self._knowledge.get(reverse))
        return self._knowledge[reverse]

    def term_index(self, reverse: bool) -> "TermIndex":
        """The glossary as it now stands, also after another process's changes."""
        from ..stores.term_index import TermIndex

        state, kept = self.record.glossary.state(), self._term_indexes.get(reverse)
        if not kept or kept[0] != state:
            kept = self._term_indexes[reverse] = state, TermIndex(self.record.glossary.terms(reverse))
        return kept[1]

    @cached_property
    def languages(self) -> "LanguagePair":
        from ..core.languages import Language, LanguagePair

        return LanguagePair(Language.named(self.settings.source), Language.named(self.settings.target))

    @cached_property
    def derived(self) -> Path:
        folder = self.folder / DERIVED_FOLDER
        folder.mkdir(exist_ok=True)
        return folder

    @cached_property
    def memo(self) -> Memo:
        return Memo(self.derived / _MEMO_FILE)

    @cached_property
    def roles(self) -> Roles:
        return Roles(self.settings, self.memo, self.spending)

    @cached_property
    def embedder(self) -> "Embedder":
        from ..models.embedder import Embedder

        return Embedder(self.settings.embedder)

    @cached_property
    def vectors(self) -> "VectorIndex":
        from ..stores.vectors import VectorIndex

        return VectorIndex(
            self.derived, self.record.pairs, self.settings.embedder, self.embedder, self.settings.chroma_url
        )

    @cached_property
    def pools(self) -> "Pools":
        from ..stores.pool import Pools

        return Pools(self.record.pairs, self.vectors)

    @cached_property
    def lexicons(self) -> "LexiconCache":
        from ..stores.lexicon_cache import LexiconCache

        return LexiconCache(self.derived, self.record.pairs)

    def copy_to(self, folder: Path) -> None:
        """A copy that shares nothing with this project: its vectors are embedded, even if these are not."""
        (folder / DERIVED_FOLDER).mkdir()
        self.settings.model_copy(update={"chroma_url": None}).write(folder)
        self.vectors.copy_to(folder / DERIVED_FOLDER)
        self.lexicons.copy_to(folder / DERIVED_FOLDER)
        self.memo.copy_to(folder / DERIVED_FOLDER / _MEMO_FILE)
        self.record.database.copy_to(folder / RECORD_FILE)

    def close(self) -> None:
        if vectors := self.__dict__.get("vectors"):
            vectors.close()
        self.record.database.close()
