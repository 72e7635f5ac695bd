"""A limit on what a stretch of work may spend on models."""

from dataclasses import dataclass, field

from .chat import Usage
from .errors import InputError


@dataclass
class Budget:
    calls: int | None = None
    tokens: int | None = None
    cost: float | None = None
    """In US dollars."""
    spent: Usage = field(default_factory=Usage)

    def __post_init__(self) -> None:
        for name in ("calls", "tokens", "cost"):
            if (limit := getattr(self, name)) is not None and not limit >= 0:
                raise InputError(f"A budget's {name} must be 0 or more, not {limit}.")

    def broken_by(self, more: Usage) -> str | None:
        """The limit that this further usage would pass, in words."""
        total = self.spent + more
        if self.calls is not None and total.calls > self.calls:
            return f"{self.calls:,} calls"
        if self.tokens is not None and total.tokens > self.tokens:
            return f"{self.tokens:,} tokens"
        if self.cost is not None and total.cost > self.cost:
            return f"${self.cost:g}"
        return None
