"""An output's perplexity as evidence, counted only as far as the scoring model knows the language."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from ...stores.lexicon.tokens import split
from .gates import Perplexities, log_perplexities

# How much the log perplexity rises when a sentence is read backwards: in a language that the model does
# not know, and in one that it does.
_STRANGER_RISE = 1.5
_SPEAKER_RISE = 3.0


@dataclass(frozen=True, slots=True)
class Fluency:
    typical: float = 0.0
    trust: float = 0.0
    """From 0 to 1. A model that does not know a language prefers its big neighbour, so it must not count."""

    @classmethod
    def fit(cls, examples: Sequence[str], perplexities: Perplexities) -> "Fluency":
        """`examples` are a few trusted sentences of the target language."""
        backwards = {text: "".join(reversed(split(text))).strip() for text in examples}
        logs = log_perplexities([*backwards, *backwards.values()], perplexities)
        scored = [text for text in examples if text in logs and backwards[text] in logs]
        if not scored:
            return cls()
        rise = median(logs[backwards[text]] - logs[text] for text in scored)
        trust = (rise - _STRANGER_RISE) / (_SPEAKER_RISE - _STRANGER_RISE)
        return cls(median(logs[text] for text in scored), min(max(trust, 0.0), 1.0))

    def of(self, texts: Sequence[str], perplexities: Perplexities) -> dict[str, float]:
        """Above 0 for a text that is more fluent than the examples; texts it cannot tell are left out."""
        logs = log_perplexities(texts, perplexities) if self.trust else {}
        return {text: self.trust * (self.typical - value) for text, value in logs.items()}
