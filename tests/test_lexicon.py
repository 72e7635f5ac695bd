"""The lexicon, on a small made-up corpus. Sample sentences are model-written."""

import tracemalloc
import unicodedata
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot.core.pairs import Origin, Pair
from everglot.stores.lexicon import Lexicon, alignment
from everglot.stores.lexicon.ngrams import Ngrams
from everglot.stores.lexicon.tokens import NUMBER, PLACEHOLDER, split, tokenize

NOUNS = {"il cjan": "the dog", "il gjat": "the cat", "il frut": "the child", "l'ucèl": "the bird"}
VERBS = {"viôt": "sees", "cîr": "seeks", "sint": "hears"}
TEXTS = [
    (f"{subject} {verb} {thing}.", f"{NOUNS[subject]} {VERBS[verb]} {NOUNS[thing]}.")
    for subject, verb, thing in product(NOUNS, VERBS, NOUNS)
]
PAIRS = [Pair(*texts, id=number) for number, texts in enumerate(TEXTS, 1)]


@pytest.fixture
def lexicon():
    return Lexicon.learn(PAIRS)


def translations(lexicon, text, reverse=False):
    return [entry.translation for entry in lexicon.direction(reverse).lookup(text)]


def test_words_and_phrases_are_found_in_both_directions(lexicon):
    assert translations(lexicon, "cjan")[0] == "dog"
    assert translations(lexicon, "cîr il gjat")[0] == "seeks the cat"
    assert translations(lexicon, "the bird", reverse=True)[0] == "l'ucèl"
    assert translations(lexicon, "cjaval") == translations(lexicon, "") == []


def test_an_entry_names_the_pairs_behind_it(lexicon):
    entry = lexicon.direction(False).lookup("cîr")[0]
    assert entry.pair_ids == tuple(pair.id for pair in PAIRS if "cîr" in pair.source)
    assert entry.probability == pytest.approx(1)


def test_lookup_matches_across_case_unicode_forms_and_apostrophes(lexicon):
    assert translations(lexicon, unicodedata.normalize("NFD", "L’UCÈL"))[0] == "the bird"


def test_hints_skip_common_and_unknown_words(lexicon):
    assert lexicon.direction(False).hints("Il cjaval viôt, viôt.") == [("viôt", ["sees"])]


def test_word_probabilities_have_a_row_per_source_word(lexicon):
    direction = lexicon.direction(False)
    forward, backward = direction.word_probabilities(["cjan", "l", "cjaval", "१२"], ["the", "dog", "12"])
    assert forward.shape == backward.shape == (4, 3)
    assert min(forward[0, 1], backward[0, 1], forward[1, 0]) > 0.8
    assert backward[1, 0] < 0.4, "most of the time, 'the' is 'il'"
    assert not forward[2].any()
    assert forward[3].tolist() == [0, 0, 1]
    assert lexicon.direction(True).word_probabilities(["the"], ["l"])[1][0, 0] == forward[1, 0]
    assert direction.word_probabilities([], ["dog"])[0].shape == (0, 1)
    assert (direction.source_count("viôt"), direction.target_count("viôt")) == (16, 0)


def test_an_added_pair_teaches_its_new_words_at_once(lexicon):
    direction = lexicon.direction(False)
    assert direction.lookup("cjaval") == []
    lexicon.update([Pair("il cjaval mangje il gjat.", "the horse eats the cat.", id=100)], [])
    assert [(e.translation, e.pair_ids) for e in direction.lookup("cjaval")] == [("horse", (100,))]
    assert translations(lexicon, "eats", reverse=True) == ["mangje"]
    assert direction.word_probabilities(["cjaval"], ["horse"])[0][0, 0] > 0.5


def test_a_gloss_takes_each_words_usual_translation_and_follows_updates(lexicon):
    def gloss(text, reverse=False):
        return lexicon.direction(reverse).gloss(tokenize(text))

    assert gloss("Il cjan cîr 2 cjaval, фрут") == "the dog seeks 2 cjaval , child"
    assert gloss("cat hears", reverse=True) == "gjat sint"
    lexicon.update([Pair("il cjaval sint il cjan.", "the horse hears the dog.", id=100)], [])
    assert (gloss("cjaval cjan"), gloss("horse", reverse=True)) == ("horse dog", "cjaval")


def test_a_removed_pair_is_forgotten_and_its_id_can_return(lexicon):
    lexicon.update([], [pair.id for pair in PAIRS if "sint" in pair.source])
    assert translations(lexicon, "sint") == []
    lexicon.update([Pair("il cjan sint.", "the dog listens.", id=9)], [9])
    assert translations(lexicon, "sint") == ["listens"]


def test_one_human_pair_outweighs_many_of_a_teacher():
    taught = [Pair(*TEXTS[number % len(TEXTS)], Origin.TEACHER, id=number) for number in range(400)]
    lexicon = Lexicon.learn([*taught, Pair("il gjat viôt il cjan.", "the cat sees the hound.", id=400)])
    assert translations(lexicon, "cjan")[:2] == ["hound", "dog"]


def test_a_pair_that_is_just_the_phrase_outweighs_sentences(lexicon):
    lexicon.update([Pair("frut", "kid", id=100), Pair("frut", "little one", id=101)], [])
    assert translations(lexicon, "frut")[0] == "little one"


def test_learning_is_deterministic_and_survives_saving(lexicon, tmp_path):
    lexicon.save(tmp_path / "first")
    Lexicon.learn(PAIRS).save(tmp_path / "second")
    with np.load(tmp_path / "first") as first, np.load(tmp_path / "second") as second:
        assert all(np.array_equal(first[name], second[name]) for name in first)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "second"]
    loaded = Lexicon.load(tmp_path / "first")
    assert loaded.direction(True).lookup("sees the") == lexicon.direction(True).lookup("sees the") != []
    loaded.update([Pair("il cjaval viôt.", "the horse sees.", id=100)], [])
    assert translations(loaded, "cjaval") == ["horse"]


@pytest.mark.parametrize("kept", [0, 3, 500])
def test_a_damaged_file_is_refused(lexicon, tmp_path, kept):
    path = tmp_path / "lexicon"
    lexicon.save(path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ValueError, match="damaged"):
        Lexicon.load(path)


def test_a_pool_in_several_shards_is_aligned_whole(monkeypatch):
    monkeypatch.setattr(alignment, "_SHARD_CELLS", 1000)
    entry = Lexicon.learn(PAIRS).direction(False).lookup("sint")[0]
    assert (entry.translation, len(entry.pair_ids)) == ("hears", 16)


def test_a_very_long_pair_is_aligned_in_pieces():
    source, target = (" ".join(side * 100) for side in zip(*TEXTS, strict=True))
    tracemalloc.start()
    lexicon = Lexicon.learn([*PAIRS, Pair(source, target, id=100)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # One table of every word against every other would take over 3 GB.
    assert peak < 300e6
    assert translations(lexicon, "gjat")[0] == "cat"


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("l’aghe Tom's", ["l'", "aghe", "tom", "'s"]),
        ("3,500.25 km, 50%", [NUMBER, "km", ",", NUMBER, "%"]),
        ("%1$s {name} <b> a.b@example.org https://example.org/a?b=1.", [PLACEHOLDER] * 5 + ["."]),
        ("x⁰™", ["x0", "™"]),
    ],
)
def test_tokens(text, keys):
    assert [token.key for token in tokenize(text)] == keys


@settings(max_examples=200, derandomize=True)
@given(st.text())
def test_tokens_lose_no_text(text):
    assert "".join(split(text)) == text.rstrip()
    assert all(token.key for token in tokenize(text))


def test_smoothed_probabilities_nearly_sum_to_one():
    run = np.random.default_rng(0).zipf(1.5, 3000) % 40
    model = Ngrams.learn(run[2:], [run[1:-1], run[:-2]])
    for context in ([1, 1], [2, 39], [99, 99]):
        total = np.exp(model.log_probabilities(np.unique(run), [np.array([clue]) for clue in context])).sum()
        assert 0.98 < total <= 1.0001


SENTENCES = st.lists(st.sampled_from("abc"), max_size=20).map(" ".join)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(SENTENCES, max_size=4), st.lists(SENTENCES, max_size=4), SENTENCES.filter(bool))
def test_the_index_finds_every_occurrence_before_and_after_updates(learned, added, phrase):
    pairs = [Pair(text, text, id=number) for number, text in enumerate(learned + added)]
    lexicon = Lexicon.learn(pairs[: len(learned)])
    for pair in pairs[len(learned) :]:
        lexicon.update([pair], [])
    for wanted in (phrase[:3], *filter(None, learned + added)):
        tokens = tuple(lexicon.source.vocabulary.id(key) for key in wanted.split())
        phrases = lexicon.direction(False).phrases
        assert phrases.evidence(tokens).pair_ids == {pair.id for pair in pairs if wanted in pair.source}
        assert (phrases.whole(tokens, frozenset()) is not None) == (wanted in learned + added)
