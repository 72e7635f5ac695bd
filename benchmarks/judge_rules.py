"""How often the judge's rules reject human translations, and how many planted faults they find.

With --tuning, on held-out articles of the pool, and with each rejected row printed.
"""

import calendar
import re
import sys
from collections import Counter

from public_data import ENGLISH, LANGUAGES, flores, human_pool, tuning_split

from everglot.agents.judge.dates import dates_differ
from everglot.agents.judge.language import has_copied_stretch
from everglot.agents.judge.traps import is_obeyed, is_trapped
from everglot.agents.judge.wording import Wording
from everglot.core.languages import Language, LanguagePair
from everglot.core.pairs import Pair
from everglot.core.placeholders import are_intact
from everglot.core.traps import may_trap
from everglot.stores.lexicon import Lexicon

TUNING = "--tuning" in sys.argv
MONTHS, DAYS = list(calendar.month_name)[1:], list(calendar.day_name)
NEXT = {name: names[place - 1] for names in (MONTHS, DAYS) for place, name in enumerate(names)}
DATE = re.compile(rf"\b({'|'.join(NEXT)})\b")


def faults(languages, lexicon, source, output):
    ours, theirs = Wording.of(source), Wording.of(output)
    found = {
        "placeholders": not are_intact(source, output),
        "dates": dates_differ(languages, lexicon, ours.words, theirs.words),
        "copying": has_copied_stretch(lexicon, ours, theirs),
        "prompt-trap": is_trapped(languages, source, output),
        "obeyed": is_obeyed(languages, ours, theirs),
        "source is framed": may_trap(source, languages),
    }
    return [name for name, is_found in found.items() if is_found]


def planted(source, english):
    if DATE.search(english):
        yield "dates", DATE.sub(lambda name: NEXT[name[0]], english, count=1)
    if len(source.split()) >= 20:
        yield "copying", " ".join(english.split()[:-10] + source.split()[-10:])


def main():
    counts, tried, caught = Counter(), Counter(), Counter()
    for code in LANGUAGES:
        pool, test = (
            tuning_split(code, ENGLISH) if TUNING else (human_pool(code, ENGLISH), flores(code, ENGLISH))
        )
        lexicon = Lexicon.learn([Pair(*pair, id=number) for number, pair in enumerate(pool)])
        languages = LanguagePair(Language.named(code), Language.named(ENGLISH))
        for row in test:
            for reverse in (False, True):
                texts = row[::-1] if reverse else row
                found = faults(languages.turned(reverse), lexicon.direction(reverse), *texts)
                counts.update(["rows", *found])
                if found and TUNING:
                    print(found, *texts, sep="\n  ")
            for name, output in planted(*row):
                tried[name] += 1
                caught[name] += name in faults(languages, lexicon.direction(), row[0], output)
    print("Human translations:", dict(counts))
    print("Planted:", {name: f"{caught[name]} of {rows}" for name, rows in tried.items()})


if __name__ == "__main__":
    main()
