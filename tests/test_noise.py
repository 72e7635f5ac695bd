"""Synthetic noise, the labeller, and noisy demonstrations in a project. The models are mocks."""

import random
import unicodedata
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import regex
from pypinyin import lazy_pinyin
from rapidfuzz import process
from rapidfuzz.distance import OSA

from everglot import InputError, Segment
from everglot.agents.noise.detector import NoiseDetector
from everglot.agents.noise.rules import kinds_by_rule
from everglot.agents.noise.synthetic import Noiser
from everglot.core.noise import Sampling, SyntheticNoise
from everglot.core.placeholders import placeholders_in
from everglot.sdk.pipeline import Pipeline

CHARACTER, WORD, MIXED = SyntheticNoise
SENTENCE = "quick brown foxes jump over lazy dogs near this river"
SCRIPTS = [
    "किसान खेत में गेहूँ और स्वादिष्ट सब्ज़ियाँ उगाते हैं।",
    "ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ صَبَاحًا",
    "วันนี้อากาศดีมากเราไปเที่ยวน้ำตกกัน",
    "오늘은 날씨가 정말 좋습니다",
    unicodedata.normalize("NFD", "Tôi đã đến trường sớm hôm nay 👩‍👩‍👧"),
]
LEXICAL = {"retrieval": "lexical", "repair": False}


def by_initial(words):
    """A stand-in embedder: words are alike if they begin alike."""
    return np.eye(64, dtype=np.float32)[[ord(word[0]) % 64 for word in words]]


def noised(text, kind, ratio=0.3, seed=0):
    return Noiser([text], by_initial).noised([text], kind, ratio, seed)[0]


@pytest.mark.parametrize(("ratio", "count"), [(0, 0), (0.01, 1), (0.3, 3), (0.5, 5), (1, 10)])
def test_character_noise_makes_one_slip_in_that_share_of_the_words(ratio, count):
    for seed in range(20):
        both = zip(SENTENCE.split(), noised(SENTENCE, CHARACTER, ratio, seed).split(), strict=True)
        assert sorted(OSA.distance(*each) for each in both) == [0] * (10 - count) + [1] * count


@pytest.mark.parametrize(("kind", "units"), [(CHARACTER, list), (WORD, str.split)])
def test_each_operation_gets_about_a_quarter(kind, units):
    def operation(text):
        before, after = units(SENTENCE), units(text)
        assert OSA.distance(before, after) == 1
        return len(after) - len(before), sorted(after) == sorted(before)

    counts = Counter(operation(noised(SENTENCE, kind, 0.1, seed)) for seed in range(400))
    assert counts.keys() == {(1, False), (-1, False), (0, False), (0, True)}
    assert min(counts.values()) > 70


def test_noise_depends_on_the_seed_and_not_on_the_batch():
    noiser = Noiser([SENTENCE], by_initial)
    together = noiser.noised(["Another text", SENTENCE, ""], MIXED, 0.3, 7)
    assert together[1:] == [noised(SENTENCE, MIXED, seed=7), ""]
    assert together[1] != noised(SENTENCE, MIXED, seed=8)


@pytest.mark.parametrize("text", SCRIPTS)
def test_grapheme_clusters_stay_whole(text):
    clusters = set(regex.findall(r"\X", text + text.lower()))
    for kind in SyntheticNoise:
        for seed in range(30):
            noisy = noised(text, kind, 0.5, seed)
            assert noisy != text
            assert set(regex.findall(r"\X", noisy)) <= clusters | {"t"}


def test_placeholders_and_numbers_stay_whole():
    parts = [
        "%s",
        "{name}",
        "<b>",
        "</b>",
        "https://example.org/a",
        "1984",
        "B2B",
        "%",
        "{",
        "save",
        "the",
        "é",
    ]
    for seed in range(300):
        dice = random.Random(seed)
        text = " ".join(dice.choices(parts, k=dice.randint(1, 8)))
        noisy = noised(text, dice.choice(list(SyntheticNoise)), 1, seed)
        assert placeholders_in(noisy) == placeholders_in(text)
        assert regex.findall("1984|B2B", noisy) == regex.findall("1984|B2B", text)
        assert noisy.strip()


@pytest.mark.parametrize(("text", "standard"), [("这位年轻的球员", "gb2312"), ("這位年輕的球員", "big5")])
def test_chinese_gets_homophones_in_its_own_characters(text, standard):
    new = set("".join(noised(text, CHARACTER, 1, seed) for seed in range(20))) - set(text)
    assert len(new) > 10
    assert {lazy_pinyin(each)[0] for each in new} <= set(lazy_pinyin(text))
    "".join(new).encode(standard)


def test_words_are_replaced_by_their_embedding_neighbours(make_project):
    project = make_project()
    texts = ["doctor", "physician", "banana", "Tuesday"]
    found = {project.add_noise(texts, "word", seed=seed)[0] for seed in range(12)}
    assert found == {"physician", "doctor physician"}


def test_the_detector_tells_noise_from_new_sentences(pool, unseen):
    known, new = ([source for source, _ in pairs] for pairs in (pool, unseen))
    detector = NoiseDetector(known)
    misspelled = Noiser(known, by_initial).noised(new, CHARACTER, 0.5, 0)
    assert sum(map(bool, map(detector.kind_of, new))) <= 6
    assert Counter(map(detector.kind_of, misspelled))[CHARACTER] >= 30
    assert not any(map(NoiseDetector(known[:50]).kind_of, misspelled))
    assert not NoiseDetector([]).kind_of("text")


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("See you there 😅", {"emojis"}),
        ("nice one :) sooo good", {"emojis", "spoken"}),
        ("我买了一台 laptop", {"code-switching"}),
        ("這是我的書", {"dialect"}),
        ("今日は図書館で本を読みました", set()),
        ("Henry VIII paid 1000 at 10:30 (see: (a)) © 5 µm...", set()),
        ("फ़ाइल {name} को <b>www.example.org</b> पर भेजें", set()),
    ],
)
def test_rules(text, kinds):
    assert kinds_by_rule(text) == kinds


def test_labels_say_who_gave_them_and_a_saved_table_corrects_them(make_project, server, cli, write, tmp_path):
    server.answer = lambda chat: "Kinds: Slang, proper nouns and emojis."
    folder, table = make_project().folder, tmp_path / "labels.csv"
    texts = write("texts.txt", ["=1+1 mandi 😅", "", "bundì, o soi ca"])
    assert cli("label-noise", texts, "-p", folder, "-o", table).status == 0
    first = cli("label-noise", texts, "-p", folder, "--json").json
    by_model = dict.fromkeys(["proper-nouns", "slang"], "model-labelled")
    assert [each["kinds"] for each in first] == [by_model | {"emojis": "rule"}, {}, by_model]
    assert len(server.chats) == 2

    header, formula, _ = table.read_text("utf-8-sig").splitlines()
    assert formula.startswith("\"'=1+1")
    edited = write(
        "edited.csv", ["My labels", header, formula.replace("emojis proper-nouns slang", "JARGON")]
    )
    second = cli("label-noise", texts, "-p", folder, "--json", "--labels", edited).json
    assert [each["kinds"] for each in second] == [{"jargon": "file"}, {}, by_model]
    assert server.chats[-1].demonstrations == [("=1+1 mandi 😅", "jargon")]


def test_bad_input_is_refused_before_any_call(make_project, server, write):
    project = make_project()
    with pytest.raises(InputError, match=r"Line 2 .* unknown kind 'slnag'"):
        project.label_noise(["a"], labels=write("labels.tsv", ["a\tnone", "b\tslnag"]))
    with pytest.raises(InputError, match="has no labels"):
        project.label_noise(["a"], labels=write("texts.txt", ["just a text"]))
    with pytest.raises(InputError, match="from 0 to 1"):
        project.add_noise(["a"], ratio=30)
    with pytest.raises(InputError, match="choose from character"):
        project.add_noise(["a"], "letters")
    assert not server.chats


def test_the_command_keeps_lines_aligned(make_project, cli):
    done = cli(
        "add-noise", "-", "-p", make_project().folder, "--kind", "character", stdin=f"{SENTENCE}\n\n42\n"
    )
    assert done.out.split("\n") == [noised(SENTENCE, CHARACTER), "", "42", ""]


def shown(project, sampling, texts):
    recipe = replace(project.recipe(), noise=sampling)
    briefs = Pipeline(project.workspace.knowledge(False), recipe).briefer.briefs(list(map(Segment, texts)))
    return [[(segment.source, target) for segment, target in brief.demonstrations] for brief in briefs]


def test_only_noisy_input_gets_noisy_demonstrations_and_only_on_the_source_side(make_project, pool, unseen):
    project = make_project(pool, recipe=LEXICAL)
    texts = [unseen[0][0], *project.add_noise([unseen[0][0]], "character", ratio=1)]
    clean, mixed, specific = (shown(project, sampling, texts) for sampling in Sampling)
    assert clean[0] == mixed[0] == specific[0]
    assert [target for _, target in clean[1]] == [t for _, t in mixed[1]] == [t for _, t in specific[1]]
    assert [source for source, _ in specific[1]] == project.add_noise([s for s, _ in clean[1]], "character")
    assert [pair in pool for pair in mixed[1]] == [False, True, False, False, False]


def test_specific_shows_the_pools_own_pairs_with_the_same_natural_noise(make_project, pool, unseen):
    smiling = [(f"{source} 😀", f"{target} 😀") for source, target in pool[:8]]
    project = make_project(smiling + pool[8:], recipe=LEXICAL)
    (demonstrations,) = shown(project, Sampling.SPECIFIC, [f"{unseen[0][0]} 😅"])
    assert len(demonstrations) == 5
    assert set(demonstrations) <= set(smiling)


def mock_reader(server, on_noisy_input, on_clean_input=(1, 1)):
    """Gets a share of the reference right: (with clean demonstrations, with noisy ones)."""

    def answer(chat):
        words = server.references[process.extractOne(chat.source, list(server.references))[0]].split()
        shares = on_clean_input if chat.source in server.references else on_noisy_input
        share = shares[any(source not in server.references for source, _ in chat.demonstrations)]
        return " ".join(words[: max(round(share * len(words)), 1)])

    server.answer = answer


def test_noisy_demonstrations_are_adopted_when_they_help(make_project, server, pool, unseen, cli):
    mock_reader(server, (0.4, 1))
    project = make_project(pool[:210], recipe=LEXICAL)
    noisy = project.add_noise([source for source, _ in unseen[:10]], "character", ratio=0.7)

    def right():
        return sum(
            each.target == pair[1] for each, pair in zip(project.translate(noisy), unseen, strict=False)
        )

    assert right() == 0

    (result,) = cli("improve", "--noise", "-p", project.folder, "--json").json
    assert result["evidence"]["lower_bound"] > 0
    assert result["evidence"]["clean"]["lower_bound"] > -0.5
    assert project.status().recipe.version == 2
    assert right() >= 5
    assert project.rollback().noise is Sampling.CLEAN


@pytest.mark.parametrize(
    ("shares", "said"), [([(0.6, 0.6)], "got ahead"), ([(0.4, 1), (1, 0.1)], "may harm clean input")]
)
def test_they_are_not_adopted_if_useless_or_harmful(make_project, server, pool, shares, said):
    mock_reader(server, *shares)
    project = make_project(pool[:210], recipe=LEXICAL)
    assert said in project.improve(noise=True).summary
    assert project.recipe().noise is Sampling.CLEAN
    assert "no new pairs" in project.improve(noise=True).summary


def test_a_small_pool_is_not_tried(make_project, server, pool):
    assert "needs 200 pairs" in make_project(pool[:100]).improve(noise=True).summary
    assert not server.chats
