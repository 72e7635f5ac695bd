from dataclasses import dataclass

import pytest

from everglot import Project
from everglot.core.placeholders import split_at_placeholders
from everglot.core.translations import Translation
from everglot.core.verdicts import Verdict
from everglot.sdk.files import open_file


def shout(text):
    """A stand-in for a model: the prose in capitals."""
    pieces = split_at_placeholders(text)
    pieces[::2] = [prose.upper() for prose in pieces[::2]]
    return "".join(pieces)


@dataclass
class Filled:
    data: bytes
    segments: list
    errors: dict

    @property
    def text(self):
        return self.data.decode()

    @property
    def sources(self):
        return [segment.source for segment in self.segments]


@pytest.fixture(scope="session")
def empty_project(tmp_path_factory):
    """One for each pair of languages, shared, since nothing is learned in it."""
    made = {}

    def project(*languages):
        if languages not in made:
            made[languages] = Project.create(tmp_path_factory.mktemp("files"), *languages)
        return made[languages]

    yield project
    for each in made.values():
        each.close()


@pytest.fixture(scope="session")
def fill(empty_project, tmp_path_factory):
    """Opens a file and writes it, with `answer` in the pipeline's place. A segment without one fails."""
    folder = tmp_path_factory.mktemp("originals")

    def run(name, content, answer=shout, languages=("en", "fur"), **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        opened = open_file(empty_project(*languages).workspace, folder / name, method="icl", **options)
        answers = [(each.source, answer(each.source) if each.source else "") for each in opened.segments]
        placed = list(
            opened.placed(
                Translation(
                    source, target or "", Verdict(1.0), error="No answer." if target is None else None
                )
                for source, target in answers
            )
        )
        errors = {each.place: each.translation.error for each in placed if each.translation.error}
        return Filled(b"".join(opened.written(placed)), list(opened.segments), errors)

    return run
