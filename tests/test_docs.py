import re
import tomllib
from pathlib import Path

from everglot.sdk.settings import RecipeSettings, Settings

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_sdk_page_runs(server, pool, unseen, write, tmp_path, monkeypatch, capsys, prefect_server):
    monkeypatch.chdir(tmp_path)
    sources, references = zip(*unseen[:4], strict=True)
    write("memory.tsv", map("\t".join, pool[:60]))
    write("news.txt", sources)
    names = {
        "settings": {"model": "hosted_vllm/mock", "api_base": server.url},
        "sources": sources,
        "references": references,
    }
    for code in blocks("sdk.md", "python"):
        exec(code, names)
    assert "| best" in capsys.readouterr().out
    assert (tmp_path / "news.en.txt").read_text().splitlines() == list(references)


def test_the_settings_page_is_valid_and_complete():
    (example,) = blocks("settings.md", "toml")
    assert Settings.of(tomllib.loads(example)).recipe.shots == 20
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
