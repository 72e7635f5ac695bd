"""Making a draft follow the glossary."""

from collections.abc import Iterable, Iterator, Sequence

from ...stores.inflection import Likeness, has_form_of
from ...stores.lexicon.tokens import Token, tokenize
from ...stores.term_index import Match
from .candidates import Candidates
from .options import Features, Step, Word


def steps_with_terms(
    steps: Iterable[Step], matches: Sequence[Match], tokens: Sequence[Token], candidates: Candidates
) -> Iterator[Step]:
    """Where a term stands, only its translation is left: the glossary's, or a learned phrase that has it."""
    at = {place: match for match in matches for place in range(match.start, match.end)}
    inflected = set()
    for step in steps:
        touched = {at[place] for place in range(step.start, step.end) if place in at}
        if all(
            step.start <= match.start and match.end <= step.end and follows(step.option.words, match)
            for match in touched
        ):
            inflected |= {m for m in touched if m[:2] == step[:2] and m.likeness is not Likeness.SAME}
            yield step
    for match in matches:
        if match not in inflected:
            features = Features(phrase=1, long_phrase=match.end - match.start - 1)
            (option,) = candidates.described([(_words(match, tokens[match.start : match.end]), features)])
            yield Step(match.start, match.end, option)


def follows(words: Sequence[Word], match: Match) -> bool:
    """An inflected term may take a learned inflection of its translation. A copy is no such thing."""
    if match.likeness is not Likeness.SAME:
        learned = " ".join(word.form for word in words)
        return any(has_form_of(learned, term.target) for term in match.terms)
    keys = "\0".join(["", *(word.key for word in words), ""])
    return any(
        "\0".join(["", *(token.key for token in tokenize(term.target)), ""]) in keys
        for term in match.terms
        if not term.is_kept
    )


def _words(match: Match, found: Sequence[Token]) -> tuple[Word, ...]:
    """The preferred translation as the glossary writes it, unless the text departs from its case."""
    term, text = match.terms[0], "".join(token.space + token.text for token in found).lstrip()
    target = text if term.is_kept else term.target
    if text.isupper() and not term.source.isupper():
        target = target.upper()
    elif text[0].islower() and term.source[0].isupper() and target.split()[0].istitle():
        target = " ".join(word.lower() if word.istitle() else word for word in target.split())
    return tuple(
        Word(token.key, token.text, None, bool(token.space) if place else None)
        for place, token in enumerate(tokenize(target))
    )
