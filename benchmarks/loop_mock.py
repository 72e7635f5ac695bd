"""The optimizers against a mock model that certain rules do help."""

from pathlib import Path
from tempfile import TemporaryDirectory

from loop_contest import ENTRANTS, run_entrant, saved, table
from mock_server import MockServer
from public_data import ENGLISH, flores, human_pool
from rule_mock import RuleMock

PAIRS = 1000


def main():
    pairs, test = human_pool("fur_Latn", ENGLISH)[::6][:PAIRS], flores("fur_Latn", ENGLISH)[::5]

    def run(name):
        with MockServer(pairs + test) as server, TemporaryDirectory() as folder:
            server.answer = RuleMock(server)
            return run_entrant(name, Path(folder), pairs, test, model="hosted_vllm/mock", api_base=server.url)

    results = {name: saved(f"mock-{n}", lambda name=name: run(name)) for n, name in enumerate(ENTRANTS)}
    print(table(results, [reference for _, reference in test]))
    for name, result in results.items():
        print(name, *result["notes"], sep="\n    ")


if __name__ == "__main__":
    main()
