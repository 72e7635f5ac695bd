"""Timing. Each measurement has a fresh process, and is saved so that a run resumes."""

import json
import multiprocessing
import shutil
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from everglot import Project
from everglot.core.metrics import chrf
from everglot.sdk.settings import Settings

RESULTS = Path(__file__).parent / "results" / "speed"
COMMAND = [Path(sys.executable).with_name("everglot")]


def kept(measure, *arguments, unkeyed=()):
    """`unkeyed` are further arguments that change no result, such as a port."""
    path = RESULTS / ("-".join(map(str, [measure.__name__, *arguments])).replace(" ", "-") + ".json")
    if not path.exists():
        RESULTS.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            path.write_text(json.dumps(process.submit(measure, *arguments, *unkeyed).result()))
    return json.loads(path.read_text())


def seconds(work, *arguments, **keywords):
    start = time.perf_counter()
    work(*arguments, **keywords)
    return time.perf_counter() - start


def write_lines(path, rows):
    path.write_text("".join(f"{source}\n" for source, _ in rows), encoding="utf-8")
    return path


def timed_translation(translate, warm_up, test):
    """`translate` takes sentences and gives texts. It is warmed up on other sentences."""
    translate([source for source, _ in warm_up])
    outputs = []
    taken = seconds(lambda: outputs.extend(map(str, translate([source for source, _ in test]))))
    return {"seconds": taken, "chrf": chrf(outputs, [reference for _, reference in test]).value}


@contextmanager
def project_copy(name, prepare, **settings):
    """A throwaway copy of a project that `prepare` fills only once, so that its pool is embedded once."""
    original = RESULTS / "projects" / name
    if not (original / "ready").exists():
        original.mkdir(parents=True, exist_ok=True)
        Settings.of(settings).write(original)
        with Project(original) as project:
            prepare(project)
        (original / "ready").touch()
    with TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(original, Path(scratch, name)))
        Settings.of(settings).write(folder)
        with Project(folder) as project:
            yield project


@contextmanager
def peak_memory(process=None):
    """Its one item becomes the most megabytes that a process and its children held together."""
    process, peak, ended = process or psutil.Process(), [0.0], threading.Event()

    def watch():
        while not ended.wait(0.25):
            with suppress(psutil.Error):
                family = [process, *process.children()]
                peak[0] = max(peak[0], sum(each.memory_info().rss for each in family) / 1e6)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        ended.set()
