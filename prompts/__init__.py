"""The prompts: one template file each, and the functions that fill them."""

from .render import (
    PastInstruction,
    first_instruction,
    rewrite_prompt,
    stop_marks,
    translation_prompt,
    writer_instruction,
)
from .templates import frame

__all__ = [
    "PastInstruction",
    "first_instruction",
    "frame",
    "rewrite_prompt",
    "stop_marks",
    "translation_prompt",
    "writer_instruction",
]
