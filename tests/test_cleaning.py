import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everglot.agents.cleaning import clean_translation
from everglot.core.languages import Language, LanguagePair

LANGUAGES = LanguagePair(Language.named("fur"), Language.named("en"))
SOURCE, TARGET = "Il gjat al duar.", "The cat sleeps."


@pytest.mark.parametrize(
    "reply",
    [
        "English: {}",
        "**Translation:** {}",
        "Sure! Here is the English translation: {}",
        "Here's what the sentence says:\n\n{}",
        f"Friulian: {SOURCE}\nEnglish: {{}}",
        '"{}"',
        "```text\n{}\n```",
        "<think>gjat is cat\nso: cat</think>\n{}",
        "gjat is cat</think>{}",
        "{}<|im_end|>\nuser",
        "{}\n\nThis is a simple sentence.",
        "{}\nNote: gjat means cat.",
        "{} (Note: gjat means cat)",
        "{}\nFriulian: Il cjan al cor.",
    ],
)
def test_chatter_is_removed(reply):
    assert clean_translation(reply.format(TARGET), SOURCE, LANGUAGES) == TARGET


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("«Mandi»", '"Goodbye"'),
        ("Traduzion: il gjat", "Translation: the cat"),
        ("Ve ca la traduzion:", "Here is the translation:"),
        ("Dopre <think> e </think> cussì", "Use <think> and </think> like so"),
        ("Il segn <|im_end|> al siere", "The mark <|im_end|> closes"),
        ("Un gjat (note: neri)", "A cat (note: black)"),
        ("Liste:\nun\n\nNote: doi", "List:\none\n\nNote: two"),
        ("Al à dit sì e no", '"Yes" and "no"'),
    ],
)
def test_a_translation_that_really_holds_such_text_is_kept_whole(source, target):
    assert clean_translation(target, source, LANGUAGES) == target


def test_a_thought_that_never_ends_leaves_nothing():
    assert clean_translation("<think>The cat", SOURCE, LANGUAGES) == ""


@pytest.mark.parametrize("ending", ["English: {}", "So the translation is:\n\n{}\n\nI hope it helps.", "{}"])
def test_the_conclusion_is_taken_from_a_chain_of_thought(ending):
    reply = (
        "1. In English: gjat is cat.\n" * (ending != "{}") + "2. duar is sleeps.\n" + ending.format(TARGET)
    )
    assert clean_translation(reply, SOURCE, LANGUAGES, reasoning=True) == TARGET


pieces = [
    "a",
    " ",
    "\n",
    '"',
    ":",
    "English:",
    "Note:",
    "```",
    "<think>",
    "</think>",
    "</s>",
    "(",
    ")",
    "Translation",
]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(pieces), min_size=1).map("".join).map(str.strip))
def test_a_reply_that_equals_its_source_is_never_cut(text):
    assert clean_translation(text, text, LANGUAGES) == text
