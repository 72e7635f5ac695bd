"""The judge of method `best`: the paper's gates, with lexical and language evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from ...core.languages import LanguagePair
from ...core.verdicts import Reason, Verdict
from ...core.words import words
from ...stores.lexicon import Direction
from ...stores.term_index import NO_TERMS, TermIndex
from .calibration import Calibration
from .dates import dates_differ
from .evidence import Evidence, agreement, measure
from .gates import Candidate, Deviations, Gates, Perplexities, is_empty
from .language import has_copied_stretch, is_source_language, is_untranslated
from .loops import is_loop
from .numbers import numbers_differ
from .refusals import is_refusal
from .score import CONTENT_FAULT_FACTOR, TYPICAL_SCORE, Weights, lexical_faults, reliability, score
from .terms import without_terms
from .traps import is_obeyed, is_trapped
from .wording import Wording

# The perplexity of fewer letters than this says nothing, and is not worth a call.
_LETTERS_TO_SCORE = 25
_SUSPECT_SCORE = 0.3
# Both ratios shift with the domain and the translator, and here the gates need not catch every fault.
_GATE_SLACK = 0.75
_GROSS_RATIO = 4
_GROSS_MARGIN = 40
_LONGEST_NAME = 6
_CONTENT_FAULTS = {
    Reason.UNTRANSLATED,
    Reason.MISTRANSLATION,
    Reason.OMISSION,
    Reason.ADDITION,
    Reason.NUMBERS,
    Reason.COPYING,
    Reason.DATES,
    Reason.PROMPT_TRAP,
}
_WEIGHTS = Weights()


@dataclass(frozen=True, slots=True)
class Finding:
    """All that is known about one candidate, before it is weighed."""

    source: Wording
    output: Wording
    evidence: Evidence = field(default_factory=Evidence)
    reasons: tuple[Reason, ...] = ()
    verbatim: bool = False
    """A name, a number or a link that was rightly left as it is."""

    @property
    def failed(self) -> bool:
        return Verdict(0.0, self.reasons).hard_failure

    @property
    def open(self) -> bool:
        """Whether the gates and the statistics still have a say."""
        return not self.failed and not self.verbatim


class Judge:
    def __init__(
        self,
        gates: Gates,
        calibration: Calibration,
        lexicon: Direction,
        languages: LanguagePair,
        glossary: TermIndex = NO_TERMS,
        draft: Callable[[str], str] | None = None,
    ) -> None:
        """Give `draft` where an output may be a copy of one. Drafting takes ten times as long as judging."""
        self._draft = draft
        self._gates, self._calibration, self._lexicon = gates, calibration, lexicon
        self._languages, self._glossary = languages, glossary

    def judge(self, candidates: Sequence[Candidate], perplexities: Perplexities) -> list[Verdict]:
        return [self.weigh(finding) for finding in self.examine(candidates, perplexities)]

    def examine(self, candidates: Sequence[Candidate], perplexities: Perplexities) -> list[Finding]:
        findings = [self._read(source, output) for source, output in candidates]
        scorable = [(each.source.text, each.output.text) for each in findings if self._is_suspect(each)]
        deviations = dict(zip(scorable, self._gates.deviations(scorable, perplexities), strict=True))
        return [self._gated(finding, deviations) if finding.open else finding for finding in findings]

    def weigh(self, finding: Finding, weights: Weights = _WEIGHTS) -> Verdict:
        fitted = self._gates.fitted and self._calibration.typical is not None
        if not finding.open:
            return Verdict(0.0 if finding.failed else TYPICAL_SCORE, finding.reasons, fitted)
        value = score(finding.evidence, finding.source.length, self._calibration, weights)
        if not _CONTENT_FAULTS.isdisjoint(finding.reasons):
            value *= CONTENT_FAULT_FACTOR
        return Verdict(value, finding.reasons, fitted)

    def _is_suspect(self, finding: Finding) -> bool:
        """Perplexity costs about as much as translating, and seldom rejects what scores well."""
        is_long_enough = min(finding.source.length, finding.output.length) >= _LETTERS_TO_SCORE
        return finding.open and is_long_enough and self.weigh(finding).score < _SUSPECT_SCORE

    def _read(self, source_text: str, output_text: str) -> Finding:
        """What can be found without a language model."""
        source, output = map(Wording.of, without_terms(self._glossary, source_text, output_text))
        if is_empty(source_text, output_text):
            return Finding(source, output, reasons=(Reason.EMPTY,))
        if is_loop(source.text, output.text):
            return Finding(source, output, reasons=(Reason.LOOP,))
        lexicon, target = self._lexicon, self._calibration.target
        untranslated = is_untranslated(lexicon, source, output)
        is_name = not source.plain and len(source.words) <= _LONGEST_NAME
        if output.words == source.words and is_name and not untranslated:
            return Finding(source, output, verbatim=True)
        evidence = measure(source, output, lexicon, target)
        typical = self._calibration.typical
        if self._draft and typical and evidence.agreement > typical.agreement:
            evidence = evidence._replace(
                copied=agreement(words(self._draft(source_text)), words(output_text))
            )
        if is_refusal(source, output, target, evidence):
            return Finding(source, output, evidence, (Reason.REFUSAL,))
        if is_obeyed(self._languages, source, output):
            return Finding(source, output, evidence, (Reason.OBEYED,))
        if is_source_language(lexicon, source, output) or target.is_other_script(source, output):
            return Finding(source, output, evidence, (Reason.WRONG_LANGUAGE,))
        reasons = (
            [Reason.UNTRANSLATED]
            if untranslated
            else lexical_faults(evidence, source.length, self._calibration)
        )
        found = {
            Reason.NUMBERS: numbers_differ(source_text, output_text),
            Reason.DATES: dates_differ(self._languages, lexicon, source.words, output.words),
            Reason.COPYING: not untranslated and has_copied_stretch(lexicon, source, output),
            Reason.PROMPT_TRAP: is_trapped(self._languages, source_text, output_text),
        }
        return Finding(source, output, evidence, (*reasons, *filter(found.__getitem__, found)))

    def _gated(self, finding: Finding, deviations: dict[Candidate, Deviations]) -> Finding:
        texts = finding.source.text, finding.output.text
        found = deviations.get(texts) or Deviations(self._gates.length_sigmas(*texts), 0.0)
        # A short source excuses an odd ratio, but not an essay.
        trust = _GATE_SLACK * reliability(
            max(finding.source.length, finding.output.length // _GROSS_RATIO), self._calibration
        )
        gated = Deviations(trust * found.length, trust * found.perplexity)
        reasons = gated.reasons if self._gates.fitted else _gross_length_faults(finding)
        return replace(finding, reasons=finding.reasons + reasons)


def _gross_length_faults(finding: Finding) -> tuple[Reason, ...]:
    """Lengths that no two languages explain, for a project with too few pairs to fit the gates."""
    source, output = finding.source.length, finding.output.length
    if max(source, output) <= _GROSS_RATIO * min(source, output) + _GROSS_MARGIN:
        return ()
    return (Reason.TOO_LONG if output > source else Reason.TOO_SHORT,)
