"""Which of the journal's steps belong in a recipe. Pure."""

import re
from collections.abc import Sequence
from typing import Protocol

from orvima.errors import OrvimaError, Reply
from orvima.recipes.recipe import ACTIONS
from orvima.recipes.slots import SECRET
from orvima.redact import MASK

_RENAMED = {"click_at": "click", "extract": "read", "find": "read"}
_SIGN_IN = re.compile(r"(?:log|sign)[ _-]?(?:in|on)|anmeld|connexion|iniciar|entrar|войти|ログイン|登录", re.IGNORECASE)


class Recorded(Protocol):
    """A step of the journal."""

    @property
    def tool(self) -> str: ...
    @property
    def args(self) -> Reply: ...
    @property
    def elements(self) -> Sequence[Reply]: ...
    @property
    def outcome(self) -> Reply | None: ...


def action_of(step: Recorded) -> str:
    action = step.tool.removeprefix("browse_")
    return _RENAMED.get(action, action)


def url_after(step: Recorded) -> str:
    return str((step.outcome or {}).get("url", ""))


def worth_repeating(history: Sequence[Recorded]) -> list[Recorded]:
    """What took effect, from the first page on, and the reading that ended it."""
    kept: list[Recorded] = []
    worked_in = {step.args.get("tab") for step in history if step.elements}
    for step in history:
        outcome, action = step.outcome or {}, action_of(step)
        if outcome.get("code") == "outcome_unknown" or (outcome.get("mutating") and outcome["ok"]):
            why = "ran a script" if outcome.get("mutating") else "had an unknown outcome"
            raise OrvimaError("unavailable", f"A {step.tool} step {why}, so this cannot become a recipe.")
        landed = outcome.get("ok") or outcome.get("code") in ("expectation", "value_mismatch")
        # With other values, a form that the browser refused might go through too early.
        if not landed or "refused to submit" in outcome.get("note", ""):
            continue
        needs = {"navigate": "url", "open_tab": "url", "wait_for": "text"}.get(action)
        elsewhere = action != "switch_tab" and step.args.get("tab") not in {None, *worked_in}
        if action == "close_tab":
            elsewhere = not _closes_current(step, kept)
        if action not in ACTIONS or (needs and needs not in step.args) or elsewhere:
            continue
        if kept and (action_of(kept[-1]) == "read" or _corrects(step, kept[-1])):
            kept.pop()
        if kept or action in ("navigate", "open_tab"):
            kept.append(step)
        elif step.elements and action != "read":
            raise OrvimaError("unavailable", "The steps do not start by opening a page, so they cannot be replayed.")
    if not kept:
        raise OrvimaError("not_found", "There are no steps to save. Do the errand first, starting with a navigation.")
    if len(worked_in - {None}) > 1:
        raise OrvimaError("unavailable", "The steps ran in several tabs at once, and a recipe uses one at a time.")
    return kept


def _closes_current(step: Recorded, before: Sequence[Recorded]) -> bool:
    """A replay can close no other, so when in doubt it leaves the tab open."""
    if not step.args:
        return True
    latest = next((each for each in reversed(before) if "tab" in each.args or action_of(each).endswith("_tab")), None)
    return bool(latest and action_of(latest) != "close_tab" and step.args.items() <= latest.args.items())


def _corrects(step: Recorded, before: Recorded) -> bool:
    same_target = all(step.args.get(key) == before.args.get(key) for key in ("ref", "selector"))
    return step.tool == before.tool == "browse_fill" and same_target


def signing_in(steps: Sequence[Recorded]) -> range:
    """The steps of a sign-in form on the way to the errand, which a later replay may not be shown."""
    start, url = 0, ""
    for at, step in enumerate(steps[:-1]):
        if not url_after(step):
            continue
        form = steps[start : at + 1]
        typed = [each.args["text"] for each in form if action_of(each) in ("fill", "type")]
        passwords = [text for text in typed if MASK in text or SECRET.search(text)]
        named = _SIGN_IN.search(" ".join([url, *(each["name"] for each in step.elements)]))
        if len(passwords) == 1 and len(typed) <= 2 and named and all(each.elements for each in form):
            return range(start, at + 1)
        start, url = at + 1, url_after(step)
    return range(0)
