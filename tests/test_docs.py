import re
import shlex
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command

from everglot import Project
from everglot.cli.app import app
from everglot.sdk.settings import RecipeSettings, Settings

DOCS = Path(__file__).parents[1] / "docs"
TBX = """<martif><text><body><termEntry>
<langSet xml:lang="fur"><tig><term>aghe</term></tig></langSet>
<langSet xml:lang="en"><tig><term>water</term></tig></langSet>
</termEntry></body></text></martif>"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def pages_with(language):
    pages = ["../README.md", *sorted(page.name for page in DOCS.glob("*.md"))]
    return [page for page in pages if blocks(page, language)]


@pytest.fixture
def desk(server, pool, unseen, write, tmp_path, monkeypatch):
    """A folder with the files that the manual names. Every project in it gets the mock as its model."""
    monkeypatch.chdir(tmp_path)
    sources, references = zip(*unseen[:4], strict=True)
    mock = {"model": "hosted_vllm/mock", "api_base": server.url}
    monkeypatch.setattr(
        Settings, "read", lambda folder, read=Settings.read: read(folder).model_copy(update=mock)
    )
    for name, content in {
        "memory.tsv": map("\t".join, pool[:60]),
        "terms.csv": ["Friulian,English", "cjase,house"],
        "terms.tbx": TBX,
        "app.pot": f'msgid "{sources[0]}"\nmsgstr ""\n',
        "test.en": references,
        **dict.fromkeys(("news.txt", "posts.txt", "test.fur"), sources),
    }.items():
        write(name, content)
    with Project.create(".", "fur_Latn", "eng_Latn", **mock) as project:
        project.add("memory.tsv")
        project.export("memory.tmx")
        yield {"project": project, "settings": mock, "sources": sources, "references": references}


def with_named_project(code):
    """The pages speak of the project in this folder, or of one that the first page made."""
    if not re.search(r"init friulian|create\(", code):
        with Project.create("friulian", "fur_Latn", "eng_Latn") as project:
            project.add("memory.tsv")


@pytest.mark.parametrize("page", pages_with("python"))
def test_a_pages_python_runs(page, desk, request, tmp_path):
    code = "".join(blocks(page, "python"))
    with_named_project(code)
    if "everglot.flows" in code:
        request.getfixturevalue("prefect_server")
    exec(code, desk)
    if "news.en.txt" in code:
        assert (tmp_path / "news.en.txt").read_text().splitlines() == list(desk["references"])


@pytest.mark.parametrize("page", pages_with("sh"))
def test_a_pages_commands_run(page, desk, cli):
    code = "".join(blocks(page, "sh")).replace("\\\n", "")
    with_named_project(code)
    for line in code.splitlines():
        program, *arguments = (word.strip("[]") for word in shlex.split(line, comments=True))
        if program == "make":
            assert re.search(rf"^{arguments[0]}:", (DOCS.parent / "Makefile").read_text(), re.MULTILINE)
        elif program == "everglot" and {"--cron", "--workers"} & set(arguments):
            # These run until they are stopped, or need a cluster; other tests do that.
            get_command(app).commands[arguments[0]].make_context(arguments[0], arguments[1:])
        elif program == "everglot":
            outcome = cli(*arguments)
            assert outcome.status == 0, f"{line}: {outcome.err}"


@pytest.mark.parametrize("page", pages_with("toml"))
def test_a_pages_settings_are_valid(page):
    for example in map(tomllib.loads, blocks(page, "toml")):
        settings = Settings.of({"source": "fur_Latn", "target": "eng_Latn"} | example)
        assert settings.model_fields_set >= example.keys()


def test_every_setting_is_documented():
    text = "".join(
        (DOCS / page).read_text(encoding="utf-8")
        for page in ("settings.md", "models.md", "prompting.md", "noise.md")
    )
    assert [
        name
        for name in (*Settings.model_fields, *RecipeSettings.model_fields)
        if not re.search(rf"`\[?{name}\]?`", text)
    ] == []


def test_every_link_between_the_pages_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {"", *(re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings)}

    links = [
        (page.parent / file if file else page, anchor)
        for page in (*DOCS.glob("*.md"), *DOCS.parent.glob("*.md"))
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 50
    assert [
        (file, anchor) for file, anchor in links if not file.exists() or anchor not in anchors(file)
    ] == []
