"""Commands that fill the pool and look into it."""

from typing import Annotated

from typer import Argument, Exit, Option

from ..core.errors import InputError
from ..core.progress import tell
from ..sdk.project import Project
from .options import HERE, SOME_FAILED, AsJson, Folder, Reverse, json_line

_PAIRS_SHOWN = 2
_SENSES_SHOWN = 8


def add(
    file: Annotated[str, Argument(help="TSV, CSV, JSONL or text, gzipped or not.")],
    target_file: Annotated[
        str | None, Argument(help="The translations of a text file, line by line.")
    ] = None,
    project: Folder = HERE,
    origin: Annotated[str, Option(help="Who translated them: human or teacher.")] = "human",
    reverse: Annotated[bool, Option("--reverse", help="The file has the target language first.")] = False,
    monolingual: Annotated[bool, Option("--monolingual", help="The file is text in one language.")] = False,
    language: Annotated[str | None, Option(metavar="CODE", help="The language of monolingual text.")] = None,
) -> None:
    """Add translation pairs, or text in one language."""
    if monolingual and target_file:
        raise InputError("--monolingual takes one file.")
    if language and not monolingual:
        raise InputError("--language goes with --monolingual.")
    opened = Project(project)
    print(
        opened.add_monolingual(file, language)
        if monolingual
        else opened.add(file, target_file, origin=origin, reverse=reverse)
    )


def bootstrap(
    text_file: Annotated[str, Argument(help="One sentence a line.")],
    language: Annotated[str, Option(metavar="CODE", help="The text's language: either of the project's.")],
    project: Folder = HERE,
    teacher: Annotated[str | None, Option(metavar="NAME", help="A strong model.")] = None,
    limit: Annotated[int, Option(help="The most sentences to translate.")] = 1000,
) -> None:
    """Have a teacher model translate text into a first pool."""
    result = Project(project).bootstrap(text_file, language, teacher=teacher, limit=limit)
    print(result)
    if result.failed:
        raise Exit(SOME_FAILED)


def lookup(word: str, project: Folder = HERE, reverse: Reverse = False, as_json: AsJson = False) -> None:
    """Show a word's or phrase's translations, and the pairs behind them."""
    senses = Project(project).lookup(word, reverse=reverse)
    if not senses:
        tell(f"No trusted pair teaches {word!r}.")
    for sense in senses if as_json else senses[:_SENSES_SHOWN]:
        if as_json:
            pairs = [
                {"source": pair.source, "target": pair.target, "origin": pair.origin} for pair in sense.pairs
            ]
            print(
                json_line(
                    {"translation": sense.translation, "probability": sense.probability, "pairs": pairs}
                )
            )
            continue
        print(f"{sense.translation}  ({sense.probability:.0%})")
        for pair in sense.pairs[:_PAIRS_SHOWN]:
            print(f"    {pair.source}\n      = {pair.target}")
