import subprocess
import sys

import pytest

from everglot.stores.pair_table import Mark


def test_a_project_is_made_filled_and_used(cli, server, pool, unseen, write, tmp_path):
    folder = tmp_path / "new"
    made = cli(
        "init",
        folder,
        "--source",
        "Friulian",
        "--target",
        "en",
        "--model",
        "hosted_vllm/mock",
        "--api-base",
        server.url,
    )
    assert "fur_Latn to eng_Latn" in made.out
    files = [write(name, column) for name, column in zip("ab", zip(*pool, strict=True), strict=True)]
    assert cli("add", "-p", folder, *files).out == f"Added {len(pool)}.\n"
    assert cli("add", "-p", folder, *files).out == f"Added 0; skipped {len(pool)} already known.\n"

    text = f"{unseen[0][0]}\n\n{unseen[1][0]}\n"
    assert (
        cli("translate", "-p", folder, "-", "--no-learn", stdin=text).out
        == f"{unseen[0][1]}\n\n{unseen[1][1]}\n"
    )
    assert cli("status", "-p", folder, "--json").json[0]["pairs"] == {
        "human": len(pool),
        "teacher": 0,
        "self": 0,
    }
    (line,) = cli("translate", "-p", folder, "-", "--reverse", "--json", stdin=unseen[2][1]).json
    assert (line["source"], line["target"], line["accepted"], line["reasons"]) == (*unseen[2][::-1], True, [])
    (status,) = cli("status", "-p", folder, "--json").json
    assert (status["pairs"]["self"], status["bad_cases"], status["recipe"]["version"]) == (1, 0, 1)
    assert "Friulian text into English" in status["recipe"]["instruction"]


def test_failed_segments_keep_their_lines_and_set_status_1(cli, project, server, unseen, write, tmp_path):
    answers = {unseen[0][0]: (500, {}, {}), unseen[1][0]: ("The start of a", "length")}
    server.answer = lambda chat: answers.get(chat.source) or server.faithful(chat)
    source_file = write("in.txt", [source for source, _ in unseen[:3]])
    outcome = cli(
        "translate", "-p", project.folder, source_file, "-o", tmp_path / "out.txt", "--method", "icl"
    )
    assert (outcome.status, outcome.out) == (1, "")
    assert "Line 2 failed" in outcome.err
    assert (tmp_path / "out.txt").read_text() == f"\n\n{unseen[2][1]}\n"


@pytest.mark.parametrize(("method", "reason"), [("dail", "too-long"), ("best", "loop")])
def test_judge_names_its_reasons(cli, project, unseen, write, method, reason):
    source, target = unseen[0]
    files = write("a", [source] * 2), write("b", [target, f"{target} " * 5])
    good, bad = cli("judge", "-p", project.folder, *files, "--method", method, "--json").json
    assert (good["accepted"], bad["accepted"]) == (True, False)
    assert reason in bad["reasons"]
    assert good["score"] > bad["score"]


def test_evaluate_prints_a_table_or_json(cli, project, unseen, write):
    files = [write(name, column) for name, column in zip("ab", zip(*unseen[:5], strict=True), strict=True)]
    arguments = "evaluate", "-p", project.folder, *files, "--methods", "draft,zero-shot"
    assert "| zero-shot | frozen | 100.0" in cli(*arguments).out
    assert [row["calls"] for row in cli(*arguments, "--json").json[0]["results"]] == [0, 5]


def test_the_loop_command_rewrites_and_history_shows_it(
    cli, make_project, server, pool, write, tmp_path, prefect_server
):
    folder = make_project(pool, bad_cases_to_improve=1, held_out_pairs=2).folder
    server.answer = lambda chat: (
        "Far, far too long for that." if chat.source == "Mandi." else server.faithful(chat)
    )
    outcome = cli(
        "loop", "-p", folder, write("in.txt", ["Mandi."]), "-o", tmp_path / "out.txt", "--method", "dail"
    )
    assert "Adopted a new instruction" in outcome.out
    assert "Translate with care" in cli("history", "-p", folder, "--method", "dail").out
    assert "no new bad cases" in cli("improve", "-p", folder, "--method", "dail").out


BAD_INPUT = [
    ("add two three", "", "has 2 lines but three has 3"),
    ("add empty", "", "empty is empty"),
    ("add missing.tsv", "", "Cannot read missing.tsv"),
    ("add two two --origin self", "", "Unknown origin 'self'"),
    ("translate empty", "", "empty is empty"),
    ("translate two --method magic", "", "Unknown method 'magic'"),
    ("translate two -o nowhere/out", "", "Cannot write"),
    ("translate two --drafts three", "", "has 2 lines but three has 3"),
    ("loop empty -o out", "", "empty is empty"),
    ("loop two -o nowhere/out", "", "Cannot write"),
    ("evaluate two three", "", "has 2 lines but three has 3"),
    ("bootstrap two --language deu_Latn", "", "not 'deu_Latn'"),
    ("bootstrap two --language fur --teacher nonsense", "", "Unknown model 'nonsense'"),
    ("bootstrap two --language fur --teacher anthropic/claude-sonnet-4-5", "", "needs ANTHROPIC_API_KEY"),
    ("translate two", "sead = 1", "Unknown setting `sead`; did you mean `seed`?"),
    ("translate two", "concurrency = 0", "Bad setting `concurrency`"),
    ("translate two", 'api_key = "sk-secret"', "keys go in the environment"),
    ("translate two", "seed = = 1", "not valid TOML"),
    ("translate two", 'scorer = "local//no/such/model"', "Cannot load the model"),
]


@pytest.mark.parametrize(("command", "setting", "cause"), BAD_INPUT)
def test_bad_input_gets_one_sentence_status_2_and_no_change(
    cli, project, server, write, monkeypatch, tmp_path, command, setting, cause
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
    write("two", "a\nb\n"), write("three", "a\nb\nc\n"), write("empty", "")
    before = project.status(), project.workspace.record.pairs.changes(Mark())
    with (project.folder / "everglot.toml").open("a") as settings:
        settings.write(setting)
    outcome = cli(*command.split(), "-p", project.folder)
    assert (outcome.status, outcome.out, outcome.err.count("\n"), server.chats) == (2, "", 1, [])
    assert cause in outcome.err
    assert "sk-secret" not in outcome.err
    assert (project.status(), project.workspace.record.pairs.changes(Mark())) == before


@pytest.mark.parametrize(
    "options",
    [
        "--source xx_Latn --target en",
        "--source en --target English",
        "--source fur --target en --model nonsense",
        "--source fur --target en --api-base http://me:sk-secret@127.0.0.1/v1",
    ],
)
def test_a_refused_init_leaves_no_folder(cli, tmp_path, options):
    outcome = cli("init", tmp_path / "new", *options.split())
    assert (outcome.status, outcome.err.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert "sk-secret" not in outcome.err


@pytest.mark.parametrize(
    ("command", "spared"),
    [
        ("status", "numpy torch litellm chromadb dspy prefect"),
        ("translate - --method icl", "torch chromadb prefect"),
    ],
)
def test_a_command_loads_only_the_libraries_it_needs(project, command, spared):
    script = "import atexit, sys, everglot.cli; atexit.register(lambda: print(*sys.modules))\n"
    script += "everglot.cli.main()"
    arguments = [sys.executable, "-c", script, *command.split(), "-p", project.folder]
    loaded = subprocess.run(
        arguments, input="Mandi.", capture_output=True, text=True, check=True
    ).stdout.split()
    assert "everglot.cli" in loaded
    assert set(spared.split()).isdisjoint(loaded)


def test_after_a_command_the_record_is_one_whole_file(make_project, pool, write):
    project = make_project(pool[:5])
    project.close()
    command = [
        sys.executable,
        "-c",
        "from everglot.cli import main; main()",
        "translate",
        "--method",
        "draft",
    ]
    subprocess.run([*command, "-p", project.folder, write("in.txt", ["Mandi."])], check=True)
    assert [path.name for path in project.folder.glob("record*")] == ["record.sqlite"]
