"""Files through the whole pipeline, with the mock server."""

import pytest

from everglot import BudgetError, InputError


@pytest.fixture
def project(make_project, pool):
    return make_project(pool, recipe={"retrieval": "lexical"})


def catalogue(*sources):
    return "".join(f'msgid "{source}"\nmsgstr ""\n\n' for source in sources)


def test_failures_are_summed_up_without_the_text(project, server, unseen, write, tmp_path):
    (good, translation), (lost, _) = unseen[:2]
    answers = {lost: (400, {"error": {"message": f"Bad: {lost}"}}, {}), "Mandi %s": "Hello"}
    server.answer = lambda chat: answers.get(chat.source) or server.faithful(chat)
    original = write("a.po", catalogue(good, lost, "Mandi %s"))
    summary = project.translate_file(original, tmp_path / "out.po", method="icl")
    assert (summary.segments, summary.failed, summary.unanswered) == (3, 2, 1)
    assert [place for place, _ in summary.failures] == ["Line 4", "Line 7"]
    assert not any(text in f"{summary} {summary!r}" for text in (lost, "Mandi"))
    assert (
        (tmp_path / "out.po").read_text().endswith(f'msgstr "{translation}"\n\n{catalogue(lost, "Mandi %s")}')
    )


def test_a_file_that_was_cut_short_is_resumed(project, server, unseen, write, tmp_path):
    original, output = write("a.md", "\n\n".join(source for source, _ in unseen[:5])), tmp_path / "out.md"
    with pytest.raises(BudgetError), project.budget(calls=3):
        project.translate_file(original, output, method="icl")
    assert not output.exists()
    project.translate_file(original, output, method="icl")
    assert (output.read_text(), len(server.chats)) == ("\n\n".join(target for _, target in unseen[:5]), 5)


@pytest.mark.parametrize("output", ["nowhere/out.po", "out.mo", "out.xlsx"])
def test_a_bad_output_is_refused_before_any_call(project, server, write, tmp_path, output):
    with pytest.raises(InputError):
        project.translate_file(write("a.po", catalogue("Mandi")), tmp_path / output)
    assert server.chats == []


def test_sentences_that_people_translated_are_reused_inside_a_paragraph(project, server, pool, unseen, write):
    sources, targets = zip(pool[0], unseen[0], pool[1], strict=True)
    page = write("a.md", " ".join(sources))
    project.translate_file(page, page)
    assert page.read_text() == " ".join(targets)
    assert {chat.source for chat in server.chats} == {unseen[0][0]}


def test_filled_cells_are_not_learned_as_a_persons(project, unseen, write):
    table = write("a.csv", f'fur,en\n"{unseen[0][0]}",\nUne peraule gnove,A new word\n')
    before = project.status().pairs["human"]
    project.translate_file(table, table, method="icl")
    assert unseen[0][1] in table.read_text()
    project.add(table)
    assert project.status().pairs["human"] == before + 1


def test_the_command_writes_the_file_and_json_side_by_side(cli, project, unseen, write, tmp_path):
    source, target = unseen[0]
    arguments = "translate", "-p", project.folder, write("a.po", catalogue(source)), "--method", "icl"
    (result,) = cli(*arguments, "--json", "-o", tmp_path / "out.po").json
    assert (result["place"], result["source"], result["target"]) == ("Line 1", source, target)
    assert cli(*arguments).out == (tmp_path / "out.po").read_text()
    assert cli(*arguments, "--json").json == [result]


def test_a_dry_run_calls_and_writes_nothing(cli, project, server, unseen, write, tmp_path):
    original, before = write("a.po", catalogue(unseen[0][0], unseen[1][0])), project.status()
    options = "-o", tmp_path / "out.po", "--method", "icl", "--dry-run", "--json"
    (estimate,) = cli("translate", "-p", project.folder, original, *options).json
    assert estimate["calls"] == 2
    assert (server.chats, (tmp_path / "out.po").exists(), project.status()) == ([], False, before)
