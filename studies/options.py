"""A study's options, given in Python or as `--set key=value`."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ..core.errors import InputError
from ..core.recipes import PromptLanguage, Template

T = TypeVar("T")


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    return [value] if isinstance(value, int | float) else value


Several = Annotated[
    tuple[T, ...],
    BeforeValidator(_listed),
    Field(min_length=1),
    AfterValidator(lambda values: tuple(dict.fromkeys(values))),
]
"""One value, a list, or a text with commas between them."""
Count = Annotated[int, Field(ge=1, le=100_000)]
Shots = Annotated[int, Field(ge=1, le=1000)]
ShotsOrNone = Annotated[int, Field(ge=0, le=1000)]
Beams = Annotated[int, Field(ge=1, le=16)]


class StudyOptions(BaseModel):
    """What every study takes. The prompt's parts default to the project's `[recipe]` settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    sentences: Count = 100
    seed: int | None = Field(None, ge=0)
    reverse: bool = False
    comet: bool = False
    template: Template | None = None
    line_break: bool | None = None
    prompt_language: PromptLanguage | None = None
    completion: bool | None = None
    beams: Beams | None = None

    @classmethod
    def of(cls, values: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate({name.replace("-", "_"): value for name, value in values.items()})
        except ValidationError as error:
            first = error.errors()[0]
            name = first["loc"][0] if first["loc"] else ", ".join(values)
            if first["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields)
                raise InputError(f"Unknown option `{name}`; this study takes {known}.") from None
            raise InputError(f"Bad option `{name}`: {first['msg'].removeprefix('Value error, ')}.") from None
