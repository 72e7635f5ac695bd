"""What `lifelong_flow` costs over the SDK, with a mock model that answers at once: the worst case."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from mock_server import MockServer

from everglot import Project, friulian_sample
from everglot.flows import lifelong_flow
from everglot.flows.local_server import local_server

SENTENCES = 5000
METHOD = "zero-shot"


def by_sdk(folder, file, output):
    with Project(folder) as project:
        project.translate_file(file, output, method=METHOD, learn=True)


def by_flow(folder, file, output):
    lifelong_flow(folder, file, output, METHOD)


def main():
    sample = friulian_sample()
    pairs = [(f"{n}. {source}", f"{n}. {target}") for n in range(100) for source, target in sample]
    with TemporaryDirectory() as scratch, MockServer(pairs) as model:
        scratch = Path(scratch)
        with local_server(scratch / "prefect") as server:

            def cpu():
                return time.process_time() + sum(psutil.Process(server.pid).cpu_times()[:2])

            # The short runs pay for the imports.
            for count in (10, SENTENCES):
                file = scratch / "in.txt"
                file.write_text("".join(f"{source}\n" for source, _ in pairs[:count]), encoding="utf-8")
                for way in (by_sdk, by_flow):
                    folder = scratch / f"{way.__name__}{count}"
                    settings = {"model": "hosted_vllm/mock", "api_base": model.url}
                    with Project.create(folder, "fur_Latn", "eng_Latn", **settings) as project:
                        project.add_pairs(sample)
                    clock, spent = time.monotonic(), cpu()
                    way(folder, file, folder / "out.txt")
                    clock, spent = time.monotonic() - clock, cpu() - spent
                    print(f"{way.__name__}, {count:,} sentences: {clock:.1f} s, {spent:.1f} s of CPU")


if __name__ == "__main__":
    main()
