"""A project's settings: everglot.toml."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import tomli_w
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from ..core.errors import InputError
from ..core.noise import Sampling
from ..core.recipes import Aid, Monolingual, PromptLanguage, Retrieval, Selection, Template
from ..core.segments import MAX_SEGMENT_CHARACTERS
from ..formats.text import read_text

SETTINGS_FILE = "everglot.toml"
DEFAULT_MODEL = "local/Qwen/Qwen3-1.7B"
DEFAULT_SCORER = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_CHANGE_NO_RESULT = {
    *("teacher", "chroma_url", "prices", "bad_cases_to_improve"),
    *("concurrency", "timeout", "retries", "requests_per_minute", "tokens_per_minute"),
}
_OF_THE_OPTIMIZER = {"optimizer", "held_out_pairs", "search", "proposer"}


def _checked_address(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it must be an address such as http://localhost:8000/v1")
    if parts.username or parts.password or parts.query:
        raise ValueError("it must not hold a key or a query; keys go in the environment")
    return address


Address = Annotated[str, AfterValidator(_checked_address)]
Addresses = Address | Annotated[list[Address], Field(min_length=1)]
"""One server, or several replicas of one model."""
Name = Annotated[str, Field(min_length=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class RecipeSettings(_Section):
    """Parts of `best`'s recipe that the user fixes."""

    instruction: Name | None = None
    shots: int | None = Field(None, ge=0, le=1000)
    retrieval: Retrieval | None = None
    token_budget: int | None = Field(None, ge=1)
    aid: Aid | None = None
    anchor: float | None = Field(None, ge=0)
    latitude: float | None = Field(None, ge=0, le=1)
    repair: bool | None = None
    reuse: bool | None = None
    template: Template | None = None
    line_break: bool | None = None
    prompt_language: PromptLanguage | None = None
    completion: bool | None = None
    beams: int | None = Field(None, ge=1, le=16)
    selection: Selection | None = None
    monolingual: Monolingual | None = None
    pivot: bool | None = None
    chunk_sentences: int | None = Field(None, ge=0, le=1000)
    noise: Sampling | None = None
    noise_ratio: float | None = Field(None, gt=0, le=1)


class Price(_Section):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class Settings(_Section):
    source: str
    target: str
    model: Name = DEFAULT_MODEL
    teacher: Name | None = None
    optimizer: Name | None = None
    scorer: Name | None = None
    draft_model: Name | None = None
    embedder: Name = DEFAULT_EMBEDDER
    api_base: Addresses | None = None
    endpoints: dict[str, Addresses] = {}
    chroma_url: Address | None = None
    concurrency: int | None = Field(None, ge=1, le=1024)
    timeout: float = Field(120, gt=0)
    retries: int = Field(10, ge=0, le=20)
    max_tokens: int | None = Field(None, ge=1)
    context_tokens: int | None = Field(None, ge=1)
    requests_per_minute: int | None = Field(None, ge=1)
    tokens_per_minute: int | None = Field(None, ge=1)
    prices: dict[str, Price] = {}
    style: str = Field("", max_length=MAX_SEGMENT_CHARACTERS)
    seed: int = Field(0, ge=0)
    bad_cases_to_improve: int = Field(10, ge=1)
    held_out_pairs: int = Field(32, ge=1)
    search: Literal["recipe", "instruction"] = "recipe"
    proposer: Literal["writer", "gepa", "miprov2"] = "writer"
    recipe: RecipeSettings = RecipeSettings()

    @classmethod
    def of(cls, values: dict[str, Any]) -> "Settings":
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            # The value is left out of the message, and the cause out of the traceback: it may be a key.
            raise InputError(_explained(error)) from None

    @classmethod
    def read(cls, folder: Path) -> "Settings":
        path = folder / SETTINGS_FILE
        if not path.is_file():
            raise InputError(f"{folder} is not an Everglot project; make one with `everglot init`.")
        try:
            return cls.of(tomllib.loads(read_text(path)))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{path} is not valid TOML: {error}.") from None

    def of_translations(self) -> str:
        """The settings that can change a translation, for the key of one that is kept."""
        return self.model_dump_json(exclude={*_CHANGE_NO_RESULT, *_OF_THE_OPTIMIZER, "api_base", "endpoints"})

    def of_rounds(self) -> str:
        """The settings that can change the outcome of a round of improvement."""
        return self.model_dump_json(exclude=_CHANGE_NO_RESULT)

    def write(self, folder: Path) -> None:
        """The models are always written, so that a new default never changes an existing project."""
        values = self.model_dump(mode="json", exclude_defaults=True) | {
            "model": self.model,
            "embedder": self.embedder,
        }
        (folder / SETTINGS_FILE).write_text(tomli_w.dumps(values), encoding="utf-8")


def _explained(error: ValidationError) -> str:
    first = error.errors()[0]
    # Where a setting has several forms, pydantic adds the form's type to the place.
    name = ".".join(str(part) for part in first["loc"] if "[" not in str(part))
    if first["type"] != "extra_forbidden":
        return f"Bad setting `{name}`: {first['msg'].removeprefix('Value error, ')}."
    if "key" in name.lower():
        return f"Unknown setting `{name}`; keys go in the environment."
    known = [*Settings.model_fields, *(f"recipe.{field}" for field in RecipeSettings.model_fields)]
    close = get_close_matches(name, known, n=1)
    return f"Unknown setting `{name}`" + (f"; did you mean `{close[0]}`?" if close else ".")
