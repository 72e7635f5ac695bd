"""Errors that are meant for the user: each is one sentence that names the cause."""


class EverglotError(Exception):
    """The base of every error that Everglot raises on purpose."""


class InputError(EverglotError, ValueError):
    """A bad file, argument or setting. Nothing was changed."""


class ModelError(EverglotError):
    """A model that cannot be used at all: an unknown name, a missing or wrong key."""


class ModelUnavailableError(ModelError):
    """A model that did not answer, even after retries."""


class BudgetError(EverglotError):
    """The next call could pass the budget. The work so far is saved."""
