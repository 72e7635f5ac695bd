"""Plural rules, and which of an entry's two texts each form translates."""

import gettext
import re
from dataclasses import dataclass

from ...core.languages import Language
from ...core.placeholders import placeholders_in
from . import directives
from .entries import Entry

Rule = list[list[int]]
"""For each form, the numbers that take it."""

_MAX_FORMS = 20
_NUMBERS = [*range(1001), 1_000_000]
_NUMBERS_SHOWN = 6
# With fewer numbers than this, msgfmt lets a form spell its number out.
_MANY_NUMBERS = 5
_RULE = re.compile(r"nplurals\s*=\s*(\d{1,2})\s*;\s*plural\s*=([^;]+)")


@dataclass(frozen=True, slots=True)
class Form:
    """One msgstr of an entry."""

    source: str
    context: str
    notes: tuple[str, ...] = ()
    may_omit: bool = False


def rule_from(plural_forms: str) -> Rule | None:
    """None unless this is a working value for the header's Plural-Forms."""
    found = _RULE.search(plural_forms)
    if not found or int(found[1]) > _MAX_FORMS:
        return None
    rule: Rule = [[] for _ in range(int(found[1]))]
    try:
        form_of = gettext.c2py(found[2].strip())
        for number in _NUMBERS:
            rule[form_of(number)].append(number)
    except (ValueError, SyntaxError, ZeroDivisionError, IndexError):
        return None
    return rule


def usual_plural_forms(language: Language) -> str:
    """Empty for a language that Babel's table lacks, where Babel itself would answer as for English."""
    from babel.messages.plurals import PLURALS

    known = PLURALS.get(language.tag.partition("-")[0])
    return "nplurals={}; plural={};".format(*known) if known else ""


def forms_of(entry: Entry, rule: Rule | None) -> list[Form]:
    """With no rule, the entry's first msgstr is taken for the singular."""
    if entry.plural is None:
        return [Form(entry.msgid, entry.context)]
    forms = []
    for index, numbers in enumerate(rule or [[1], *([] for _ in entry.msgstrs[1:])]):
        shown = ", ".join(map(str, numbers[:_NUMBERS_SHOWN])) + "…" * (len(numbers) > _NUMBERS_SHOWN)
        notes = (f"Use the plural form that goes with a count of {shown}.",) if numbers else ()
        may_omit = len(numbers) < _MANY_NUMBERS
        if 1 in numbers and numbers != _NUMBERS and _can_stand_for(entry, entry.plural, may_omit):
            forms.append(Form(entry.msgid, entry.context, notes, may_omit))
        else:
            # The forms share one text, so only a context keeps their translations apart in the memory.
            context = ", ".join(filter(None, (entry.context, f"plural form {index}")))
            forms.append(Form(entry.plural, context, notes, may_omit))
    return forms


def _can_stand_for(entry: Entry, plural: str, may_omit: bool) -> bool:
    """ "One file" will not do for a form that also serves 21 and 31."""
    has_all = len(placeholders_in(entry.msgid)) >= len(placeholders_in(plural))
    return (has_all or may_omit) and directives.fits(entry.flags, plural, entry.msgid, may_omit=may_omit)
