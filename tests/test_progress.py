from itertools import count
from types import SimpleNamespace

from everglot.core import progress


def test_long_work_is_covered_once_and_logs_an_estimate(monkeypatch, capsys):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=count(0, 60).__next__))
    items = list(range(25))
    assert [item for part in progress.batches("Counting", 25, 10) for item in items[part]] == items
    assert capsys.readouterr().err.splitlines()[0] == "Counting: 10 of 25, about 01:30 left"
