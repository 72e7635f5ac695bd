"""Commands that fill the pool and look into it."""

from typing import Annotated

from typer import Argument, Exit, Option

from ..core.errors import InputError
from ..core.progress import tell
from ..formats.text import json_line, suffix_of
from ..sdk.project import Project
from .options import HERE, SOME_FAILED, AsJson, Folder, Reverse

_PAIRS_SHOWN = 2
_SENSES_SHOWN = 8


def add(
    file: Annotated[str, Argument(help="TMX, XLIFF, PO, MO, TBX, XLSX, CSV, TSV, JSONL or text.")],
    target_file: Annotated[
        str | None, Argument(help="The translations of a text file, line by line.")
    ] = None,
    project: Folder = HERE,
    origin: Annotated[str, Option(help="Who translated them: human or teacher.")] = "human",
    reverse: Annotated[bool, Option("--reverse", help="The file has the target language first.")] = False,
    monolingual: Annotated[bool, Option("--monolingual", help="The file is text in one language.")] = False,
    language: Annotated[str | None, Option(metavar="CODE", help="The language of monolingual text.")] = None,
    glossary: Annotated[bool, Option("--glossary", help="The file lists terms, not sentences.")] = False,
    keep_best: Annotated[
        float | None,
        Option(metavar="SHARE", help="For mined data: keep this share, the best by meaning and fluency."),
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Take the file as it is, even if it seems misaligned or swapped.")
    ] = False,
) -> None:
    """Add translation pairs, a glossary, or text in one language."""
    glossary = glossary or suffix_of(file) == ".tbx"
    if monolingual and glossary:
        raise InputError("A file is either a glossary or monolingual text.")
    if (monolingual or glossary) and (target_file or keep_best is not None):
        raise InputError(f"--{'glossary' if glossary else 'monolingual'} takes one file, and all of it.")
    if language and not monolingual:
        raise InputError("--language goes with --monolingual.")
    opened = Project(project)
    if glossary:
        print(opened.glossary.add(file, reverse=reverse))
    elif monolingual:
        print(opened.add_monolingual(file, language))
    else:
        print(opened.add(file, target_file, origin=origin, reverse=reverse, keep_best=keep_best, force=force))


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
