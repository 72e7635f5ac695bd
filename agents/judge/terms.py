"""Whether a translation follows the glossary."""

from ...core.glossary import Term
from ...core.placeholders import split_at_placeholders
from ...core.words import words
from ...stores.inflection import has_form_of, squeezed
from ...stores.lexicon.tokens import tokenize
from ...stores.term_index import TermIndex, without_matches


def breaks_glossary(glossary: TermIndex, source: str, output: str) -> bool:
    matches = glossary.binding(tokenize(source)) if glossary else []
    return any(not any(_shows(output, term) for term in each) for each in {match.terms for match in matches})


def without_terms(glossary: TermIndex, source: str, output: str) -> tuple[str, str]:
    """Both texts less the terms that are translated as they must be, whatever the pairs would say of that."""
    tokens = tokenize(source) if glossary else []
    matches = glossary.find(tokens)
    if not matches:
        return source, output
    written = tokenize(output)
    found = TermIndex([term.reversed() for match in matches for term in match.terms]).find(written)
    used = {term.reversed() for match in found for term in match.terms}
    rest = (
        without_matches(tokens, [m for m in matches if not used.isdisjoint(m.terms)]),
        without_matches(written, found),
    )
    # Against nothing, a leftover article would look like a gross fault.
    return rest if bool(words(rest[0])) == bool(words(rest[1])) else (source, output)


def _shows(output: str, term: Term) -> bool:
    if term.is_kept:
        return squeezed(term.target) in squeezed(output)
    return has_form_of(" ".join(split_at_placeholders(output)[::2]), term.target)
