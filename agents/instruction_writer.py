"""The instruction writer: a DSPy module that answers bad cases with a new instruction (DAIL, section 3.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import dspy
import regex

from ..core.chat import Request
from ..core.errors import ModelUnavailableError
from ..core.languages import LanguagePair
from ..core.translations import BadCase
from ..models import Completer
from ..prompts import PastInstruction, rewrite_prompt, writer_instruction
from .cleaning import unwrapped, without_thoughts
from .dspy_bridge import Shared, predict_with

MAX_WORDS = 100
_MAX_CHARACTERS = 10 * MAX_WORDS
_CASES_SHOWN = 8
_SECOND_TEMPERATURE = 0.8
_LABEL = regex.compile(r"\A[^:\n]{0,60}instruction[^:\n]{0,30}:[*_]*\s*", regex.IGNORECASE)
_WHOLE_SENTENCES = regex.compile(r"\A.*\p{Sentence_Terminal}", regex.DOTALL)


@dataclass(frozen=True)
class _Parts(Shared):
    model: Completer
    languages: LanguagePair


class InstructionWriter(dspy.Module):  # type: ignore[misc]
    """Its prediction has the `instruction`, empty if the model wrote no new one."""

    def __init__(self, model: Completer, languages: LanguagePair) -> None:
        super().__init__()
        self._parts = _Parts(model, languages)
        signature = dspy.Signature(
            "history: list, bad_cases: list -> instruction", writer_instruction(languages)
        )
        self.predict = dspy.Predict(signature)

    def forward(self, history: Sequence[PastInstruction], bad_cases: Sequence[BadCase]) -> Any:
        model, shown = self._parts.model, _varied(bad_cases)

        def answer() -> dict[str, Any]:
            task = self.predict.signature.instructions
            messages = rewrite_prompt(task, self._parts.languages, history, shown, MAX_WORDS)
            # Greedy decoding can fall into repeating an old instruction, and would do so in every round.
            for temperature in (0.0, _SECOND_TEMPERATURE):
                (reply,) = model.complete([Request(messages, _MAX_CHARACTERS, temperature=temperature)])
                if reply.error:
                    raise ModelUnavailableError(reply.error)
                instruction = _instruction_in(reply.text, reply.cut_off)
                if instruction not in ("", *(past.instruction for past in history)):
                    return {"instruction": instruction}
            return {"instruction": ""}

        return predict_with(self.predict, model, answer, history=list(history), bad_cases=shown)


def _varied(cases: Sequence[BadCase]) -> list[BadCase]:
    """The newest cases of each kind of fault, so that a common fault does not hide the others."""
    kinds: dict[object, list[BadCase]] = {}
    for case in reversed(cases):
        kinds.setdefault(case.reasons, []).append(case)
    in_turn = [case for row in zip_longest(*kinds.values()) for case in row if case]
    return sorted(in_turn[:_CASES_SHOWN], key=lambda case: case.reasons)


def _instruction_in(reply: str, cut_off: bool) -> str:
    text = _LABEL.sub("", without_thoughts(reply))
    # Small models go on to imitate the prompt's list, with a score of their own invention.
    text = regex.split(r"\n\s*(?:Score|Instruction|Fault):", text)[0]
    if cut_off or len(text) > _MAX_CHARACTERS:
        whole = _WHOLE_SENTENCES.match(text[:_MAX_CHARACTERS])
        text = whole[0].removeprefix('"') if whole else ""
    return unwrapped(text.strip())
