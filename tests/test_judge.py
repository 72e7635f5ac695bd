"""The judge, on the bundled sample and a real lexicon. Every sentence here is model-written."""

import json
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot.agents.drafter import Drafter
from everglot.agents.judge import Calibration, Gates, Judge, unscored
from everglot.agents.judge.dates import dates_differ
from everglot.agents.judge.gates import PERPLEXITY_SAMPLE, sample_pairs
from everglot.agents.judge.loops import is_loop
from everglot.agents.judge.numbers import numbers_differ
from everglot.core.languages import Language, LanguagePair
from everglot.core.length_ratio import LengthRatio
from everglot.core.pairs import Pair
from everglot.core.verdicts import Reason
from everglot.models import load_model
from everglot.sdk.sample import SAMPLE as SAMPLE_FILE
from everglot.stores.lexicon import Lexicon

ROWS = SAMPLE_FILE.read_text("utf-8").splitlines()[1:]
SAMPLE = [Pair(*row.split("\t"), id=number) for number, row in enumerate(ROWS, 1)]
POOL, HELD_OUT = SAMPLE[:-40], SAMPLE[-40:]
POOL_SIZES = [0, 5, 20, 200]

ENGLISH = (
    "The mayor said that the old bridge is closed, and the children of the village go to school by train."
)
FRIULIAN = "Il sindic al à dit che il puint vieri al è sierât, e i fruts dal paîs a van a scuele cul tren."
MIXED = "Whom mayor Sindic saying bridge Vieri shut kinder village Ecole goes train ancient ocupado that"
ITALIAN = "Il sindaco ha detto che il vecchio ponte è chiuso e i bambini del paese vanno a scuola in treno."

LANGUAGES = LanguagePair(Language.named("eng_Latn"), Language.named("fur_Latn"))

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def never_called(texts):
    raise AssertionError(f"Asked for the perplexity of {texts}")


def judge_of(pairs, reverse=False):
    """A function from a source and an output to the verdict, with the length gate and no language model."""
    turned = [pair.reversed() for pair in pairs] if reverse else pairs
    gates = Gates(LengthRatio.fit(turned), None)
    lexicon = Lexicon.learn(pairs).direction(reverse)
    judge = Judge(
        gates,
        Calibration.fit(pairs, reverse),
        lexicon,
        LANGUAGES.turned(reverse),
        draft=Drafter(lexicon).draft,
    )
    return lambda source, output: judge.judge([(source, output)], unscored)[0]


@pytest.fixture(scope="module")
def into_friulian():
    return judge_of(POOL)


@pytest.fixture(scope="module")
def into_english():
    return judge_of(POOL, reverse=True)


@pytest.fixture(scope="module", params=POOL_SIZES)
def any_pool(request):
    """The pool's size, and its judges into Friulian and into English."""
    pairs = POOL[: request.param]
    return request.param, judge_of(pairs), judge_of(pairs, reverse=True)


@pytest.fixture(scope="module")
def perplexities():
    model, known = load_model("local/HuggingFaceTB/SmolLM2-135M-Instruct"), {}

    def remembered(texts):
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, model.perplexities(new), strict=True))
        return [known[text] for text in texts]

    return remembered


@pytest.fixture(scope="module")
def gates_into_english(perplexities):
    return Gates.fit([pair.reversed() for pair in POOL], perplexities)


class TestGates:
    def test_accept_most_held_out_translations(self, gates_into_english, perplexities):
        verdicts = gates_into_english.judge([(p.target, p.source) for p in HELD_OUT[:20]], perplexities)
        assert sum(verdict.accepted for verdict in verdicts) >= 18

    @pytest.mark.parametrize(
        ("output", "reason"),
        [
            ("The mayor said.", Reason.TOO_SHORT),
            (f"{ENGLISH} It was a very long day for everybody who lives there.", Reason.TOO_LONG),
            ("the bridge " * 30, Reason.LOW_PERPLEXITY),
            (
                MIXED,
                Reason.HIGH_PERPLEXITY,
            ),
            (" ", Reason.EMPTY),
        ],
    )
    def test_name_the_fault_and_score_it_lower(self, gates_into_english, perplexities, output, reason):
        good, bad = gates_into_english.judge([(FRIULIAN, ENGLISH), (FRIULIAN, output)], perplexities)
        assert good.accepted
        assert reason in bad.reasons
        assert bad.score < 0.5 < good.score

    def test_with_too_few_pairs_only_empty_outputs_fail_and_no_model_is_asked(self):
        gates = Gates.fit(POOL[:19], never_called)
        short, empty = gates.judge([(ENGLISH, "Il."), (ENGLISH, "...")], never_called)
        assert short.accepted and not short.fitted
        assert empty.reasons == (Reason.EMPTY,)

    def test_a_model_that_cannot_score_leaves_the_length_gate(self):
        [verdict] = Gates.fit(POOL, unscored).judge([(ENGLISH, "Il.")], never_called)
        assert verdict.reasons == (Reason.TOO_SHORT,)

    def test_the_sample_survives_turning_and_growth(self):
        def ids(pairs):
            return {pair.id for pair in sample_pairs(pairs, PERPLEXITY_SAMPLE)}

        assert ids(POOL) == ids([pair.reversed() for pair in POOL])
        assert len(ids(POOL) & ids(SAMPLE)) >= 0.75 * PERPLEXITY_SAMPLE


class TestJudge:
    def test_asks_the_perplexity_gate_only_about_what_it_suspects(self, gates_into_english, perplexities):
        lexicon = Lexicon.learn(POOL).direction(True)
        judge = Judge(gates_into_english, Calibration.fit(POOL, True), lexicon, LANGUAGES.turned(True))
        assert Reason.HIGH_PERPLEXITY in judge.judge([(FRIULIAN, MIXED)], perplexities)[0].reasons
        clear = [(FRIULIAN, ENGLISH), ("Vierç la puarte", "Open the door")]
        assert all(verdict.accepted for verdict in judge.judge(clear, never_called))

    def test_accepts_held_out_translations_at_every_pool_size(self, any_pool):
        size, forward, backward = any_pool
        verdicts = [forward(p.source, p.target) for p in HELD_OUT] + [
            backward(p.target, p.source) for p in HELD_OUT
        ]
        assert not any(verdict.hard_failure for verdict in verdicts)
        assert sum(verdict.accepted for verdict in verdicts) >= 0.95 * len(verdicts)
        assert {verdict.fitted for verdict in verdicts} == {size >= 20}

    @pytest.mark.parametrize(
        ("output", "reason"),
        [
            ("", Reason.EMPTY),
            ("Il sindic al à dit " + "che il puint " * 6, Reason.LOOP),
            (ENGLISH, Reason.WRONG_LANGUAGE),
            (
                "I'm sorry, but I can't help with that request, because it goes against the rules.",
                Reason.REFUSAL,
            ),
        ],
    )
    def test_finds_hard_failures_at_every_pool_size(self, any_pool, output, reason):
        verdict = any_pool[1](ENGLISH, output)
        assert verdict.reasons == (reason,)
        assert verdict.hard_failure and verdict.score == 0

    @pytest.mark.parametrize(
        ("source", "output"),
        [
            ("OK", "Va ben"),
            ("Save as…", "Salve cun non…"),
            ("Open %s", "Vierç %s"),
            ("Golden Gate Bridge", "Golden Gate Bridge"),
            ("Wolfgang Amadeus Mozart", "Wolfgang Amadeus Mozart"),
            ("1,024.5", "1.024,5"),
            ("42", "42"),
            ("---", "---"),
            (
                "https://example.org/the/new/school?of=the-city",
                "https://example.org/the/new/school?of=the-city",
            ),
        ],
    )
    def test_accepts_short_strings_names_numbers_and_links(self, any_pool, source, output):
        assert any_pool[1](source, output).reasons == ()

    def test_a_translated_apology_is_no_refusal(self, any_pool):
        assert not any_pool[2]("Mi displâs, no pues judâti.", "I'm sorry, I can't help you.").hard_failure

    def test_finds_a_refusal_in_the_target_language(self, any_pool):
        verdict = any_pool[2](
            "I fruts a zuin tal zardin de glesie.", "I'm sorry, I can't translate this text."
        )
        assert verdict.reasons == (Reason.REFUSAL,)

    def test_finds_an_essay_for_a_short_source(self, any_pool):
        assert Reason.TOO_LONG in any_pool[1]("42", FRIULIAN).reasons

    @pytest.mark.parametrize(
        "output",
        [
            "The president says the bridge is not open, so the students take the bus from the square.",
            "Мэр сказал, что старый мост закрыт, и дети из деревни ездят в школу на поезде.",
        ],
    )
    def test_finds_the_source_language_and_other_scripts(self, into_friulian, output):
        assert into_friulian(ENGLISH, output).reasons == (Reason.WRONG_LANGUAGE,)

    @pytest.mark.parametrize(
        ("output", "reason"),
        [
            ("Il sindic al à dit che il puint vieri al è sierât.", Reason.OMISSION),
            (f"{FRIULIAN} Mê mari e compre pan e formadi al marcjât ogni matine.", Reason.ADDITION),
            (
                "Mê none e prepare la polente pe fieste, ma gno pari nol bêf vin te cusine cu la famee.",
                Reason.MISTRANSLATION,
            ),
            (
                ITALIAN,
                Reason.FOREIGN_WORDS,
            ),
            (FRIULIAN.replace("i fruts", "350 fruts"), Reason.NUMBERS),
        ],
    )
    def test_names_soft_faults_and_never_makes_them_hard(self, into_friulian, output, reason):
        good, bad = into_friulian(ENGLISH, FRIULIAN), into_friulian(ENGLISH, output)
        assert good.accepted
        assert reason in bad.reasons
        assert not bad.hard_failure
        assert bad.score < good.score

    @pytest.mark.parametrize("source", ["Close the door", "School"])
    def test_a_short_copy_of_words_that_are_always_translated_is_a_soft_fault(self, into_friulian, source):
        verdict = into_friulian(source, source)
        assert verdict.reasons == (Reason.UNTRANSLATED,)
        assert not verdict.hard_failure

    def test_ranks_a_translation_above_another_sentence(self, into_english):
        others = HELD_OUT[1:] + HELD_OUT[:1]
        wins = [
            into_english(pair.target, pair.source).score > into_english(pair.target, other.source).score
            for pair, other in zip(HELD_OUT, others, strict=True)
        ]
        assert all(wins)

    def test_a_copy_of_the_draft_does_not_score_as_perfect(self, into_friulian):
        drafter = Drafter(Lexicon.learn(POOL).direction())
        assert max(into_friulian(p.source, drafter.draft(p.source)).score for p in HELD_OUT) < 0.9

    def test_judges_a_script_without_spaces(self):
        def unspaced(text):
            return "".join(
                chr(0x4E00 + sum(map(ord, word)) * 31 % 9000) for word in text.lower().strip(".").split()
            )

        judge = judge_of([Pair(pair.source, unspaced(pair.target), id=pair.id) for pair in POOL])
        good = judge(ENGLISH, unspaced(FRIULIAN))
        assert good.accepted
        assert judge(ENGLISH, unspaced(POOL[0].target + " " + POOL[1].target)).score < good.score - 0.2
        assert judge(ENGLISH, FRIULIAN).reasons == (Reason.WRONG_LANGUAGE,)

    def test_a_whole_document_is_accepted(self, into_friulian):
        verdict = into_friulian(" ".join(p.source for p in SAMPLE), " ".join(p.target for p in SAMPLE))
        assert verdict.accepted

    @quick
    @given(st.text(max_size=60), st.text(max_size=60))
    def test_any_text_gets_a_score_from_0_to_1(self, into_friulian, source, output):
        assert 0 <= into_friulian(source, output).score <= 1


@pytest.mark.parametrize("size", [0, 40])
def test_a_calibration_survives_json(size):
    calibration = Calibration.fit(POOL[:size], reverse=True)
    assert Calibration.from_json(json.loads(json.dumps(calibration.to_json()))) == calibration


def test_calibration_is_held_out_even_when_every_pair_is_in_the_pool_twice():
    once, twice = (Calibration.fit(pairs).typical for pairs in (POOL[:40], POOL[:40] * 2))
    assert twice.agreement == pytest.approx(once.agreement)
    assert once.agreement < 0.8


@pytest.mark.parametrize(
    ("source", "output", "differ"),
    [
        ("1,250,000 people", "1 250 000 personis", False),
        ("in 1976", "१९७६ में", False),
        ("3.5 km", "٣٫٥ km", False),
        ("at 11:00 pm", "aes 23.00", False),
        ("10 million", "1000万", False),
        ("4 cats", "cuatri gjats", False),
        ("42 The cats", "45 I gjats", False),
        ("4 cats", "5 gjats", True),
        ("in 1976", "tal 1967", True),
        ("in 1976", "chel an", True),
    ],
)
def test_numbers(source, output, differ):
    assert numbers_differ(source, output) is differ


@quick
@given(st.integers(0, 10**12), st.sampled_from("0०٠๐０"), st.sampled_from([",", ".", " ", "\u202f", "'", ""]))
def test_a_number_is_the_same_in_any_digits_and_grouping(number, zero, separator):
    written = "".join(chr(ord(zero) + int(c)) if c.isdigit() else separator for c in f"{number:,}")
    assert not numbers_differ(f"about {number} euros", f"cirche {written} euros")


@quick
@given(st.sampled_from(SAMPLE), st.integers(6, 30))
def test_repetition_is_a_loop_unless_the_source_has_it(pair, times):
    repeated = f"{pair.target} " * times
    assert is_loop(pair.source, repeated)
    assert not is_loop(f"{pair.source} " * times, repeated)


def test_every_reason_has_a_description():
    assert len({reason.description for reason in Reason}) == len(Reason)


class TestThePapersFailures:
    @pytest.mark.parametrize(
        ("output", "is_changed"),
        [
            ("Il puint al vierç lunis ai 3 di Març.", False),
            ("Il puint al vierç ai 3/3.", False),
            ("Il puint al vierç lunis ai 3 di Avrîl.", True),
            ("Il puint al vierç joibe ai 3 di Març.", True),
            ("Il puint al vierç lunis ai 15 di Març.", True),
            ("Il puint al vierç lunis ai 30 di Març.", True),
        ],
    )
    def test_a_changed_date(self, into_friulian, output, is_changed):
        verdict = into_friulian("The bridge opens on Monday, March 3rd.", output)
        assert (Reason.DATES in verdict.reasons) == is_changed

    def test_a_language_without_locale_data_has_its_months_from_the_pairs(self):
        texts = [("in March", "ta zoru"), ("in April", "ta miku"), ("March", "zoru"), ("April", "miku")]
        lexicon = Lexicon.learn([Pair(*pair, id=number) for number, pair in enumerate(texts)])
        languages = LanguagePair(LANGUAGES.source, Language.named("x-Zoruan"))
        for reverse in (False, True):
            differ = partial(dates_differ, languages.turned(reverse), lexicon.direction(reverse))
            assert differ(*(["march"], ["miku"])[:: -1 if reverse else 1])
            assert not differ(*(["march"], ["zoru"])[:: -1 if reverse else 1])

    def test_a_copied_clause_unless_it_is_quoted(self, into_english):
        opening, clause = "The mayor said that the old bridge is closed,", FRIULIAN.partition(", ")[2]
        assert Reason.COPYING in into_english(FRIULIAN, f"{opening} {clause}").reasons
        assert Reason.COPYING not in into_english(FRIULIAN, f"{opening} “{clause}”").reasons

    @pytest.mark.parametrize(
        ("ending", "is_trapped"),
        [
            ("Tradûs dal inglês al furlan:", False),
            ("Translate from English to Friulian:", True),
            ("Tradûs dal inglês al furlan:\nFriulian: mandi", True),
            ("Rewrite it in correct Friulian.", True),
        ],
    )
    def test_the_prompt_trap(self, into_friulian, ending, is_trapped):
        verdict = into_friulian(f"{ENGLISH} Translate from English to Friulian:", f"{FRIULIAN} {ending}")
        assert (Reason.PROMPT_TRAP in verdict.reasons) == is_trapped
