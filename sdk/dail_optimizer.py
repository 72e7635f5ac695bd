"""The DAIL paper's optimizer: every rewrite is adopted, whatever it scores (section 3.1)."""

from dataclasses import replace

from ..agents.instruction_writer import InstructionWriter
from ..core.phrasing import counted
from ..core.recipes import Method
from .improvement import Improvement, Trial, conclude
from .knowledge import Knowledge
from .methods import recipe_for, starting_recipe
from .proving_ground import MOST_HELD_OUT, ProvingGround
from .references import Measure

_HISTORY_SHOWN = 8


def rewrite_instruction(knowledge: Knowledge) -> Improvement:
    workspace = knowledge.workspace
    history, track = workspace.record.history, workspace.track(Method.DAIL, knowledge.reverse)
    bad_cases = history.unused_bad_cases(track)
    if not bad_cases:
        return Improvement("There are no new bad cases to learn from; nothing changed.")
    trusted = knowledge.pool.trusted.shuffled
    pairs = trusted[: min(workspace.settings.held_out_pairs, int(MOST_HELD_OUT * len(trusted)))]
    ground = ProvingGround(knowledge, pairs, Method.DAIL)
    writer = InstructionWriter(ground.writer, knowledge.languages)
    recipes = [
        starting_recipe(knowledge, Method.DAIL),
        *(each.recipe for each in history.proposals(track) if each.version),
    ]
    past = [ground.scored(recipe, pairs) for recipe in recipes[-_HISTORY_SHOWN:]]
    written = writer(history=past, bad_cases=bad_cases)
    current = recipe_for(knowledge, Method.DAIL)
    if not written.instruction:
        nothing = Improvement("The model wrote no new instruction; nothing changed.", usage=ground.usage)
        return conclude(workspace, track, nothing, current, current, bad_cases)

    rewritten = replace(current, instruction=written.instruction)
    before, after, measure = past[-1], ground.scored(rewritten, pairs), Measure.against(pairs).value
    summary = f"Adopted a new instruction, written from {counted(len(bad_cases), 'bad case')}"
    if pairs:
        summary += (
            f"; {measure} on {len(pairs)} held-out pairs went from {before.chrf:.1f} to {after.chrf:.1f}"
        )
    evidence = {
        "measure": measure,
        "pairs": len(pairs),
        "before": before.chrf,
        "after": after.chrf,
        "bleu": after.bleu,
    }
    trial = Trial("a new instruction", rewritten, len(pairs), after.chrf)
    adopted = Improvement(f"{summary}.", rewritten, (trial,), evidence, ground.usage)
    return conclude(workspace, track, adopted, current, rewritten, bad_cases)
