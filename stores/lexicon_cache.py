"""The project's lexicon, kept up with the record."""

import json
import shutil
import threading
from pathlib import Path

from filelock import FileLock

from ..core.pairs import Side
from .lexicon import FORMAT, Lexicon
from .pair_table import Mark, PairTable

# A few changes are laid over the saved lexicon. Past these bounds, learning afresh is better or quicker.
_PATCHED_SHARE = 0.1
_MOST_PATCHED = 1000


class LexiconCache:
    def __init__(self, folder: Path, table: PairTable) -> None:
        self._file = folder / "lexicon.npz"
        self._note = folder / "lexicon.json"
        self._file_lock = FileLock(folder / "lexicon.lock")
        self._lock = threading.RLock()
        self._table = table
        self._lexicon: Lexicon | None = None
        self._mark = Mark()
        self._patches_left = 0.0
        self._text_state = ""
        self.learned_at = Mark()
        """When the lexicon was last learned afresh. Fits that are as costly as that are renewed with it."""

    def current(self) -> Lexicon:
        with self._lock:
            if self._lexicon is None or not self._patch(self._lexicon):
                with self._file_lock:
                    saved = self._load()
                    self._lexicon = saved if saved and self._patch(saved) else self._learn()
            return self._lexicon

    def clear(self) -> None:
        with self._lock, self._file_lock:
            self._note.unlink(missing_ok=True)
            self._file.unlink(missing_ok=True)
            self._lexicon = None

    def copy_to(self, folder: Path) -> None:
        with self._file_lock:
            for path in (self._file, self._note):
                if path.exists():
                    shutil.copy(path, folder)

    def _patch(self, lexicon: Lexicon) -> bool:
        added, retired, mark = self._table.changes(self._mark, trusted=True)
        self._patches_left -= len(added) + len(retired)
        # A patch hides a pair but leaves its words and links, and of an erased pair nothing may stay.
        is_erased = any(not pair.source for pair in retired)
        if is_erased or self._patches_left < 0 or self._text_state != self._table.monolingual_state():
            return False
        if added or retired:
            lexicon.update(added, [pair.id for pair in retired])
        self._mark = mark
        return True

    def _load(self) -> Lexicon | None:
        try:
            note = json.loads(self._note.read_text())
            if note["format"] != FORMAT or not self._table.has_passed(Mark(*note["mark"])):
                return None
            lexicon = Lexicon.load(self._file)
        except (OSError, ValueError):
            return None  # Missing or damaged: the record has all that is needed to learn it again.
        self._start_from(Mark(*note["mark"]), note["pairs"], note["text"])
        return lexicon

    def _learn(self) -> Lexicon:
        text_state = self._table.monolingual_state()
        pairs, _, mark = self._table.changes(Mark(), trusted=True)
        lexicon = Lexicon.learn(pairs, {side: self._table.monolingual(side) for side in Side})
        self._note.unlink(missing_ok=True)
        lexicon.save(self._file)
        self._note.write_text(
            json.dumps({"format": FORMAT, "mark": mark, "pairs": len(pairs), "text": text_state})
        )
        self._start_from(mark, len(pairs), text_state)
        return lexicon

    def _start_from(self, mark: Mark, pairs: int, text_state: str) -> None:
        self._mark = self.learned_at = mark
        self._patches_left = min(_PATCHED_SHARE * pairs, _MOST_PATCHED)
        self._text_state = text_state
