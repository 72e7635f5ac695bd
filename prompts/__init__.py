"""The prompts: one template file each, and the functions that fill them."""

from .render import (
    PastInstruction,
    first_instruction,
    rewrite_prompt,
    translation_prompt,
    writer_instruction,
)

__all__ = [
    "PastInstruction",
    "first_instruction",
    "rewrite_prompt",
    "translation_prompt",
    "writer_instruction",
]
