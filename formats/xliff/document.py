"""An XLIFF file to translate."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from xml.sax.saxutils import escape

from ...core.languages import LanguagePair
from ..accelerators import USUAL_MARKS
from ..editing import Edit
from ..inline import ALONE, CONTAINERS, OPENS, TOKEN, Code, detokenized, texts_of, tokenized_element
from ..passages import Document, Passage, check_direction
from ..text import FilePath, read_bytes
from ..xml import Element, local_name
from . import states
from .markup import Markup
from .slots import XML_SPACE, Slot, sentence_marks, slots_of


class XliffDocument(Document):
    accelerator_marks = USUAL_MARKS
    passages: list[Passage]

    def __init__(self, path: FilePath, languages: LanguagePair) -> None:
        self._markup = Markup(read_bytes(path), path)
        self._language = languages.target.tag
        slots = list(slots_of(self._markup.root, path))
        for declared in dict.fromkeys(slot.languages for slot in slots):
            check_direction(path, *declared, languages)
        self._slots, self._codes, self.passages = [], [], []
        for number, slot in enumerate(slots, 1):
            text, codes = tokenized_element(slot.source)
            if text.strip() and _lacks_translation(slot):
                self._slots.append(slot)
                self._codes.append(codes)
                place = f"Segment {number} (line {slot.source.sourceline})"
                self.passages.append(Passage(place, text, slot.context, slot.notes))

    def fitted(self, position: int, target: str) -> str:
        self._content(position, target)
        return target

    def written(self, targets: Iterable[str]) -> Iterator[bytes]:
        filled = [
            (slot, self._content(position, target))
            for position, (slot, target) in enumerate(zip(self._slots, targets, strict=True))
            if target
        ]
        edits = [
            edit
            for _, group in groupby(filled, lambda each: each[0].holder)
            for edit in self._filling(list(group))
        ]
        for file, name in {slot.file: slot.language_attributes[1] for slot, _ in filled}.items():
            if not file.get(name):
                edits += self._markup.setting(file, {name: self._language})
        yield self._markup.encoded(self._markup.edited(edits), "xmlcharrefreplace")

    def _content(self, position: int, target: str) -> str:
        def escaped(text: str) -> str:
            return escape(text).replace("\r", "&#13;").replace("\n", self._markup.newline)

        return detokenized(target, self.passages[position].text, self._codes[position], self._code, escaped)

    def _code(self, code: Code[Element]) -> str:
        if code.role == ALONE or local_name(code.markup) not in CONTAINERS:
            return self._markup.whole(code.markup)
        return self._markup.opening(code.markup) if code.role == OPENS else self._markup.closing(code.markup)

    def _filling(self, filled: Sequence[tuple[Slot, str]]) -> Iterator[Edit]:
        """The edits for slots that share one `<target>`."""
        markup, first = self._markup, filled[0][0]
        for element, marks in {
            k: v for slot, _ in filled for k, v in states.other_marks(slot).items()
        }.items():
            yield from markup.setting(element, marks)
        target, marks = first.holder.find("{*}target"), states.target_marks(first)
        if target is not None:
            yield from markup.setting(target, marks)
        if first.target is not None:
            yield from (
                markup.filling(slot.target, content) for slot, content in filled if slot.target is not None
            )
            return
        source, content = first.source, filled[0][1]
        if local_name(source) == "mrk":
            source = next(source.iterancestors("{*}seg-source"))
            content = self._segmented(source, {slot.source: content for slot, content in filled})
        if target is not None:
            yield markup.filling(target, content)
        else:
            yield markup.following(source, self._new_target(source, marks, content))

    def _segmented(self, source: Element, contents: Mapping[Element, str]) -> str:
        """A target made on the pattern of a segmented source."""
        marks, span = sentence_marks(source).values(), self._markup.spans[source]
        edits = [self._markup.filling(mark, contents.get(mark, "")) for mark in marks]
        return self._markup.edited(edits, span.content_start, span.content_end)

    def _new_target(self, source: Element, marks: Mapping[str, str], content: str) -> str:
        name = f"{source.prefix}:target" if source.prefix else "target"
        kept = {"xml:space": space} if (space := source.get(XML_SPACE)) in ("default", "preserve") else {}
        declared = self._markup.declarations(source)
        attributes = "".join(f' {attribute}="{value}"' for attribute, value in {**kept, **marks}.items())
        return f"<{name}{declared}{attributes}>{content}</{name}>"


def _lacks_translation(slot: Slot) -> bool:
    if not slot.is_translatable or slot.is_locked:
        return False
    if slot.target is None:
        return True
    source, target = texts_of([slot.source, slot.target])
    has_words = bool(TOKEN.sub("", target).strip())
    if source.split() == target.split():
        return has_words and states.is_marked_untranslated(slot)
    return not has_words
