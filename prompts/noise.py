"""The prompt that asks a model for a text's kinds of natural noise."""

from collections.abc import Collection, Sequence

from ..core.chat import Message
from ..core.languages import LanguagePair
from ..core.noise import NO_NOISE, NaturalNoise
from .render import render

Example = tuple[str, Collection[NaturalNoise]]

_CHARACTERS_SHOWN = 1000
# Model-written. They show the form of a reply when the user has no labels of their own.
_EXAMPLES: Sequence[Example] = (
    ("ngl that new Zelda slaps", (NaturalNoise.SLANG, NaturalNoise.PROPER_NOUNS)),
    ("The meeting starts at nine.", ()),
    ("me and him was at the libary", (NaturalNoise.SPELLING, NaturalNoise.GRAMMAR)),
    ("well, you know, just rebase the branch", (NaturalNoise.SPOKEN, NaturalNoise.JARGON)),
)


def labelling_prompt(languages: LanguagePair, examples: Sequence[Example], text: str) -> tuple[Message, ...]:
    messages = [Message("system", render("noise_labels", languages))]
    for shown, kinds in examples or _EXAMPLES:
        answer = ", ".join(kind for kind in NaturalNoise if kind in kinds) or NO_NOISE
        messages += [_turn(shown), Message("assistant", answer)]
    return (*messages, _turn(text))


def _turn(text: str) -> Message:
    return Message("user", f"Text: {' '.join(text.split())[:_CHARACTERS_SHOWN]}\nKinds:")
