"""Access keys in labels, as in `_Open` and `E&xit`: taken out for translation, and put back on a letter."""

from collections.abc import Iterator, Sequence

import regex

from ..core.placeholders import placeholder_spans

USUAL_MARKS = "_&"
_LONGEST_LABEL = 120
_KEY = regex.compile(r"[\p{L}\p{Nd}]")
_WORD_BEFORE = regex.compile(r"(?r)[\p{L}\p{M}\p{Nd}]*\Z")
_WORD_AFTER = regex.compile(r"[\p{L}\p{M}\p{Nd}]+(?![\p{L}\p{M}\p{Nd}]|\.\w)")
# No key types one of these, so the original's key is added in brackets.
_UNTYPABLE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Ethiopic}]")
_ENDING = regex.compile(r"(?r)[\s.…:：]*\Z")


class Accelerators:
    def __init__(self, marks: str, texts: Sequence[str]) -> None:
        """`texts` are the file's. They tell a key inside a word from a name such as max_size."""
        self._marks = marks
        self._in_use = {
            mark for mark in marks if any(_key_at(text, mark, False) is not None for text in texts)
        }

    def taken_out(self, label: str) -> tuple[str, str]:
        """The plain label, and its mark with its key, if it has one."""
        for mark in self._marks:
            if (at := _key_at(label, mark, mark in self._in_use)) is not None:
                key = label[at : at + 2]
                return label.replace(f"({key})", "").replace(key, key[1]).strip(), key
        return label, ""

    def put_back(self, target: str, plain_source: str, key: str) -> str:
        """On the same letter if the translation has it, best at the start of a word."""
        for mark in self._in_use.union(key[:1]).intersection(target).difference(plain_source):
            # The examples that a model is shown have their keys, and it may copy one.
            copied = {at - 1 for at in _keys(target) if at and target[at - 1] == mark}
            target = "".join(character for at, character in enumerate(target) if at not in copied)
        if not key:
            return target
        places = [at for at in _keys(target) if not _UNTYPABLE.match(target[at])]
        same = [at for at in places if target[at].casefold() == key[1].casefold()]
        initial = [at for at in same if not target[at - 1 : at].isalnum()]
        if best := initial or same or ([] if _UNTYPABLE.search(target) else places):
            return f"{target[: best[0]]}{key[0]}{target[best[0] :]}"
        return _ENDING.sub(lambda ending: f"({key.upper()}){ending[0]}", target, count=1)


def placeholder_positions(text: str) -> set[int]:
    return {at for start, end in placeholder_spans(text) for at in range(start, end)}


def _key_at(text: str, mark: str, is_in_use: bool) -> int | None:
    """Where the mark of the text's access key stands."""
    if mark not in text or len(text) > _LONGEST_LABEL:
        return None
    single = text.replace(mark * 2, "  ").replace(f" {mark} ", "   ")
    at = single.find(mark)
    if single.count(mark) != 1 or at + 1 not in _keys(text) or not (after := _WORD_AFTER.match(text, at + 1)):
        return None
    before = _WORD_BEFORE.findall(text[:at])[0]
    word = before + after[0]
    if word.islower() and text.endswith(".") and not text.endswith("..."):
        return None  # A name in a sentence, such as _id.
    return (
        at if not before or word.istitle() or (is_in_use and text[0].isupper() and word.islower()) else None
    )


def _keys(text: str) -> Iterator[int]:
    """The letters and digits outside placeholders."""
    taken = placeholder_positions(text)
    return (found.start() for found in _KEY.finditer(text) if found.start() not in taken)
