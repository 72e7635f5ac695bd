"""The notebooks run in a real kernel, at a small size, against the mock server."""

import re
from itertools import chain
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))


def test_every_notebook_uses_only_the_sdk_and_shows_tables_and_plots(server, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    settings = {"model": "hosted_vllm/mock", "api_base": server.url, "held_out_pairs": 6}
    notebooks = [nbformat.read(path, as_version=4).cells for path in NOTEBOOKS]
    for cell in (cell for cells in notebooks for cell in cells):
        assert not re.search(r"everglot\.\w+ import|\.workspace", cell.source)
        if "parameters" in cell.metadata.get("tags", ()):
            cell.source = f"%reset -f\nsettings = {settings}\nsentences = 6"
    # One kernel runs them all, which spares each the imports.
    together = nbformat.NotebookNode(nbformat.v4.new_notebook(), cells=list(chain(*notebooks)))
    NotebookClient(together, timeout=600, kernel_name="python3").execute()
    assert len(notebooks) >= 4
    for cells in notebooks:
        shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", ())]
        assert any("<table" in each.get("text/html", "") for each in shown)
        assert any("image/png" in each for each in shown)
