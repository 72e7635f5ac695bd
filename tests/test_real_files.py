"""Memories and glossaries as real tools save them, against a plain reading of the same files."""

import csv
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from everglot import InputError, Project
from everglot.core.languages import Language, LanguagePair
from everglot.formats.parallel import read_units
from everglot.formats.term_lists import read_terms

FILES = Path(os.environ.get("EVERGLOT_DATA", "missing"), "files")
pytestmark = pytest.mark.skipif(not FILES.is_dir(), reason="EVERGLOT_DATA has no sample files")


def english_and(code):
    return LanguagePair(Language.named("en"), Language.named(code))


@pytest.mark.parametrize("path", sorted(FILES.glob("*/*.tmx")), ids=lambda path: path.name)
def test_a_memory_has_the_units_and_the_plain_texts_that_its_xml_holds(path):
    elements = ElementTree.parse(path).findall(".//tu")
    units = read_units(path, None, english_and("fr"))
    assert len(units) == len(elements) > 0
    for unit, element in zip(units, elements, strict=True):
        first = element.find("tuv/seg")
        assert len(first) or (first.text or "") in unit.texts.values()


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("ltac/Example_Astronomy_DCA_VALID.tbx", "es"),
        ("okapi/ibm_tbx.tbx", "fr"),
        ("okapi/sdl_tbx.tbx", "de"),
        ("omegat/sampleTBXfile.tbx", "hu"),
    ],
)
def test_a_termbase_gives_every_allowed_term_of_its_languages(name, other):
    expected = {"en": set(), other: set()}
    for section in ElementTree.parse(FILES / name).iter():
        language = section.get("{http://www.w3.org/XML/1998/namespace}lang", "")[:2]
        for holder in section if language in expected and "lang" in section.tag.rpartition("}")[2] else ():
            term, notes = holder.find(".//{*}term"), "".join(holder.itertext())
            if (
                term is not None
                and term.text
                and "deprecatedTerm" not in notes
                and "supersededTerm" not in notes
            ):
                expected[language].add(" ".join(term.text.split()))
    terms = read_terms(FILES / name, english_and(other))
    assert {term.source for term in terms} - {""} == expected["en"]
    assert {term.target for term in terms} - {""} == expected[other] != set()


@pytest.mark.parametrize("path", sorted(FILES.glob("tico19/*.csv")), ids=lambda path: path.name)
def test_a_term_list_is_read_by_its_language_columns_in_either_direction(path):
    with path.open(encoding="utf-8", newline="") as file:
        rows = [(row["targetString"].strip(), row["sourceString"].strip()) for row in csv.DictReader(file)]
    assert [(term.source, term.target) for term in read_terms(path, english_and("fr").turned(True))] == rows


@pytest.mark.parametrize(
    ("name", "other"),
    [("omegat-it/omegat-it-level2.tmx", "it"), ("gnome/nautilus.fur.po", "fur"), ("plurals/ja.po", "ja")],
)
def test_a_real_memory_survives_an_export_as_a_table(tmp_path, name, other):
    with (
        Project.create(tmp_path / "a", other, "en") as first,
        Project.create(tmp_path / "b", other, "en") as second,
    ):
        added = first.add(FILES / name).added
        first.export(tmp_path / "memory.tsv")
        assert second.add(tmp_path / "memory.tsv").added == added > 100
        assert first.add(tmp_path / "memory.tsv").added == 0


def test_an_english_catalogue_is_not_taken_for_another_language(tmp_path):
    with (
        Project.create(tmp_path, "fur", "it") as project,
        pytest.raises(InputError, match="seems to be English"),
    ):
        project.add(FILES / "gnome/file-roller.fur.po")
