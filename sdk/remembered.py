"""A model whose replies are kept, so that an experiment never pays twice for one prompt."""

from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter

from ..core.chat import Reply, Request, Usage
from .spending import Account
from .workspace import Workspace

_REPLY = TypeAdapter(Reply)


class RememberedModel:
    """The key is the whole prompt, so a change of pool outdates just the replies that it would alter."""

    def __init__(self, workspace: Workspace, name: str, account: Account | None) -> None:
        self.name = name
        self.paid = Usage()
        self._workspace = workspace
        self._account = account

    def complete(self, requests: Sequence[Request]) -> list[Reply]:
        workspace = self._workspace
        fresh: dict[Request, Reply] = {}

        def ask(missing: Sequence[Request]) -> list[Any]:
            replies = workspace.roles.named(self.name).complete(missing)
            fresh.update(zip(missing, replies, strict=True))
            self.paid = sum((reply.usage for reply in replies), self.paid)
            return [None if reply.error else _REPLY.dump_python(reply) for reply in replies]

        scope = "reply", workspace.roles.identity(self.name), workspace.settings.max_tokens
        with workspace.spending.batch(self._account):
            kept = workspace.memo.each(scope, requests, ask)
        return [
            fresh.get(request) or _REPLY.validate_python(value)
            for request, value in zip(requests, kept, strict=True)
        ]
