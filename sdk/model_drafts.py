"""Drafts from a second model."""

from collections.abc import Sequence

from ..core.chat import Usage
from ..core.recipes import Method
from ..models import LOCAL_PREFIX
from .knowledge import Knowledge
from .methods import starting_recipe


class ModelDrafts:
    def __init__(self, knowledge: Knowledge, name: str) -> None:
        self._knowledge = knowledge
        self._name = name
        self._usage = Usage()

    def __call__(self, texts: Sequence[str]) -> list[str]:
        """Empty where the model failed. Drafts are kept, since demonstrations need theirs again and again."""
        workspace = self._knowledge.workspace
        scope = "draft", workspace.roles.identity(self._name), self._knowledge.reverse
        return [draft or "" for draft in workspace.memo.each(scope, texts, self._translate)]

    def take_usage(self) -> Usage:
        """What was spent since this was last asked."""
        usage, self._usage = self._usage, Usage()
        return usage

    def _translate(self, texts: Sequence[str]) -> Sequence[str | None]:
        if self._name.startswith(LOCAL_PREFIX):
            from ..models.local import dedicated

            if dedicated.is_dedicated(self._name):
                return dedicated.translate(self._name, texts, self._knowledge.languages)
        from .pipeline import Pipeline

        recipe = starting_recipe(self._knowledge, Method.ZERO_SHOT)
        model = self._knowledge.workspace.roles.named(self._name)
        translations = Pipeline(self._knowledge, recipe, judged=False, model=model).run(texts)
        self._usage = sum((each.usage for each in translations), self._usage)
        return [each.target or None for each in translations]
