"""Translating a file into the same format."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice

from ..core.chat import Usage
from ..core.phrasing import counted, spending
from ..core.recipes import Method
from ..core.segments import Segment
from ..core.sentences import with_neighbours
from ..core.translations import Translation, Via, merged
from ..core.verdicts import Verdict
from ..formats.cutting import Cut, Cutter
from ..formats.documents import check_output, open_document
from ..formats.passages import Document, Layout, UnfitError
from ..formats.spool import Spool
from ..formats.text import FilePath, written_whole_bytes
from .learning import Filed
from .methods import recipe_for
from .translating import TranslationRun
from .workspace import Workspace

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FAILURES_SHOWN = 10
_NO_REPLY = "The model gave no reply."


@dataclass(frozen=True, slots=True)
class Placed:
    """The translation of one line, entry, cell or paragraph."""

    place: str
    translation: Translation


@dataclass
class FileSummary:
    """It holds none of the file's text, so it can be logged."""

    segments: int = 0
    doubtful: int = 0
    unanswered: int = 0
    """Those that failed for want of a reply."""
    failures: list[tuple[str, str]] = field(default_factory=list)
    """Places, with the reasons."""
    filed: Filed = field(default_factory=Filed)
    usage: Usage = field(default_factory=Usage)

    @property
    def failed(self) -> int:
        return len(self.failures)

    def counting(self, results: Iterable[Placed]) -> Iterator[Placed]:
        for placed in results:
            each = placed.translation
            self.segments += 1
            self.doubtful += each.error is None and not each.accepted
            self.unanswered += each.unanswered
            self.usage += each.usage
            if each.error:
                # A server's own message may quote the text.
                self.failures.append((placed.place, _NO_REPLY if each.unanswered else each.error))
            yield placed

    def __str__(self) -> str:
        lines = [
            f"Translated {self.segments - self.failed:,} of {counted(self.segments, 'segment')},"
            f" {self.doubtful:,} doubtful; filed {counted(self.filed.pairs, 'pair')}"
            f" and {counted(self.filed.bad_cases, 'bad case')}; {spending(self.usage)}.",
            *(f"{place} failed: {reason}" for place, reason in self.failures[:_FAILURES_SHOWN]),
        ]
        more = self.failed - _FAILURES_SHOWN
        return "\n".join([*lines, f"{more:,} more failed."] if more > 0 else lines)


class OpenFile:
    """A file that has been read and checked, with the `segments` that it needs translated."""

    def __init__(self, document: Document, cutter: Cutter, reused: Mapping[int, str]) -> None:
        """`reused` has, by position, the translations that are taken from memory without the pipeline."""
        self.document = document
        self._cutter = cutter
        self._reused = reused
        self._cuts = Spool(
            Cut([reused[i]]) if i in reused else cutter.cut(each) for i, each in enumerate(document.passages)
        )
        segments = (segment for cut in self._cuts for segment in cut.segments)
        self.segments = Spool(
            with_neighbours(list(segments)) if document.layout is Layout.PROSE else segments
        )

    def placed(self, translations: Iterable[Translation]) -> Iterator[Placed]:
        """The passages' translations, as soon as those of their `segments` have come."""
        waiting = iter(translations)
        for position, (passage, cut) in enumerate(zip(self.document.passages, self._cuts, strict=True)):
            pieces = list(islice(waiting, len(cut.segments)))
            ready = Translation("", "", Verdict(1.0), Via.MEMORY if position in self._reused else Via.GIVEN)
            whole = replace(merged(pieces or [ready]), source=passage.text, target="")
            try:
                if not whole.error:
                    target = self._cutter.mended(cut, [piece.target for piece in pieces])
                    if set(_CONTROLS.findall(target)).difference(passage.text):
                        raise UnfitError("The translation holds a control character.")
                    whole = replace(whole, target=self.document.fitted(position, target))
            except UnfitError as error:
                whole = replace(whole, error=str(error), verdict=Verdict(0.0, whole.reasons))
            yield Placed(passage.place, whole)
        # What a run does after its last batch, such as a rewrite that is due, happens only if it is asked on.
        next(waiting, None)

    def written(self, placed: Iterable[Placed]) -> Iterator[bytes]:
        return self.document.written(each.translation.target for each in placed)


def open_file(
    workspace: Workspace,
    path: FilePath,
    *,
    method: str = "best",
    reverse: bool = False,
    paragraphs: bool = False,
    drafts: FilePath | None = None,
) -> OpenFile:
    named, languages = Method.named(method), workspace.languages.turned(reverse)
    document = open_document(path, languages, paragraphs, drafts)
    knowledge = workspace.knowledge(reverse)
    recipe = recipe_for(knowledge, named, drafts is not None, probes=False)

    def is_known(text: str, context: str) -> bool:
        return recipe.reuse and knowledge.remembered(Segment(text, context=context)) is not None

    # The pipeline would not reuse "two files" for "%d files", as a catalogue's plural forms may.
    reused = {
        position: passage.text.replace(source, known, 1)
        for position, passage in enumerate(document.passages if recipe.reuse else ())
        if "%" in (source := passage.text.strip())
        and (known := knowledge.pool.human_translation(source, passage.context))
        and document.allows(position, known)
    }
    # A recipe that cuts documents its own way gets their paragraphs whole.
    return OpenFile(
        document, Cutter(document, languages.source, is_known, not recipe.chunk_sentences), reused
    )


def translate_file(
    workspace: Workspace,
    path: FilePath,
    output: FilePath,
    *,
    method: str = "best",
    reverse: bool = False,
    learn: bool = False,
    paragraphs: bool = False,
    drive: Callable[[TranslationRun], Iterable[Translation]] = iter,
) -> FileSummary:
    """`drive` takes the run through its batches, for a caller that has them translated its own way."""
    check_output(path, output)
    opened = open_file(workspace, path, method=method, reverse=reverse, paragraphs=paragraphs)
    summary = FileSummary()
    with (
        TranslationRun(workspace, opened.segments, Method.named(method), reverse, learn) as run,
        written_whole_bytes(output) as file,
    ):
        file.writelines(opened.written(summary.counting(opened.placed(drive(run)))))
    summary.filed = run.filed
    return summary
