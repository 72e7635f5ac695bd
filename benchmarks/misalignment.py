"""How often `add` refuses a real corpus as misaligned, and how often it notices a dropped line."""

import random
from statistics import median

from public_data import ENGLISH, LANGUAGES, data_path, flores, human_pool, lines, teacher_pool
from tables import print_table

from everglot.core.misalignment import find_slip

SIZES = (50, 200)
TRIALS = 20


def aligned(first, second):
    return [row for row in zip(lines(first), lines(second), strict=True) if all(row)]


def corpora():
    others = [path.name.split(".")[0] for path in sorted(data_path("flores-dev").glob("*.dev.gz"))]
    return {
        "OLDI Seed": [human_pool(language, ENGLISH) for language in LANGUAGES],
        "FLORES dev": [flores(language, ENGLISH) for language in others if language != ENGLISH],
        "GPT-3.5's translations": [teacher_pool(ENGLISH, language) for language in LANGUAGES],
        "IT and medical": [
            aligned(f"domains/{domain}/{part}.de", f"domains/{domain}/{part}.en")
            for domain in ("it", "medical")
            for part in ("dev", "test")
        ],
        "Social media": [
            aligned("noisy/id-zh/test.id", "noisy/id-zh/test.zh"),
            aligned("noisy/id-zh/dev/train.id", "noisy/id-zh/dev/train.zh"),
            aligned("noisy/zh-en/test.zh", "noisy/zh-en/test.en"),
            aligned("noisy/rocs-mt/RoCS-MT.src.raw-manseg.en", "noisy/rocs-mt/RoCS-MT.ref.fr"),
        ],
        "WMT24 paragraphs": [aligned("documents/en-de.txt", "documents/en-de.refA.txt")],
    }


def distance_found(rows, size, draw):
    """Drop the middle line of one side of an excerpt. How far from it is the alarm, if there is one?"""
    start = draw.randrange(len(rows) - size)
    sides = [list(side) for side in zip(*rows[start : start + size + 1], strict=True)]
    del draw.choice(sides)[size // 2]
    slip = find_slip(list(zip(*sides, strict=False)))
    return abs(slip.row - size // 2) if slip else None


def main():
    draw, table = random.Random(0), []
    for name, group in corpora().items():
        refused = [slip for rows in group if (slip := find_slip(rows))]
        row = [name, f"{sum(map(len, group)):,}", f"{len(refused)} of {len(group)}"]
        for size in SIZES:
            trials = [distance_found(rows, size, draw) for rows in group for _ in range(TRIALS)]
            found = [distance for distance in trials if distance is not None]
            row.append(f"{len(found) / len(trials):.0%}")
        table.append([*row, f"{median(found):.0f}"])
    headings = [
        "Data",
        "Pairs",
        "Files refused",
        *(f"Noticed in {size} lines" for size in SIZES),
        "Lines off",
    ]
    print_table("A line dropped from the middle of one side", headings, table)


if __name__ == "__main__":
    main()
