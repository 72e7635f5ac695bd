"""The noise and DAIL studies on SmolLM2, and the noise labeller and detector against known labels.

Each resumes where it stopped. Name the parts to run, or none for all.
"""

import sys
from collections import Counter
from pathlib import Path

from public_data import ENGLISH, flores, human_pool, lines, teacher_pool
from tables import print_table

from everglot import Project, study
from everglot.agents.noise.sampling import noise_of
from everglot.core.noise import NaturalNoise, SyntheticNoise
from everglot.core.segments import fingerprint
from everglot.formats.spreadsheets import write_table

RESULTS = Path(__file__).parent / "results" / "noise"
MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
SMALLEST = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
# Model-written.
FRIULIAN_INSTRUCTION = (
    "Tu sês un tradutôr professionâl. Tradûs il test inglês par furlan. Rispuint dome cu la traduzion."
)
AUTHORS_NAMES = "spell_typo_error grammar spoken slang proper dialect code_switch jargon emojis slurs"
MODEL_LABELLED = 40


def project(name, source, target, pairs=(), origin="human", model=MODEL):
    folder = RESULTS / name
    if folder.exists():
        return Project(folder)
    made = Project.create(folder, source, target, model=model, scorer=SMALLEST)
    if pairs:
        made.add_pairs(pairs, origin=origin)
    return made


def shuffled(items):
    return sorted(set(items), key=fingerprint)


def shortest(pairs, count):
    return sorted(set(pairs), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))[:count]


def rocs(form):
    """English from Reddit, raw or normalised, with French references."""
    sides = (lines(f"noisy/rocs-mt/RoCS-MT.{name}") for name in (f"src.{form}-manseg.en", "ref.fr"))
    return list(zip(*sides, strict=True))


def noise():
    normalised, raw = rocs("norm"), rocs("raw")
    short = shuffled(
        i for i, (source, target) in enumerate(normalised) if len(source) >= 25 and len(target) <= 70
    )
    tests, kept = short[:40], short[40:]
    with project("rocs-normalised", ENGLISH, "fra_Latn", [normalised[i] for i in kept]) as opened:
        test_set = zip(*(normalised[i][::-1] for i in tests[:12]), strict=True)
        print(study(opened, "noise", *test_set, parts="synthetic", shots=(1, 3), reverse=True))
    with project("rocs-raw", ENGLISH, "fra_Latn", [raw[i] for i in kept]) as opened:
        test_set = zip(*(raw[i] for i in tests[:24]), strict=True)
        print(study(opened, "noise", *test_set, parts="natural", shots=1, labelled_pairs=40))


def dail():
    pool, ligurian_tests = (
        shortest(teacher_pool("fur_Latn", ENGLISH), 200),
        shortest(flores("lij_Latn", ENGLISH), 80),
    )
    with (
        project("fur_Latn", "fur_Latn", ENGLISH, pool, "teacher", SMALLEST) as friulian,
        project("lij_Latn", "lij_Latn", ENGLISH, ligurian_tests) as ligurian,
    ):
        test_set = zip(*shortest(flores("fur_Latn", ENGLISH), 20), strict=True)
        options = {"sizes": (10, 200), "others": [ligurian.folder], "instruction": FRIULIAN_INSTRUCTION}
        print(study(friulian, "dail", *test_set, online=False, **options))


def authors_labels(corpus, split):
    """Pan et al.'s labels for each text of a split."""
    extension = corpus[:2]
    folder, whole = (f"noisy/{corpus}/dev", "train") if split == "dev" else (f"noisy/{corpus}", "test")
    suffix = f"_{whole}" if extension == "id" else ""
    members = {
        kind: set(lines(f"{folder}/{name}{suffix}.{extension}"))
        for kind, name in zip(NaturalNoise, AUTHORS_NAMES.split(), strict=True)
    }
    return {
        text: {kind for kind, texts in members.items() if text in texts}
        for text in lines(f"{folder}/{whole}.{extension}")
    }


def agreement(found, wanted, kinds=frozenset(NaturalNoise)):
    """Precision, recall and F1 in per cent, over all labels of these kinds."""
    right = sum(len(found[text] & wanted[text] & kinds) for text in found)
    given, true = (sum(len(labels[text] & kinds) for text in found) for labels in (found, wanted))
    return [true, *(f"{200 * right / max(total, 1):.0f}" for total in (2 * given, 2 * true, given + true))]


def labeller():
    rows = []
    for corpus, languages in {"zh-en": ("zho_Hans", ENGLISH), "id-zh": ("ind_Latn", "zho_Hans")}.items():
        dev, test = authors_labels(corpus, "dev"), authors_labels(corpus, "test")
        with project(corpus, *languages) as opened:
            examples = opened.folder / "examples.tsv"
            shown = [(text, " ".join(dev[text]) or "none") for text in shuffled(dev) if text not in test]
            write_table(examples, [row for row in shown if len(row[0].encode()) < 100][:8])
            by_rule = {each.text: set(each.kinds) for each in opened.label_noise(list(test), rules_only=True)}
            sample = shuffled(test)[:MODEL_LABELLED]
            by_both = {each.text: set(each.kinds) for each in opened.label_noise(sample, labels=examples)}
        commonest = {kind for kind, _ in Counter(k for kinds in dev.values() for k in kinds).most_common(2)}
        for kind in sorted(set().union(*by_rule.values())):
            rows.append([corpus, f"Rules: {kind}", len(test), *agreement(by_rule, test, {kind})])
        systems = {
            "Rules": by_rule,
            "Rules, on the sample": {text: by_rule[text] for text in sample},
            "Rules and the model": by_both,
            "Rules and dev's two commonest kinds": {text: by_rule[text] | commonest for text in sample},
        }
        rows += [[corpus, name, len(found), *agreement(found, test)] for name, found in systems.items()]
    print_table(
        "The labeller", ["Data", "Labeller", "Texts", "Authors' labels", "Precision", "Recall", "F1"], rows
    )


def detector():
    """It calls no language model. Where there is no Seed pool, the test set is split."""
    friulian, chinese = human_pool("fur_Latn", ENGLISH), flores("zho_Hans", ENGLISH)
    cases = [
        ("fur_Latn", friulian, flores("fur_Latn", ENGLISH)[::5]),
        ("fur_Latn", friulian[::20], flores("fur_Latn", ENGLISH)[::5]),
        ("hne_Deva", human_pool("hne_Deva", ENGLISH), flores("hne_Deva", ENGLISH)[::5]),
        ("zho_Hans", chinese[:-200], chinese[-200:]),
    ]
    rows = []
    for language, pairs, tests in cases:
        with project(f"{language}-{len(pairs)}", language, ENGLISH, pairs) as opened:
            clean = [source for source, _ in tests]
            inputs = [clean, *(opened.add_noise(clean, kind) for kind in SyntheticNoise)]
            rows.append([language, f"{len(pairs):,}", *(noisy_share(opened, texts) for texts in inputs)])
    print_table(
        "Of 200 sentences, those that look noisy", ["Language", "Pairs", "Clean", *SyntheticNoise], rows
    )
    with project("rocs-1500", ENGLISH, "fra_Latn", rocs("norm")[:1500]) as opened:
        for form in ("norm", "raw"):
            print(f"RoCS-MT, {form}:", noisy_share(opened, [source for source, _ in rocs(form)[1500:]]))


def noisy_share(opened, texts):
    kind_of = noise_of(opened.workspace.knowledge(False).pool).detector.kind_of
    return f"{sum(kind_of(text) is not None for text in texts) / len(texts):.0%}"


STUDIES = {"noise": noise, "dail": dail}

if __name__ == "__main__":
    parts = STUDIES | {"labeller": labeller, "detector": detector}
    for name in sys.argv[1:] or parts:
        parts[name]()
