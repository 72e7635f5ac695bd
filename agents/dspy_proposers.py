"""DSPy's own optimizers, run on the translator."""

import io
import logging
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stdout
from typing import Any, Literal

import dspy
from dspy.teleprompt.gepa.instruction_proposal import InstructionProposer
from dspy.utils.exceptions import AdapterParseError

from ..core.chat import Reply, Request
from ..core.errors import ModelUnavailableError
from ..core.metrics import chrf
from ..core.pairs import Pair
from ..models import Completer
from .dspy_bridge import as_dspy_lm
from .translator import Translator

_WRITER_TOKENS = 400
_WRITER_TEMPERATURE = 0.8
_DEMONSTRATIONS = 4
_THREADS = 32


class Gathering:
    """Joins the one-sentence calls of DSPy's threads into batches, and keeps the errors that DSPy hides."""

    def __init__(self, model: Completer) -> None:
        self.name = model.name
        self.failure: Exception | None = None
        self._model = model
        self._waiting: list[tuple[Request, Future[Reply]]] = []
        self._turn = threading.Lock()

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        own = [(request, Future[Reply]()) for request in requests]
        self._waiting.extend(own)
        with self._turn:
            if not self.failure and not all(future.done() for _, future in own):
                self._answer([self._waiting.pop(0) for _ in range(len(self._waiting))])
            if self.failure:
                raise self.failure
        return [future.result(timeout=0) for _, future in own]

    def _answer(self, batch: Sequence[tuple[Request, Future[Reply]]]) -> None:
        try:
            for (_, future), reply in zip(batch, self._model.complete([r for r, _ in batch]), strict=True):
                if reply.error and not reply.overflow:
                    raise ModelUnavailableError(reply.error)
                future.set_result(reply)
        except Exception as error:
            self.failure = error


def tuned(
    optimizer: Literal["gepa", "miprov2"],
    translator: Translator,
    student: Gathering,
    writer: Gathering,
    train: Sequence[Pair],
    validation: Sequence[Pair],
    seed: int,
    with_demonstrations: bool = False,
) -> Any:
    """The translator after a `light` run of the optimizer. `student` is the model that it calls."""
    sets = {"trainset": _examples(train), "valset": _examples(validation)}
    lm = as_dspy_lm(writer).copy(max_tokens=_WRITER_TOKENS, temperature=_WRITER_TEMPERATURE)
    adapter = _Forgiving(use_json_adapter_fallback=False)
    common = {"auto": "light", "seed": seed, "num_threads": _THREADS}
    try:
        with _quietly(), dspy.context(adapter=adapter):
            if optimizer == "gepa":
                proposer = InstructionProposer(adapter=adapter)
                search = dspy.GEPA(_feedback, reflection_lm=lm, instruction_proposer=proposer, **common)
                return search.compile(translator, **sets)
            shown = _DEMONSTRATIONS * with_demonstrations
            search = dspy.MIPROv2(_score, lm, as_dspy_lm(student), None, shown, shown, **common)
            # The module's source says nothing about its prompts, and would only cost calls to describe.
            return search.compile(translator, **sets, program_aware_proposer=False)
    finally:
        if failure := student.failure or writer.failure:
            raise failure


class _Forgiving(dspy.ChatAdapter):  # type: ignore[misc]
    """A small model leaves out DSPy's field markers. Its whole reply is then the answer."""

    def parse(self, signature: Any, completion: str) -> Any:
        try:
            return super().parse(signature, completion)
        except AdapterParseError:
            return dict.fromkeys(signature.output_fields, completion.strip())


def _examples(pairs: Sequence[Pair]) -> list[Any]:
    return [dspy.Example(source=pair.source, translation=pair.target).with_inputs("source") for pair in pairs]


def _score(example: Any, prediction: Any, *_: object) -> float:
    return chrf([prediction.translation], [example.translation]).value / 100


def _feedback(example: Any, prediction: Any, *_: object) -> Any:
    score = _score(example, prediction)
    return dspy.Prediction(
        score=score,
        feedback=f"It scored {100 * score:.0f} of 100. A right translation: {example.translation}",
    )


@contextmanager
def _quietly() -> Iterator[None]:
    """DSPy logs whole prompts, and prints its progress where results belong."""
    logger = logging.getLogger("dspy")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        logger.setLevel(level)
