"""The command with which a speaker corrects translations."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..core.errors import InputError
from ..core.phrasing import counted, printable
from ..sdk.project import Project
from .options import HERE, Folder, Reverse

if TYPE_CHECKING:
    from ..sdk.review import Review
    from ..stores.reviews import ForReview


def review(
    sheet: Annotated[Path | None, Argument(help="A sheet that a speaker has handed back.")] = None,
    project: Folder = HERE,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="SHEET", help="Write an XLSX, CSV or TSV sheet.")
    ] = None,
    count: Annotated[int, Option(help="How many translations to pick.")] = 50,
    reverse: Reverse = False,
) -> None:
    """Correct the translations that would teach most, here or in a spreadsheet."""
    if sheet and output:
        raise InputError("Give a sheet to take in, or -o to write one, not both.")
    opened = Project(project).review
    if sheet:
        print(opened.take(sheet))
    elif output:
        print(f"Wrote {counted(opened.write(output, count, reverse=reverse), 'translation')} to {output}.")
    else:
        _converse(opened, opened.pick(count, reverse=reverse))


def _converse(review: "Review", picks: "list[ForReview]") -> None:
    from ..sdk.review import Reviewed

    outcomes: Counter[str] = Counter()
    try:
        for number, item in enumerate(picks, 1):
            print(f"\n{number} of {len(picks)}\n  {printable(item.source)}\n  {printable(item.target)}")
            for reason in item.reasons:
                print(f"  ({reason.description})")
            outcomes[_ask(review, item)] += 1
    except (EOFError, KeyboardInterrupt):
        print()
    print(Reviewed(**outcomes) if picks else "There is nothing to review; translate something first.")


def _ask(review: "Review", item: "ForReview") -> str:
    while True:
        try:
            match input("[a]pprove, [e]dit, [s]kip (Enter) or [q]uit: ").strip().lower():
                case "a" | "approve":
                    review.settle(item, item.target)
                    return "approved"
                case "e" | "edit":
                    review.settle(item, input("The right translation: "))
                    return "corrected"
                case "" | "s" | "skip":
                    return "untouched"
                case "q" | "quit":
                    raise EOFError
        except InputError as error:
            print(error)
