"""The noise and DAIL studies, on mock models whose behaviour is known."""

import math

import pytest
from rapidfuzz import process

from everglot import InputError, Project, study


def rows(findings, title):
    return next(table.rows for table in findings.tables if title in table.title)


def row(findings, title, **cells):
    (found,) = [each for each in rows(findings, title) if cells.items() <= each.items()]
    return found


def part_of(text, share):
    return " ".join(text.split()[: math.ceil(share * len(text.split()))])


def test_the_noise_study_finds_a_gain_on_noisy_input_alone_and_resumes(make_project, server, pool, unseen):
    def answer(chat):
        reference = server.references[process.extractOne(chat.source, list(server.references))[0]]
        is_warned = any(source not in server.references for source, _ in chat.demonstrations)
        return reference if chat.source in server.references or is_warned else part_of(reference, 0.5)

    server.answer = answer
    project = make_project(pool[:40])
    before, tests = project.status(), list(zip(*unseen[:8], strict=True))
    options = {"parts": "synthetic", "shots": 2, "kinds": "character", "ratios": "0.1,0.3"}
    found = study(project, "noise", *tests, **options)
    assert row(found, "together", Input="clean", Sampling="mixed")["Gain"].value == 0
    assert row(found, "together", Input="character", Sampling="specific")["Gain"].low > 20
    assert [each["Ratio"] for each in rows(found, "demonstrations' noise")] == [0.1, 0.3]
    assert all(target in server.references for chat in server.chats for _, target in chat.demonstrations)

    calls = len(server.chats)
    assert study(project, "noise", *tests, **options).to_json() == found.to_json()
    assert len(server.chats) == calls
    assert project.status() == before


def test_natural_noise_is_matched_by_its_corrected_labels(make_project, server, pool, unseen, write):
    slang = [source for source, _ in [*pool[:3], *unseen[:5]]]
    labels = write("labels.tsv", [f"{source}\tslang" for source in slang])

    def answer(chat):
        if "You label the noise" in chat.system:
            return "grammar"
        is_matched = chat.demonstrations and all(source in slang for source, _ in chat.demonstrations)
        return part_of(server.references[chat.source], 1 if is_matched else 0.5)

    server.answer = answer
    project = make_project(pool[:40])
    before, tests = project.status(), zip(*unseen[:6], strict=True)
    found = study(project, "noise", *tests, parts="natural", shots=2, labels=labels)
    assert row(found, "Natural noise in", Noise="slang")["From the file"] == 8
    assert row(found, "Natural noise in", Noise="grammar")["Model-labelled"] == 38
    specific = row(found, "each sampling", Noise="slang", Sampling="specific")
    assert (specific["chrF++"].value, specific["Sentences"]) == (100, 5)
    assert specific["Over MIXED"].low > 0
    assert {each["Noise"] for each in rows(found, "each sampling")} == {"all", "slang"}
    assert project.status() == before


def test_the_dail_study(make_project, server, pool, unseen, tmp_path):
    def answer(chat):
        if chat.is_rewrite:
            return "Translate Friulian into English in full."
        knows = chat.demonstrations or chat.system.endswith(("English in full.", "par furlan."))
        return part_of(server.references.get(chat.source, "Tradûs par furlan."), 1 if knows else 0.2)

    server.answer = answer
    project = make_project(pool[:60], bad_cases_to_improve=1000)
    settings = {"model": project.settings.model, "api_base": server.url}
    with Project.create(tmp_path / "other", "eng_Latn", "lij_Latn", **settings) as other:
        other.add_pairs(pool[60:80], reverse=True)
    before = project.status()
    found = study(project, "dail", *zip(*unseen[:6], strict=True), sizes="5,1000", others=str(other.folder))
    into, out_of = {"Direction": "fur_Latn to eng_Latn"}, {"Direction": "eng_Latn to fur_Latn"}

    assert len(rows(found, "five methods")) == 12
    assert row(found, "five methods", Method="dail, online", **out_of)["Gain"].low > 50
    assert row(found, "best other", **into)["Gain"].value == 0
    assert row(found, "KL", Method="icl", **into)["KL"].value == pytest.approx(0)
    assert row(found, "KL", Method="zero-shot", **into)["KL"].low > 1
    assert row(found, "alone", Part="rewritten instruction", **into)["chrF++"].value == 100
    assert [each["Pairs"] for each in rows(found, "first pool")] == [0, 5, 60]
    carried = {each["Direction"]: each["Gain"].value > 0 for each in rows(found, "rewritten instruction")}
    assert carried == {into["Direction"]: True, out_of["Direction"]: False, "lij_Latn to eng_Latn": True}
    assert any(chat.system == "Translate Ligurian into English in full." for chat in server.chats)
    assert row(found, "instruction's language", **{"Instruction in": "Friulian"})["Gain"].low > 50
    ratios = [len(target) / len(source) for source, target in pool[:60]]
    assert row(found, "fitted", **{"Ratio of": "length"}, **into)["Centre"] == pytest.approx(sum(ratios) / 60)
    assert sum(each["Share, %"] for each in rows(found, "ratio of perplexity")) == pytest.approx(200, abs=5)
    assert project.status() == before


def test_a_copied_instruction_is_not_taken_for_a_translated_one(make_project, pool):
    found = study(make_project(pool[:20]), "dail", sentences=2, parts="prompt-language")
    assert not found.tables
    assert "give an `instruction` in Friulian" in found.notes[0]


@pytest.mark.parametrize(
    ("name", "options"), [("noise", {"labels": "none.tsv"}), ("dail", {"others": "none"})]
)
def test_a_missing_file_costs_no_call(project, server, name, options):
    with pytest.raises(InputError, match="none"):
        study(project, name, sentences=4, **options)
    assert not server.chats
