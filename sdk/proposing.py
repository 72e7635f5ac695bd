"""New instructions for `best`, from its own writer or from a DSPy optimizer."""

from collections.abc import Sequence
from dataclasses import replace

from ..agents.instruction_limits import limited
from ..agents.instruction_writer import MAX_WORDS, InstructionWriter
from ..core.pairs import Pair
from ..core.recipes import Recipe
from ..core.translations import BadCase
from ..prompts import PastInstruction
from .knowledge import Knowledge
from .pipeline import Pipeline
from .proving_ground import ProvingGround

_REWRITES = 2
# GEPA and MIPROv2 write at length by design.
_DSPY_WORDS = 4 * MAX_WORDS
_DSPY_PAIRS = 64


def rewrites(
    knowledge: Knowledge,
    ground: ProvingGround,
    current: Recipe,
    past: Sequence[PastInstruction],
    bad_cases: Sequence[BadCase],
) -> list[Recipe]:
    """The writer sees its first answer when it writes the second, and so tries another way."""
    writer, history = InstructionWriter(ground.writer, knowledge.languages), list(past)
    for _ in range(_REWRITES):
        if instruction := writer(history=history, bad_cases=bad_cases).instruction:
            history.append(PastInstruction(instruction))
    written = [each.instruction for each in history[len(past) :]]
    return _with_instructions(knowledge, current, written, MAX_WORDS, bad_cases)


def dspy_proposals(
    knowledge: Knowledge, ground: ProvingGround, current: Recipe, racing: Sequence[Pair]
) -> list[Recipe]:
    """The optimizer sees only racing pairs, so its instruction faces the same proof as any other."""
    from ..agents.dspy_proposers import Gathering, tuned

    settings, pairs = knowledge.workspace.settings, racing[:_DSPY_PAIRS]
    student = Gathering(ground.student)
    pipeline = Pipeline(ground.blind_to(pairs), current, judged=False, model=student)
    pipeline.warm_up(pairs[0].source)
    assert settings.proposer != "writer"
    sets = pairs[1::2] or pairs, pairs[::2]
    found = tuned(
        settings.proposer, pipeline.translator, student, Gathering(ground.writer), *sets, settings.seed
    )
    return _with_instructions(knowledge, current, [found.predict.signature.instructions], _DSPY_WORDS, ())


def _with_instructions(
    knowledge: Knowledge,
    current: Recipe,
    written: Sequence[str],
    most_words: int,
    bad_cases: Sequence[BadCase],
) -> list[Recipe]:
    texts = [text for pair in knowledge.pool.pairs.values() for text in (pair.source, pair.target)]
    texts += [text for case in bad_cases for text in (case.source, case.output)]
    instructions = [limited(each, texts, most_words, current.instruction) for each in written]
    return [replace(current, instruction=instruction) for instruction in instructions if instruction]
