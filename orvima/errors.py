"""Expected failures. They keep their type until an interface turns them into a reply."""

from typing import Any, Literal

Code = Literal[
    "ambiguous",
    "bad_argument",
    "blocked",
    "cancelled",
    "covered",
    "crashed",
    "denied",
    "dialog_open",
    "disabled",
    "expectation",
    "held",
    "hidden",
    "internal",
    "navigation_failed",
    "not_found",
    "outcome_unknown",
    "paused",
    "script_error",
    "stale_ref",
    "timeout",
    "unavailable",
    "under_way",
    "value_mismatch",
]

Reply = dict[str, Any]


class OrvimaError(Exception):
    """A failure whose message names the cause and a next step. `facts` join the reply."""

    def __init__(self, code: Code, message: str, /, **facts: Any) -> None:
        super().__init__(message)
        self.code: Code = code
        self.facts = facts

    def reply(self) -> Reply:
        return {"ok": False, "code": self.code, "error": str(self), **self.facts}


def leaves(error: BaseException) -> list[BaseException]:
    """The exceptions inside however many nurseries wrapped `error`."""
    if isinstance(error, BaseExceptionGroup):
        return [leaf for inner in error.exceptions for leaf in leaves(inner)]
    return [error]


def expected(error: BaseException) -> OrvimaError | None:
    """The expected failure that `error` amounts to, or None if any part of it is a bug."""
    found = leaves(error)
    known = [leaf for leaf in found if isinstance(leaf, OrvimaError)]
    return known[0] if len(known) == len(found) else None
