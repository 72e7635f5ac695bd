"""Studies, against a mock model whose skill depends on its prompt in ways that a study should find."""

import json
import re
import sys

import pytest

from everglot import InputError, ModelError, Project, evaluate, study
from everglot.core.significance import Estimate
from everglot.core.words import words
from everglot.studies.catalogue import STUDIES
from everglot.studies.tables import Table


def rows(findings, table=0):
    return findings.tables[table].rows


def halved(text):
    return text[: len(text) // 2].strip()


@pytest.fixture
def learner(server):
    """Right once it has seen a true pair, and half right before."""

    def answer(chat):
        shown = [server.references.get(source) == target for source, target in chat.demonstrations]
        return server.faithful(chat) if any(shown) else halved(server.faithful(chat))

    server.answer = answer
    return server


@pytest.fixture
def tests(unseen):
    return list(zip(*unseen[:6], strict=True))


@pytest.fixture
def small(make_project, pool):
    return make_project(pool[:40])


def test_a_study_finds_a_gain_saves_its_evidence_and_leaves_the_project(small, learner, cli, tmp_path):
    before = small.status()
    outcome = cli(
        "study",
        "shots",
        "-p",
        small.folder,
        "--sentences",
        8,
        "--seed",
        3,
        "--json",
        "--set",
        "shots=1,3",
        "--set",
        "draws=2",
        "-o",
        tmp_path / "out",
    )
    (result,) = outcome.json
    none, one, three = result["tables"][0]["rows"]
    assert (none["Shots"], one["Shots"], three["Draws"], three["Sentences"]) == (0, 1, 2, 8)
    assert none["chrF++"]["high"] < 70
    assert one["chrF++"] == {"value": 100, "low": 100, "high": 100}
    assert one["Gain"]["low"] > 30
    saved = json.loads((tmp_path / "out" / "study.json").read_text())
    assert (saved["seed"], saved["options"]["draws"], saved["settings"]["model"]) == (
        3,
        2,
        "hosted_vllm/mock",
    )
    assert saved["hashes"].keys() == {"sources", "references", "pool"}
    assert "nw:2" in saved["signatures"]["chrF++"]
    lines = list(map(json.loads, (tmp_path / "out" / "outputs.jsonl").read_text().splitlines()))
    assert len(lines) == len(learner.chats) == 8 * len(saved["trials"]) == 40
    assert lines[-1]["output"] == lines[-1]["reference"]
    assert small.status() == before


def test_a_test_sentence_or_its_near_copy_is_never_an_example(make_project, pool, server, tests):
    leaks = [(source + "!", target) for source, target in zip(*tests, strict=True)]
    project = make_project(pool[:10] + leaks)
    assert study(project, "shots", *tests, shots=10, draws=1).record["withheld_pairs"] == 6
    assert {pair for chat in server.chats for pair in chat.demonstrations} == set(pool[:10])
    server.chats.clear()
    findings = study(project, "shots", sentences=4, shots=12, draws=1)
    shown = {source for chat in server.chats for source, _ in chat.demonstrations}
    assert len(shown) == 12
    assert shown.isdisjoint(findings.trials[0].sources)


@pytest.mark.parametrize("online", [False, True])
def test_evaluation_hides_monolingual_text_that_holds_a_reference(make_project, pool, server, tests, online):
    project = make_project(recipe={"monolingual": "back", "shots": 9, "repair": False})
    project.add_monolingual([*tests[1], pool[0][1]], "eng")
    evaluate(project, *tests, methods=["best"], online=online)
    assert {pair for chat in server.chats for pair in chat.demonstrations} == {pool[0]}


def test_a_study_resumes_and_forgets_what_a_change_outdates(small, server, tests, pool):
    def run(project=small):
        server.chats.clear()
        study(project, "shots", *tests, shots=1, draws=2)
        return len(server.chats)

    server.answer = lambda chat: (401, {}, {}) if len(server.chats) > 6 else server.faithful(chat)
    with pytest.raises(ModelError):
        run()
    server.answer = server.faithful
    assert [run(), run()] == [12, 0]
    small.add_pairs(pool[50:51])
    assert run() == 18
    settings = small.folder / "everglot.toml"
    for old, new in (("hosted_vllm/mock", "hosted_vllm/other"), ("retries", "max_tokens = 99\nretries")):
        settings.write_text(settings.read_text().replace(old, new))
        with Project(small.folder) as changed:
            assert run(changed) == 18


def test_requests_without_a_reply_are_counted_and_asked_again(small, server, tests, cli, write):
    files = write("test.fur", tests[0]), write("test.en", tests[1])
    arguments = "study", "shots", *files, "-p", small.folder, "--set", "shots=0"
    server.answer = lambda chat: (400, {}, {}) if chat.source == tests[0][0] else server.faithful(chat)
    failed = cli(*arguments)
    assert (failed.status, "got no reply" in failed.out) == (1, True)
    server.answer, server.chats = server.faithful, []
    assert (cli(*arguments).status, len(server.chats)) == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["shot"], "Unknown study"),
        (["shots", "--set", "shot=1"], "Unknown option `shot`"),
        (["shots", "--set", "shots=1,x"], "Bad option `shots`"),
        (["shots", "--set", "name=1"], "KEY=VALUE"),
        (["shots", "--set", "shots=1,500"], "needs 500 pairs"),
        (["shots", "--sentences", "0"], "Bad option `sentences`"),
        (["shots", "one.txt"], "both"),
        (["shots", "-o", __file__], "Cannot save"),
        (["pivot"], "two other languages"),
        (["transfer", "--set", "donors=nowhere"], "not an Everglot project"),
        (["features", "--set", "mined=nowhere.tsv", "--set", "draws=2"], "nowhere.tsv"),
    ],
)
def test_bad_input_is_refused_before_anything_is_paid_for(small, server, cli, arguments, cause):
    outcome = cli("study", *arguments, "-p", small.folder)
    assert (outcome.status, cause in outcome.err, server.chats) == (2, True, [])
    assert not (small.folder / "studies").exists()


def test_without_a_name_the_studies_are_listed(cli):
    assert [line.split()[0] for line in cli("study").out.splitlines()] == list(STUDIES)


def test_templates_finds_the_one_that_works(small, server, tests):
    def answer(chat):
        found = re.fullmatch("Friaulisch: (.*) Übersetze auf Englisch:", chat.last)
        return server.references[found[1]] if found else "No."

    server.answer = answer
    findings = study(small, "templates", *tests, templates="A,E", prompt_languages="en,de", beam_sizes=1)
    assert [
        (row["Language"], row["Line break"], row["Template"])
        for row in rows(findings)
        if row["chrF++"].value > 50
    ] == [("de", False, "E")]
    assert [(row["Completion"], row["chrF++"].value) for row in rows(findings, 1)] == [
        (False, 100),
        (True, 100),
    ]


def test_features_finds_the_one_that_matters(small, server, tests):
    def answer(chat):
        whole, shown = server.faithful(chat), " ".join(source for source, _ in chat.demonstrations)
        return whole[: 1 + len(whole) * len(shown.split()) // 25]

    server.answer = answer
    findings = study(small, "features", *tests, draws=8)
    found = {(row["Pool"], row["Feature"]): row["ρ, chrF++"] for row in rows(findings)}
    assert found["clean and noisy", "source-length"].low > 0.6
    assert found["clean and noisy", "lm-score"].low < 0.3
    assert ("clean", "judge-score") in found
    assert ("clean", "mt-score") not in found
    assert "simulated" in repr(findings)


def test_selection_shows_the_top_ranked_last_and_sifts_a_noisy_pool(project, learner, tests):
    findings = study(
        project, "selection", *tests, selections="target-length,case-sem-target", shots=2, draws=2
    )
    shown = {
        (trial.setting["Pool"], trial.setting["Selection"], trial.setting.get("Draw")): trial.demonstrations
        for trial in findings.trials
    }
    lengths = [
        len(words(pair.target)) for draw in (1, 0) for pair in shown["clean", "target-length", draw][0]
    ]
    assert lengths == sorted(lengths)
    assert [row["Selection"] for row in rows(findings)] == [
        "random",
        "target-length",
        "case-sem-target",
        "random",
        "combined",
        None,
    ]
    assert all(pair.source != pair.target for draw in (0, 1) for pair in shown["noisy", "combined", draw][0])


def test_monolingual_tells_true_pairs_from_made_ones(small, learner, tests):
    findings = study(small, "monolingual", *tests, shots=2, draws=1)
    assert [row["Text"] for row in rows(findings) if row["chrF++"].value == 100] == ["real pairs"]
    shown = {trial.setting["Text"]: trial.demonstrations[0] for trial in findings.trials}
    real = shown["real pairs"][0]
    assert (shown["forward"][0].source, shown["forward"][0].target) == (real.source, halved(real.target))
    assert (shown["back"][0].source, shown["back"][0].target) == (halved(real.source), real.target)
    assert shown["random-pairs"][0].target not in [pair.target for pair in shown["real pairs"]]


def test_transfer_labels_a_donors_pairs_by_their_languages_and_uses_this_model(
    small, server, tests, pool, tmp_path
):
    with Project.create(tmp_path / "donor", "eng", "ita", model="local/no/such-model") as donor:
        donor.add_pairs([(target, source) for source, target in [*pool[100:116], *zip(*tests, strict=True)]])
    findings = study(small, "transfer", *tests, donors=[donor.folder], draws=4)
    assert [row["Languages"] for row in rows(findings)][2:] == ["eng_Latn>fur_Latn", "ita_Latn>eng_Latn"]
    here = [chat for chat in server.chats if chat.last.startswith("Friulian") and chat.demonstrations]
    assert {chat.body["messages"][1]["content"].partition(":")[0] for chat in here} == {
        "Friulian",
        "English",
        "Italian",
    }
    assert not any(set(pair) & set(tests[0]) for chat in here for pair in chat.demonstrations)


def test_pivot_finds_a_model_that_only_knows_english(tmp_path, server, pool):
    def answer(chat):
        if chat.last.endswith("English:"):
            return server.faithful(chat)
        return chat.source.upper() if chat.last.startswith("English") else "No."

    server.answer = answer
    with Project.create(tmp_path, "fur", "ita", model="hosted_vllm/mock", api_base=server.url) as project:
        project.add_pairs([(source, target.upper()) for source, target in pool[:16]])
        found = rows(study(project, "pivot", draws=1))
    assert [row["chrF++"].value == 100 for row in found] == [False, True, False, True]


def test_documents_are_cut_translated_and_scored_whole(small, server, tests, write):
    server.answer = lambda chat: server.references.get(chat.source, "Too much.")
    ids = write("ids.txt", list("aaaabb"))
    one, four = rows(study(small, "documents", *tests, ids=ids, selections="none"))
    assert (one["Documents"], one["d-BLEU"].value, four["d-BLEU"].value) == (
        2,
        pytest.approx(100),
        pytest.approx(0, abs=1),
    )
    assert {chat.source for chat in server.chats} == {
        *tests[0],
        " ".join(tests[0][:4]),
        " ".join(tests[0][4:]),
    }


def test_results_are_frames_plots_and_safe_html(small, learner, tests, tmp_path):
    findings = study(small, "shots", *tests, shots=1, draws=1)
    assert findings.to_frame()["chrF++ low"][1] == 100
    assert findings.plot().axes[0].lines[0].get_xydata()[1].tolist() == [1, 100]
    comparison = evaluate(small, *tests, methods=["zero-shot", "icl"])
    assert comparison.to_frame().set_index("Method")["chrF++"]["icl"] == 100
    assert [label.get_text() for label in comparison.plot().axes[0].get_yticklabels()] == [
        "zero-shot, frozen",
        "icl, frozen",
    ]
    assert "<td>icl" in comparison._repr_html_()
    hostile = Table("<b>", [{"<i>": r"<script>$\bad{$" + mark, "chrF++": Estimate(1, 0, 2)} for mark in "ab"])
    assert not re.search("<(b|i|script)>", hostile._repr_html_())
    hostile.plot().savefig(tmp_path / "plot.png")


def test_comet_is_reached_through_its_command(small, server, tests, write, monkeypatch):
    """Against a mock of comet-score that follows its source. The real models have never been run."""
    with pytest.raises(InputError, match="unbabel-comet"):
        monkeypatch.setenv("PATH", str(small.folder))
        study(small, "shots", *tests, comet=True)
    script = write("comet-score", [f"#!{sys.executable}", COMET_MOCK])
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(script.parent))
    server.answer = lambda chat: server.faithful(chat) if chat.source in tests[0][:3] else "No.\nNever."
    assert evaluate(small, *tests, methods=["zero-shot"], comet=True).to_json()["results"][0]["comet"] == 50
    findings = study(small, "selection", *tests, selections="mt-score", shots=1, draws=1, comet=True)
    assert rows(findings)[1]["COMET"].value == 50
    assert "wmt22-comet-da" in findings.record["signatures"]["COMET"]


COMET_MOCK = """
import json, sys
given = dict(zip(sys.argv, sys.argv[1:]))
outputs, references = open(given["--translations"]), open(given.get("--references", given["--sources"]))
rows = [{"COMET": float(output == reference)} for output, reference in zip(outputs, references, strict=True)]
json.dump({given["--translations"]: rows}, open(given["--to_json"], "w"))
"""
