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
        "<think>a</think><think>b</think>\n\n{}",
        "{}<think>Was that right?</think>",
        "{}\n<think>Was that",
        "[THINK]gjat is cat[/THINK]{}",
        "<|channel|>analysis<|message|>cat<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
        "<|im_start|>assistant\n{}<|im_end|>",
        "<|start_header_id|>assistant<|end_header_id|>\n\n{}<|eot_id|>",
        "<s> {}</s>",
        "{}<｜end▁of▁sentence｜>",
        "Sure!\n{}",
        "Sure, here's the translation.\n\n{}",
        "Certainly! I'd be happy to translate that for you.\n\nHere it is:\n\n{}",
        "Here is the translation of the Friulian sentence into English: {}",
        "Translation (English): {}",
        "Friulian to English translation: {}",
        "### Translation\n{}",
        "Answer: {}",
        'The translation is "{}"',
        f'The English translation of "{SOURCE}" is: "{{}}"',
        f'The sentence "{SOURCE}" translates to "{{}}" in English.',
        f"**Friulian:** {SOURCE}\n\n**English:** {{}}",
        "Voici la traduction :\n{}",
        "Here you go:\n```\nEnglish: {}\n```\nAnything else?",
        "```{}```",
        "```\n{}",
        '"""{}"""',
        "<translation>{}</translation>",
        "'{}'",
        "「{}」",
        '**"{}"**',
        '"{}".',
        "{}\nLet me know if you need more!",
        "{}\nThe word gjat means cat.",
        "{} Note: gjat means cat.",
        "{} *(Literally: the cat (he) sleeps)*",
        '<think>Hm.</think>\nSure! Here is the translation:\n\n"{}"\n\n---\nNotes:\n- gjat: cat</s>',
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
        ("Sì e no", "「是」和「否」"),
        ("'Mandi'", "'Goodbye'"),
        ("`ls` o `dir`", "`ls` or `dir`"),
        ("<s>vecjo</s> gnûf", "<s>old</s> new"),
        ("Rispueste: doi", "Answer: two"),
        ("Sigûr! Ve ca la traduzion che tu âs domandât.", "Sure! Here is the translation you asked for."),
        ("Sigûr!\nO ven.", "Sure!\nI am coming."),
        ("La traduzion e je «gjat».", 'The translation is "cat".'),
        ("Al plûf. Note: puarte la ombrene.", "It rains. Note: bring an umbrella."),
        ("Fâs cussì:\n```\nls\n```", "Do this:\n```\nls\n```"),
        ("Grazie.\nFami savê.", "Thanks.\nLet me know."),
        ("Un.\n\nDoi.", "One.\n\nTwo."),
    ],
)
def test_a_translation_that_really_holds_such_text_is_kept_whole(source, target):
    assert clean_translation(target, source, LANGUAGES) == target


@pytest.mark.parametrize(
    ("source", "reply", "target"),
    [
        ("Dopre </think> chi", "<think>It has </think> in it</think>Use </think> here", "Use </think> here"),
        ("Dopre <think> chi", "<think>It has <think> in", ""),
        ("<s>vecjo</s> gnûf", "<s>old</s> new</s>", "<s>old</s> new"),
        ("Non:", "Here is the translation:\nName:", "Name:"),
        ("Note: al plûf", "Translation: Note: it rains", "Note: it rains"),
        ("Al à dit: mandi", "He said:\ngoodbye", "He said: goodbye"),
        ("Al à dit «sì» e vonde.", '"He said "yes" and no more."', 'He said "yes" and no more.'),
        ("'O soi chi", '"I\'m here"', "I'm here"),
        ("Sigûr!", "Of course!\n\nIt is a common reply.", "Of course!"),
        ("Sigûr! O ven doman di matine.", "Sure!\nI am coming tomorrow.", "Sure! I am coming tomorrow."),
        ("Al plûf. O resti a cjase.", "It rains.\n\nI stay home.\n\nEnjoy!", "It rains. I stay home."),
        ("Un.\nDoi.", "Here it is:\nOne.\nTwo.\n\nBoth are numbers.", "One.\nTwo."),
        ("Un\ndoi", "One two\n\nNote: I joined them", "One two"),
        ("Fâs:\n```\nls\n```", "```markdown\nDo:\n```\nls\n```\n```", "Do:\n```\nls\n```"),
    ],
)
def test_chatter_is_told_from_the_same_text_in_the_translation(source, reply, target):
    assert clean_translation(reply, source, LANGUAGES) == target


def test_no_sample_translation_is_changed(sample):
    for source, target in sample:
        assert clean_translation(target, source, LANGUAGES) == target
        assert clean_translation(source, target, LANGUAGES.turned(True)) == source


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
    "Sure!",
    "'",
    "*",
    "<|im_end|>",
]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(pieces), min_size=1).map("".join).map(str.strip))
def test_a_reply_that_equals_its_source_is_never_cut(text):
    assert clean_translation(text, text, LANGUAGES) == text
