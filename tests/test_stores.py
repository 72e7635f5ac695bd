import shutil
import sqlite3
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot import InputError, Origin, Pair, Project
from everglot.core.pairs import Side
from everglot.stores.lexical import LexicalIndex
from everglot.stores.pair_table import Mark
from everglot.stores.record import Record


def live(project):
    return [
        (pair.source, pair.target, pair.origin)
        for pair in project.workspace.pools.current(False).pairs.values()
    ]


def nearest(project, text):
    return project.workspace.pools.current(False).similar([text], 1, with_self=True)[0][0].source


def test_adding_the_same_data_again_changes_nothing(project, pool):
    before = project.workspace.record.pairs.changes(Mark())
    respelled = [(f" {source} ".replace("ì", "i\u0300").replace("'", "’"), target) for source, target in pool]
    assert project.add_pairs(respelled).added == 0
    assert project.workspace.record.pairs.changes(Mark()) == before


def test_a_higher_origin_supersedes_a_lower_one_and_stays(make_project):
    project = make_project([("Mandi", "Hi")], origin="teacher")
    project.add_pairs([("Mandi", "Bye")])
    assert project.add_pairs([("Mandi", "Hi"), ("Mandi", "Hello")], origin="teacher").added == 0
    assert live(project) == [("Mandi", "Bye", "human")]


def test_a_machine_pair_is_superseded_through_its_original_side_only(make_project):
    project = make_project()
    project.workspace.record.pairs.add(
        [
            Pair("Mandi", "Hello", Origin.TEACHER, Side.TARGET),
            Pair("Ciao", "Bye", Origin.TEACHER, Side.TARGET),
        ]
    )
    project.add_pairs([("Mandi", "Bye")])
    assert live(project) == [("Mandi", "Hello", "teacher"), ("Mandi", "Bye", "human")]


def test_a_correction_replaces_older_versions_and_can_be_undone_by_another(make_project):
    project = make_project([("Mandi", "Hi")])
    project.correct("Mandi", "Bye")
    assert project.add_pairs([("Mandi", "Hi")]).added == 0
    assert live(project) == [("Mandi", "Bye", "human")]
    project.correct("Mandi", "Hi")
    assert live(project) == [("Mandi", "Hi", "human")]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.lists(
        st.builds(Pair, st.sampled_from("abc"), st.sampled_from("xyz"), st.sampled_from(Origin)), max_size=12
    )
)
def test_no_human_pair_is_ever_lost_and_a_second_import_is_idle(tmp_path_factory, pairs):
    table = Record(tmp_path_factory.mktemp("record")).pairs
    table.add(pairs)
    kept = table.changes(Mark()).added
    humans = {(pair.source, pair.target) for pair in pairs if pair.origin is Origin.HUMAN}
    assert sorted(humans) == sorted(
        (pair.source, pair.target) for pair in kept if pair.origin is Origin.HUMAN
    )
    assert table.add(pairs) == 0


def test_an_import_that_fails_half_way_stores_nothing(tmp_path):
    def pairs():
        yield Pair("a", "b")
        raise OSError

    table = Record(tmp_path).pairs
    with pytest.raises(OSError):
        table.add(pairs())
    assert sum(table.counts().values()) == 0


def test_a_record_from_a_later_release_is_refused(project):
    sqlite3.connect(project.folder / "record.sqlite").execute("PRAGMA user_version = 999").connection.close()
    with pytest.raises(InputError, match="newer Everglot"):
        Project(project.folder)


def test_edited_languages_cannot_relabel_the_pairs(project):
    path = project.folder / "everglot.toml"
    path.write_text(path.read_text().replace("fur_Latn", "ita_Latn"))
    with pytest.raises(InputError, match="holds fur_Latn to eng_Latn"):
        Project(project.folder)


def test_a_file_with_the_target_language_first_is_turned(make_project, project, unseen, write):
    rows = [f"{english}\t{friulian}" for friulian, english in unseen]
    by_words = project.add(write("new.tsv", rows))
    fresh = make_project()
    by_name = fresh.add(write("eng_Latn-fur_Latn.tsv", rows))
    assert by_words.swapped and by_name.swapped
    assert live(project)[-1] == live(fresh)[-1] == (*unseen[-1], "human")


def test_retrieval_sees_what_another_process_indexed(project, unseen):
    source, target = unseen[0]
    assert nearest(project, source) != source
    script = (
        "import sys, everglot; p = everglot.Project(sys.argv[1]); p.add_pairs([sys.argv[2:]]);"
        "p.workspace.pools.current(False).similar(['x'], 1, True)"
    )
    subprocess.run([sys.executable, "-c", script, project.folder, source, target], check=True)
    assert nearest(project, source) == source


def test_a_superseded_pair_is_no_longer_retrieved(project, pool):
    source = pool[0][0]
    assert nearest(project, source) == source
    project.correct(source, "A better translation.")
    found = project.workspace.pools.current(False).similar([source], 3, with_self=True)[0]
    assert [pair.target for pair in found if pair.source == source] == ["A better translation."]


def test_derived_data_is_rebuilt_after_it_is_deleted(project, pool):
    expected = nearest(project, pool[0][0]), project.lookup("aghe")
    project.close()
    shutil.rmtree(project.folder / "derived")
    with Project(project.folder) as reopened:
        assert (nearest(reopened, pool[0][0]), reopened.lookup("aghe")) == expected
        reopened.reindex()
        assert (nearest(reopened, pool[0][0]), reopened.lookup("aghe")) == expected


def test_derived_data_of_another_history_is_not_trusted(make_project, pool):
    first, second = make_project(pool[:100]), make_project(pool[100:200])
    nearest(first, "x"), first.lookup("aghe"), first.close()
    shutil.copytree(first.folder / "derived", second.folder / "derived")
    assert nearest(second, pool[150][0]) == pool[150][0]
    assert second.lookup("aghe") == make_project(pool[100:200]).lookup("aghe")


@pytest.mark.parametrize(
    ("texts", "query"),
    [
        (["il cjan al cor", "lis bibliotechis a son sieradis"], "la biblioteche"),
        (["मैं घर जाता हूँ", "किताबें मेज़ पर हैं"], "किताब"),
        (["学生很大", "我在大学读书"], "大学"),
    ],
)
def test_lexical_search_matches_parts_of_words_in_any_script(texts, query):
    assert LexicalIndex.of(dict(enumerate(texts))).search(query, 1) == [1]
