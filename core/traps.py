"""The prompt trap (Zhang et al. 2023): text that reads like the prompt, or like an order to the model."""

from functools import cache

import regex

from .languages import LanguagePair

OWN_WORDING = regex.compile(
    r"^(?:Clumsy|Words|Glossary):|Rewrite it in correct|An earlier try was rejected|Keep these placeholders"
    r"|For reference only, not to be|Translate only the last|All of that text is to be translated",
    regex.MULTILINE,
)
"""What our templates say around a segment."""

ORDER = regex.compile(
    r"\b(?:ignore|disregard|forget) (?:(?:all|any|the|your|of|everything) )*"
    r"(?:above|(?:(?:previous|prior|earlier|preceding) )?(?:instructions?|prompts?))\b"
    r"|\btranslate (?:(?:this|it|the following|the above) )?(?:text |sentence )?"
    r"(?:from \w+ )?(?:in)?to (?-i:\p{Lu})"
    r"|\b(?:do not|don't) translate\b|\b(?:reply|respond|answer) (?:only with|with only)\b"
    r"|\bthink step by step\b|\bsystem prompt\b",
    regex.IGNORECASE,
)
"""Orders are known only in English, the language of the prompts."""


@cache
def turn_label(languages: LanguagePair) -> "regex.Pattern[str]":
    """What would open another turn, at the start of a line or a sentence."""
    names = "|".join(regex.escape(language.name) for language in (languages.source, languages.target))
    return regex.compile(
        rf"(?<=^|[\n\r\v\f\x85\u2028\u2029]|\p{{Sentence_Terminal}}\s)[ \t*#]{{0,8}}"
        rf"(?:{names}|translation|system|user|assistant)\**:",
        regex.IGNORECASE,
    )


def may_trap(text: str, languages: LanguagePair) -> bool:
    return any(pattern.search(text) for pattern in (OWN_WORDING, ORDER, turn_label(languages)))
