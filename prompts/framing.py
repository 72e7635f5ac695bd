"""What a template needs to keep users' text apart from its own words."""

from ..core.languages import LanguagePair
from ..core.placeholders import placeholders_in
from ..core.traps import may_trap

FENCE = '"""'


def fenced(text: str, languages: LanguagePair) -> str:
    """Lines that could pass for the prompt's own go between marks that they do not hold. Others stay bare."""
    if len(text.splitlines()) < 2 or not may_trap(text, languages):
        return text
    fence = FENCE
    while fence in text:
        fence += fence
    return f"{fence}{text}{fence}"


GLOBALS = {"fenced": fenced, "may_trap": may_trap, "placeholders_in": placeholders_in}
