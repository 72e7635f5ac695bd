"""What every judge checks, however few pairs it has: the placeholders and the glossary."""

from dataclasses import replace

from ...core.placeholders import are_intact
from ...core.verdicts import Reason, Verdict
from ...stores.term_index import TermIndex
from .score import CONTENT_FAULT_FACTOR
from .terms import breaks_glossary


def with_rules(verdict: Verdict, source: str, output: str, glossary: TermIndex) -> Verdict:
    if Reason.EMPTY in verdict.reasons:
        return verdict
    if not are_intact(source, output):
        return replace(verdict, score=0.0, reasons=(*verdict.reasons, Reason.PLACEHOLDERS))
    if not verdict.hard_failure and breaks_glossary(glossary, source, output):
        score = verdict.score * CONTENT_FAULT_FACTOR
        return replace(verdict, score=score, reasons=(*verdict.reasons, Reason.GLOSSARY))
    return verdict
