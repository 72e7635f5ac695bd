"""Putting a request as one server takes it, and reading its reply."""

import re
from dataclasses import replace
from typing import Any

from ...core.chat import Reply, Request, Usage, as_text
from ...core.errors import ModelError
from ..base import ModelOptions
from .catalogue import OLLAMA, VLLM, Profile, prompt_tokens
from .faults import NO_SYSTEM_ROLE, choices_in, overflow

_LEAST_ROOM = 256
_THINKING_ROOM = 8192
_TOKENIZER_MARGIN = 1.25
_ROOM_CHARACTERS_A_TOKEN = 8
"""A request has room for twice the expected reply, and the thriftiest token holds about four characters."""
_OLLAMA_CONTEXTS = (8192, 16384, 32768)
_OPTIONAL = re.compile(r"\b(?:temperature|seed|stop|max_tokens|max_completion_tokens|chat_template_kwargs)\b")
_SYSTEM = "system"
_BROKEN_OFF = ("abort", "error", "network_error")
_THOUGHT_LIKE = re.compile(r"<(think|thinking)>.*</\1>", re.DOTALL)
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}

# Servers of open models read these in a message as the tokens that open and end turns.
_CONTROL_TOKEN = re.compile(
    r"<(?=[|｜][^\s<>]{1,40}>|\w{1,30}\|>|/?s>|(?:start|end)_of_\w{1,20}>|[be]os>|</?SYS>>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)
_JOINER = "\u2060"
_KEEP_TEXT_APART = ("anthropic", "gemini")


def defused(text: str) -> str:
    """With an invisible character in each control token, which makes it plain text."""
    return _CONTROL_TOKEN.sub(lambda found: found[0] + _JOINER, text) if "<" in text or "[" in text else text


class Dialect:
    def __init__(self, name: str, profile: Profile, options: ModelOptions) -> None:
        self.thinks = profile.thinks
        self.refused: frozenset[str] = frozenset()
        """The parameters that the server does not take, and the system role if it has none."""
        self._name = name
        self._profile = profile
        self._options = options
        self._is_ollama = profile.provider in OLLAMA
        self._context = options.context_tokens or (_OLLAMA_CONTEXTS[-1] if self._is_ollama else None)
        self._ollama_context = options.context_tokens or _OLLAMA_CONTEXTS[0]
        self._defuse = str if profile.provider in _KEEP_TEXT_APART else defused

    def room(self, request: Request) -> int:
        """The most tokens that the reply may take."""
        room = max(_LEAST_ROOM, 2 * request.max_characters) + self.thinks * _THINKING_ROOM
        return self._options.max_tokens or min(room, self._profile.most_written or room)

    def fitted_room(self, request: Request) -> int:
        """As much of that as the prompt leaves of a known context."""
        room = self.room(request)
        if self._context is None:
            return room
        read = round(_TOKENIZER_MARGIN * prompt_tokens(request))
        left = self._context - read
        if left < min(room, request.max_characters // _ROOM_CHARACTERS_A_TOKEN + 1):
            raise overflow(self._name)
        # Ollama reloads the model whenever its context changes, so that only grows, and in large steps.
        while self._ollama_context < min(read + room, self._context):
            self._ollama_context *= 2
        return min(room, left)

    def arguments(self, request: Request, room: int | None, refused: frozenset[str]) -> dict[str, Any]:
        optional = {
            "temperature": request.temperature,
            "seed": request.seed if request.temperature else None,
            "stop": list(request.stop) if request.completion and request.stop else None,
            "max_completion_tokens" if "max_tokens" in refused else "max_tokens": room,
        }
        arguments = {
            name: value for name, value in optional.items() if value is not None and name not in refused
        }
        extras: dict[str, Any] = {}
        if self._profile.provider == VLLM and not request.completion and refused.isdisjoint(_NO_THINKING):
            extras |= _NO_THINKING
        if self._is_ollama:
            arguments["num_ctx"] = self._ollama_context
            extras |= {"think": False, "truncate": False, "shift": False}
        if request.beams > 1:
            if self._profile.provider != VLLM:
                raise ModelError(
                    f"{self._name!r} has no beam search; `beams` needs an embedded model or vLLM."
                )
            arguments["n"] = request.beams
            extras["use_beam_search"] = True
        return arguments | self._prompt(request, refused) | ({"extra_body": extras} if extras else {})

    def _prompt(self, request: Request, refused: frozenset[str]) -> dict[str, Any]:
        if request.completion:
            return {"prompt": self._defuse(as_text(request.messages))}
        messages = [{"role": each.role, "content": self._defuse(each.content)} for each in request.messages]
        return {"messages": messages} | ({"supports_system_message": False} if _SYSTEM in refused else {})

    def reply(self, request: Request, response: Any) -> Reply:
        choice = choices_in(response)[0]
        ending = (getattr(choice, "provider_specific_fields", None) or {}).get("native_finish_reason")
        if ending in _BROKEN_OFF:
            raise ValueError("the reply was broken off")
        counts = (getattr(response.usage, name, 0) or 0 for name in ("prompt_tokens", "completion_tokens"))
        usage = Usage(1, *counts)
        usage = replace(usage, cost=self._profile.price(usage) or 0.0)
        if choice.finish_reason == "content_filter" or (not request.completion and _declines(choice.message)):
            return Reply("", usage, refused=True)
        cut_off = choice.finish_reason == "length"
        text, thoughts = (choice.text, "") if request.completion else _parts(choice.message)
        self.thinks |= cut_off and bool(thoughts or text.lstrip().startswith("<think>"))
        # LiteLLM takes a leading block for thoughts, though it may be the translation of one.
        block = thoughts and _THOUGHT_LIKE.search(request.messages[-1].content)
        if block and len(thoughts) < 2 * len(block[0]):
            text = f"<{block[1]}>{thoughts}</{block[1]}>{text}"
        text = re.sub(rf"(?<=[<\[]){_JOINER}", "", text)
        # JSON can spell half of a surrogate pair, which cannot be stored.
        return Reply(text.encode(errors="replace").decode(), usage, cut_off)


def refusable(detail: str) -> frozenset[str]:
    """What a server's complaint names, of the things that a request can do without."""
    return frozenset([_SYSTEM] if NO_SYSTEM_ROLE.search(detail) else _OPTIONAL.findall(detail)[:1])


def _declines(message: Any) -> bool:
    fields = getattr(message, "provider_specific_fields", None) or {}
    return bool(fields.get("refusal") or getattr(message, "refusal", None))


def _parts(message: Any) -> tuple[str, str]:
    return message.content or "", getattr(message, "reasoning_content", None) or ""
