"""The optimizers with a real model as student and writer. Name some entrants by number to run only those."""

import sys

from loop_contest import ENTRANTS, PEERS, RESULTS, run_entrant, saved, table
from model_runs import Setup
from public_data import ENGLISH, human_pool

MODEL = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
PAIRS = 1000
# Short sentences make a thousand calls affordable on a CPU.
LONGEST_SOURCE = 110


def main(numbers):
    short = [pair for pair in human_pool("fur_Latn", ENGLISH) if len(pair[0]) <= LONGEST_SOURCE]
    pairs = [short[i * len(short) // PAIRS] for i in range(PAIRS)]
    sources, references = Setup("fur_Latn", True, "human").test_set

    def run(number):
        test = zip(sources, references, strict=True)
        # The peers share a folder, so that a reply which two of them ask for is computed once. Both count it.
        folder = RESULTS / ("real-peers" if ENTRANTS[number] in PEERS else f"real-{number}")
        return run_entrant(ENTRANTS[number], folder, pairs, test, model=MODEL)

    results = {ENTRANTS[n]: saved(f"real-{n}", lambda n=n: run(n)) for n in sorted({0, *numbers})}
    print(table(results, references))
    for name, result in results.items():
        print(name, *result["notes"], sep="\n    ")


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or range(len(ENTRANTS)))
