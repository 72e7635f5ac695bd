"""The commands put together, and the exit statuses."""

import atexit
import gc
import io
import sqlite3
import sys

import typer

from ..core.collector import seldom_collected
from ..core.errors import BudgetError, EverglotError, ModelUnavailableError
from . import demo, flows, glossary, improving, memory, noise, pairs, projects, review, studies, translating
from .options import BAD_INPUT, SOME_FAILED

app = typer.Typer(
    help="Makes any language model a better translator for a low-resource language, without training.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    projects.init,
    pairs.add,
    pairs.bootstrap,
    translating.translate,
    translating.judge,
    translating.evaluate,
    flows.loop,
    flows.schedule,
    improving.improve,
    improving.history,
    improving.rollback,
    review.review,
    pairs.lookup,
    glossary.glossary,
    memory.pairs,
    memory.imports,
    memory.remove,
    memory.export,
    studies.study,
    noise.add_noise,
    noise.label_noise,
    projects.status,
    projects.report,
    projects.reindex,
):
    app.command()(command)


@seldom_collected()
def main() -> None:
    # Or the exit would spend a second on collecting the libraries.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app(prog_name="everglot")
    except (EverglotError, OSError, sqlite3.OperationalError) as error:
        print(f"Error: {error}", file=sys.stderr)
        is_bad_input = isinstance(error, EverglotError) and not isinstance(
            error, ModelUnavailableError | BudgetError
        )
        sys.exit(BAD_INPUT if is_bad_input else SOME_FAILED)
