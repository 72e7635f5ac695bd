import json
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot import InputError, Origin, Pair, Project
from everglot.core.misalignment import find_slip
from everglot.core.pairs import Side
from everglot.core.segments import segment_key
from everglot.stores import record
from everglot.stores.database import Database
from everglot.stores.imports import Imports
from everglot.stores.pair_table import Mark

OLD = ["Mandi\tHi", "Aghe\tWater", "Pan\tBread"]
NEW = ["Mandi\tBye", "Aghe\tWater", "Pan\tBread"]


def targets(project, source="Mandi"):
    return [pair.target for pair in project.memory.pairs() if pair.source == source]


def remembered(project, source, context=""):
    return project.workspace.pools.current(False).human_translation(source, context)


def tsv(rows):
    return ["\t".join(row) for row in rows]


@pytest.mark.parametrize("name", ["old.tsv", "new.tsv"])
def test_a_corrected_file_supersedes_and_its_removal_brings_the_old_pair_back(make_project, write, name):
    project = make_project()
    project.add(write("old.tsv", OLD))
    assert str(project.add(write(name, NEW))) == "Added 1; superseded 1 older pair; skipped 2 already known."
    assert targets(project) == ["Bye"]
    assert str(project.memory.remove_import(2)) == "Removed 1 pair; restored 1 older pair."
    assert (targets(project), remembered(project, "Aghe")) == (["Hi"], "Water")


def test_a_new_version_may_correct_either_side_or_go_back(make_project, write):
    project = make_project()
    for rows in (OLD, NEW, ["Mandi\tHi", "Aghe\tWater", "Il pan\tBread"]):
        project.add(write("memory.tsv", rows))
    assert (targets(project), targets(project, "Pan")) == (["Hi"], [])
    project.memory.remove_import(2)
    assert targets(project) == ["Hi"]


def test_old_data_added_again_undoes_neither_a_newer_file_nor_a_correction(make_project, write):
    project = make_project()
    project.add(write("old.tsv", OLD)), project.add(write("new.tsv", NEW))
    project.correct("Aghe", "Some water")
    before = project.workspace.record.pairs.changes(Mark())
    assert [project.add(write(name, OLD)).added for name in ("old.tsv", "copy.tsv")] == [0, 0]
    assert project.workspace.record.pairs.changes(Mark()) == before
    project.add(write("new.tsv", [*NEW, "Lat\tMilk"]))
    assert targets(project, "Aghe") == ["Some water"]


def test_two_translations_in_one_file_or_in_unrelated_files_all_stay(make_project, write):
    project = make_project()
    project.add(write("a.tsv", [*OLD, "Mandi\tHello"]))
    project.add(write("b.tsv", ["Mandi\tBye", "Lat\tMilk", "Vin\tWine"]))
    assert (targets(project), remembered(project, "Mandi")) == (["Hi", "Hello", "Bye"], "Bye")


def test_contexts_keep_translations_apart(make_project, write):
    project = make_project()
    header = "fur,en,context"
    project.add(write("a.csv", [header, "Mandi,Hi,arriving", "Mandi,By,leaving", "Pan,Bread,food"]))
    project.add(write("fix.csv", [header, "Mandi,Bye,leaving"]))
    project.correct("Mandi", "Cheers")
    asked = ["arriving", "leaving", "", "toast"]
    assert [remembered(project, "Mandi", context) for context in asked] == ["Hi", "Bye", "Cheers", None]
    assert remembered(project, "Pan") == remembered(project, "Pan", "shop") == "Bread"
    project.correct("Pan", "A loaf")
    assert (targets(project), targets(project, "Pan")) == (["Hi", "Bye", "Cheers"], ["A loaf"])


def test_a_machine_pair_returns_when_the_last_import_that_outranked_it_goes(make_project, write):
    project = make_project([("Mandi", "Hello")], origin="teacher")
    project.add(write("a.tsv", OLD)), project.add(write("b.tsv", OLD[:2]))
    assert (project.memory.remove_import("a.tsv").pairs, targets(project)) == (1, ["Hi"])
    assert (project.memory.remove_import("b.tsv").pairs, targets(project)) == (2, ["Hello"])


def test_a_correction_outlives_the_import_that_held_the_same_pair(make_project, write):
    project = make_project()
    project.add(write("a.tsv", OLD))
    project.correct("Mandi", "Hi")
    project.memory.remove_import(1)
    assert [pair.target for pair in project.memory.pairs()] == ["Hi"]


def test_a_removed_correction_lets_the_file_s_pair_be_added_again(make_project, write):
    project = make_project()
    project.add(path := write("a.tsv", OLD))
    project.correct("Mandi", "Bye")
    project.memory.remove(project.memory.pairs("bye"))
    assert (targets(project), project.add(path).added, targets(project)) == ([], 1, ["Hi"])


files = st.lists(st.builds(Pair, st.sampled_from("abc"), st.sampled_from("xyz")), min_size=1, max_size=4)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(files, min_size=2, max_size=4, unique_by=frozenset))
def test_removing_imports_last_first_retraces_every_state(tmp_path_factory, versions):
    stored = record.Record(tmp_path_factory.mktemp("record"))
    imports, states = Imports(stored.database), []

    def state():
        return sorted((pair.source, pair.target) for pair in stored.pairs.live())

    for pairs in versions:
        states.append(state())
        imports.add("/memory.tsv", pairs, Side.SOURCE)
        assert {(pair.source, pair.target) for pair in pairs} <= set(state())
    for each in reversed(imports.all()):
        imports.remove(each.id)
        assert state() == states.pop()


def test_what_was_learned_from_a_removed_pair_goes_with_it(project, write):
    path = write("secret.tsv", ["Il zorbul al è grant.\tThe quuxle is big.", "Un zorbul.\tA quuxle."])
    project.add(path)
    with Project(project.folder) as elsewhere:
        assert elsewhere.lookup("zorbul")[0].translation == "quuxle"
        project.memory.remove_import(path)
        assert elsewhere.workspace.knowledge(False).lexicon.source_count("zorbul") == 0
        assert "quuxle" not in elsewhere.translate(["Un zorbul."], method="draft")[0].target
    assert not project.workspace.record.database.rows("SELECT 1 FROM pairs WHERE target LIKE '%quuxle%'")
    assert project.add(path).added == 2


def test_monolingual_text_is_an_import_too(make_project):
    project = make_project()
    project.add_monolingual(["One.", "Two."], "en"), project.add_monolingual(["Two."], "en")
    assert str(project.memory.remove_import(1)) == "Removed 1 line of text."
    assert project.workspace.record.pairs.monolingual(Side.TARGET) == ["Two."]


def test_the_commands_list_search_and_remove(make_project, cli, write):
    at = "-p", make_project().folder
    assert cli("add", *at, write("a.tsv", [*OLD, "Lat\t"])).out == "Added 3; skipped 1 with one side empty.\n"
    assert cli("pairs", *at, "WAT", "--json").json == [
        {"id": 2, "source": "Aghe", "target": "Water", "origin": "human", "context": ""}
    ]
    assert [cli("remove", *at, *bad).status for bad in ([], [2, 9], ["--import", 5], ["--search", " "])] == [
        2
    ] * 4
    assert cli("remove", *at, 2).out == cli("remove", *at, "--search", "bread").out == "Removed 1 pair.\n"
    assert [(Path(each["name"]).name, each["pairs"]) for each in cli("imports", *at, "--json").json] == [
        ("a.tsv", 1)
    ]
    assert cli("export", *at).out == "fur_Latn\teng_Latn\torigin\tcontext\nMandi\tHi\thuman\t\n"
    cli("remove", *at, "--import", "a.tsv")
    assert cli("pairs", *at).out == cli("imports", *at).out == ""


@pytest.mark.parametrize("suffix", ["tmx", "tsv", "csv", "xlsx", "jsonl"])
def test_an_export_comes_back_unchanged_with_its_origins(make_project, tmp_path, suffix):
    first, second = make_project(), make_project()
    first.workspace.record.pairs.add(
        [
            Pair("=1+1", '- "Sì",\tal & <g1>dîs</g1>', context="@menu"),
            Pair("Une\nrie\x1b[0m", "007\u2028b", Origin.TEACHER),
            Pair("'-v' al è", "TRUE", Origin.SELF),
        ]
    )
    path = tmp_path / f"memory.{suffix}"
    assert first.export(path, reverse=suffix in ("tmx", "jsonl")) == 3
    second.add(path)
    both = [
        [(p.source, p.target, p.origin, p.context) for p in each.memory.pairs()] for each in (first, second)
    ]
    assert both[0] == both[1]
    assert first.add(path).added == 0


def test_the_lexicon_is_exported_as_a_table(project, tmp_path):
    project.export(path := tmp_path / "words.jsonl", lexicon=True)
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    assert next(row["target"] for row in rows if row["source"] == "aghe") == "water"
    with pytest.raises(InputError, match="choose tsv"):
        project.export(tmp_path / "words.tmx", lexicon=True)


def test_everglot_s_own_output_is_never_taken_as_human(project, make_project, unseen, cli, write):
    sources = write("in.txt", [source for source, _ in unseen[:20]])
    output = cli("translate", "-p", project.folder, sources, "--method", "draft", "--json", "--no-learn").out
    (fresh := make_project()).add(write("out.jsonl", output))
    assert {pair.origin for pair in fresh.memory.pairs()} == {Origin.SELF}


def test_a_misaligned_file_is_refused_with_the_place_and_changes_nothing(make_project, sample, write):
    project = make_project()
    sources, english = map(list, zip(*sample, strict=True))
    paths = write("a.txt", sources[:-1]), write("b.txt", english[:150] + english[151:])
    with pytest.raises(InputError, match=r"misaligned from about line 1[45]\d: one side runs 1 line"):
        project.add(*paths)
    assert project.memory.imports() == project.memory.pairs() == []
    assert project.add(*paths, force=True).added > 300


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(), st.integers(60, 140), st.integers(1, 5))
def test_a_slip_is_found_near_its_place_and_only_where_there_is_one(seed, place, lost):
    draw = random.Random(seed)
    lengths = [draw.lognormvariate(4, 0.6) for _ in range(200)]
    first, second = (["x" * round(n * scale * draw.gauss(1, 0.1)) for n in lengths] for scale in (1, 0.3))
    assert find_slip(list(zip(first, second, strict=True))) is None
    slip = find_slip(list(zip(first, second[:place] + second[place + lost :], strict=False)))
    assert slip.shift == -lost and abs(slip.row - place) < 15
    assert find_slip(list(zip(first, draw.sample(second, 200), strict=True)))


def test_a_new_project_notices_swapped_sides_and_wrong_labels(make_project, unseen, write):
    project, turned = make_project(), tsv(pair[::-1] for pair in unseen)
    with pytest.raises(InputError, match="labelled Friulian seems to be English"):
        project.add(write("a.tsv", ["fur\ten", *turned]))
    assert project.add(write("a.tsv", turned)).swapped
    assert remembered(project, unseen[0][0]) == unseen[0][1]


def test_scripts_tell_the_sides_apart(tmp_path, write):
    with Project.create(tmp_path / "project", "hin_Deva", "fur_Latn") as project:
        assert project.add(
            write("a.tsv", ["O voi a cjase cumò, e tu dulà vâstu?\t" + "मैं अब घर जाता हूँ " * 3] * 2)
        ).swapped


def test_a_project_from_before_imports_keeps_its_pairs_as_one(make_project, write):
    project = make_project()
    project.close()
    (path := project.folder / record.RECORD_FILE).unlink()
    with closing(Database(path, record._MIGRATIONS[:1])), closing(sqlite3.connect(path)) as old, old:
        old.executemany(
            "INSERT INTO pairs (source, target, source_key, target_key, origin, original)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            [
                (source, target, segment_key(source), segment_key(target), "human", original)
                for source, target, original in [("Mandi", "Hi", None), ("Lat", "Milk", "source")]
            ],
        )
    with Project(project.folder) as upgraded:
        assert [(each.name, each.pairs) for each in upgraded.memory.imports()] == [("(added earlier)", 1)]
        assert upgraded.add(write("new.tsv", NEW)).superseded == 1
        upgraded.memory.remove_import(1)
        assert [pair.target for pair in upgraded.memory.pairs()] == ["Milk", "Bye", "Water", "Bread"]
