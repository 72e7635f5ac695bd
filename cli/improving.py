"""Commands that run the optimizer and show what it has done."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from textwrap import shorten
from typing import Annotated

from typer import Argument, Option

from ..core.chat import Usage
from ..core.phrasing import counted, printable, spending
from ..core.proposals import Proposal
from ..core.recipes import Method
from ..sdk.project import Project
from .options import HERE, AsJson, Folder, MethodName, Reverse, json_line

_MARKS = {"kept": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
_CASES_SHOWN = 3
_WIDTH = 80


def improve(
    project: Folder = HERE,
    method: MethodName = "best",
    reverse: Reverse = False,
    noise: Annotated[bool, Option("--noise", help="Try noisy demonstrations for noisy input.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run one round of the optimizer."""
    improvement = Project(project).improve(method=method, reverse=reverse, noise=noise)
    print(json_line(asdict(improvement)) if as_json else improvement)


def history(
    project: Folder = HERE, method: MethodName = "best", reverse: Reverse = False, as_json: AsJson = False
) -> None:
    """Show the recipes that were adopted, each with its diff, bad cases, evidence and cost."""
    proposals = Project(project).history(method, reverse=reverse)
    if not as_json:
        print("Version 1 is the starting recipe.\n")
    for proposal in proposals:
        if as_json:
            print(json_line(asdict(proposal) | {"changes": proposal.changes}))
        elif proposal.version:
            print(printable("\n    ".join(_described(proposal))), end="\n\n")
    if not as_json:
        kinds = Counter(each.evidence.get("promotion") for each in proposals)
        rounds = [each for each in proposals if "restores" not in each.evidence]
        spent = sum((each.usage or Usage() for each in rounds), Usage())
        proven = f": {kinds['better']} promoted as better and {kinds['cheaper']} as cheaper"
        outcomes = proven if Method.named(method) is Method.BEST else ""
        print(f"{counted(len(rounds), 'round')}{outcomes}, for {spending(spent)}.")


def _described(proposal: Proposal) -> Iterator[str]:
    yield f"Version {proposal.version} ({proposal.created} UTC): {proposal.recipe.instruction}"
    yield proposal.grounds
    for part, (before, after) in proposal.changes.items():
        marked = (_MARKS[kind].format(text) for kind, text in proposal.instruction_edits)
        yield f"{part}: " + (" ".join(marked) if part == "instruction" else f"{before} -> {after}")
    if cases := proposal.bad_cases:
        reasons = Counter(reason for case in cases for reason in case.reasons).most_common()
        yield f"From {counted(len(cases), 'bad case')}: {', '.join(f'{n} {why}' for why, n in reasons)}"
        for case in cases[-_CASES_SHOWN:]:
            yield f"    {shorten(case.source, _WIDTH)} -> {shorten(case.output, _WIDTH)}"
    if proposal.usage and proposal.usage.calls:
        yield f"Cost: {spending(proposal.usage)}"


def rollback(
    version: Annotated[int | None, Argument(help="By default, the one before the present.")] = None,
    project: Folder = HERE,
    method: MethodName = "best",
    reverse: Reverse = False,
) -> None:
    """Restore an earlier recipe."""
    print(f"Restored: {Project(project).rollback(version, method=method, reverse=reverse).instruction}")
