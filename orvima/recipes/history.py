"""Picks the journal's steps that a recipe repeats. What cannot be repeated is never dropped in silence. Pure."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Protocol

import attrs

from orvima.errors import OrvimaError, Reply
from orvima.recipes.patterns import SECRET
from orvima.recipes.questions import Questions
from orvima.recipes.recipe import ACTIONS
from orvima.recipes.store import quoted
from orvima.redact import MASK, shorten

_RENAMED = {"click_at": "click", "extract": "read", "find": "read"}
_SIGN_IN = re.compile(r"(?:log|sign)[ _-]?(?:in|on)|anmeld|connexion|iniciar|entrar|войти|ログイン|登录", re.IGNORECASE)
_FAILURE = re.compile(r"refused to submit|A request failed")
OPENS = ("navigate", "open_tab")
_COMMITS = ("click", "press", "drag", "dialog", "download")
_INPUTS = (*_COMMITS, "fill", "type", "select", "set_files")
# Tools that only run other steps, or that change nothing.
_NO_STEP = re.compile(r"browse_(?:batch|wait|wait_for|eval)|goal_\w+")
_NAMING = ("ref", "selector", "name", "role", "near")
_NOT_LET = {"denied": "was denied", "held": "was held, and never ran", "cancelled": "was cancelled"}
# The journal cuts a longer list.
_MOST_ITEMS = 20
_BY_HAND = "Do the part of this errand that you did by hand when it was recorded."


class RecordedStep(Protocol):
    """A step of the journal."""

    @property
    def tool(self) -> str: ...
    @property
    def args(self) -> Reply: ...
    @property
    def elements(self) -> Sequence[Reply]: ...
    @property
    def outcome(self) -> Reply | None: ...
    @property
    def verdict(self) -> Reply | None: ...
    @property
    def started(self) -> float: ...
    @property
    def ms(self) -> float | None: ...
    @property
    def run(self) -> int | None: ...


def _action_of(tool: str) -> str:
    action = tool.removeprefix("browse_")
    return _RENAMED.get(action, action)


def shows_failure(reply: Reply) -> bool:
    """Whether a call that went through still failed at the site."""
    return "status" in reply or bool(_FAILURE.search(reply.get("note", "")))


@attrs.frozen
class HistoryStep:
    tool: str
    args: Reply
    elements: Sequence[Reply] = ()
    # Empty if the step never ended.
    outcome: Reply = attrs.Factory(dict)
    risky: bool = False
    day: date = attrs.Factory(date.today)

    @classmethod
    def of(cls, step: RecordedStep) -> "HistoryStep":
        risky = (step.verdict or {}).get("tier") in ("outward", "destructive")
        return cls(step.tool, step.args, step.elements, step.outcome or {}, risky, date.fromtimestamp(step.started))

    @property
    def action(self) -> str:
        return _action_of(self.tool)

    @property
    def url(self) -> str:
        return str(self.outcome.get("url", ""))

    @property
    def landed(self) -> bool:
        went = self.outcome.get("ok") or self.outcome.get("code") in ("expectation", "value_mismatch")
        # With other values, a form that the browser refused might go through too early.
        return bool(went) and "refused to submit" not in self.outcome.get("note", "")

    @property
    def succeeded(self) -> bool:
        return bool(self.outcome.get("ok")) and not shows_failure(self.outcome)

    @property
    def commits(self) -> bool:
        return self.action in _COMMITS or (self.action == "type" and "\n" in self.args.get("text", ""))

    @property
    def follows_link(self) -> bool:
        return self.action in OPENS or (self.action == "click" and self._named[:1] == ["link"])

    @property
    def _named(self) -> list[str]:
        return [each[key] for each in self.elements[:1] for key in ("role", "name")]

    @property
    def words(self) -> str:
        role, name = self._named or ("", self.args.get("url") or self.args.get("name") or self.args.get("selector", ""))
        return " ".join(filter(None, [self.action, role, name and quoted(shorten(name, 80))]))

    def is_like(self, other: "HistoryStep") -> bool:
        """Whether both do the same to the same element."""
        if self.action != other.action or self._named != other._named:
            return False
        if self.elements:
            return bool(self.elements[0]["row"][:1] == other.elements[0]["row"][:1])
        return self.args.get("url") == other.args.get("url")


@attrs.define
class History:
    questions: Questions
    # What the user should know of what was left out.
    notes: list[str] = attrs.Factory(list)
    # Pages were opened in tabs that a replay does not open.
    read_elsewhere: bool = False

    def worth_repeating(self, recorded: Sequence[RecordedStep]) -> list[HistoryStep]:
        """The steps that took effect, from the first navigation on."""
        steps = _with_repeats_completed([HistoryStep.of(each) for each in self._last_errand(recorded)])
        worked_in = {step.args.get("tab") for step in steps if step.elements}
        self.read_elsewhere = any(each.action in OPENS and _in_other_tab(each, worked_in) for each in steps)
        kept: list[HistoryStep] = []
        for at, step in enumerate(steps):
            _check_repeatable(step)
            if (settled := self._settled(step, steps[at + 1 :])) and _is_replayable(settled, kept, worked_in):
                if _corrects(settled, kept):
                    del kept[_last_input(kept)]
                if kept or settled.action in OPENS:
                    kept.append(settled)
                elif step.elements and step.action != "read":
                    raise OrvimaError(
                        "unavailable", "The steps do not start by opening a page, so they cannot be replayed."
                    )
            if kept and step.outcome.get("person_acted") and self._needs_a_person(steps[at:], kept[-1]):
                kept.append(HistoryStep("browse_ask_human", {"message": _BY_HAND}, outcome={"ok": True}))
        if not kept:
            raise OrvimaError(
                "not_found", "There are no steps to save. Do the errand first, starting with a navigation."
            )
        if len(worked_in - {None}) > 1:
            raise OrvimaError("unavailable", "The steps ran in several tabs at once, and a recipe uses one at a time.")
        return kept

    def _last_errand(self, recorded: Sequence[RecordedStep]) -> Sequence[RecordedStep]:
        """A goal or a replay is an errand of its own, so one that starts with a new page after it is another."""
        start, errand, replay = 0, None, None
        for at, step in enumerate(recorded):
            if step.tool == "goal_run":
                replay = step
            elif _action_of(step.tool) in (*_INPUTS, *OPENS):
                # A replay's steps are recorded after its own, and while it runs.
                replaying = replay and step.started < replay.started + (replay.ms or 0) / 1000
                now = (step.run, replay.started if replay and replaying else None)
                start = at if errand not in (None, now) and _action_of(step.tool) in OPENS else start
                errand = now
        if start:
            self.notes.append("The session had run a goal or a recipe too. Only its last errand was saved.")
        return recorded[start:]

    def _settled(self, step: HistoryStep, later: Sequence[HistoryStep]) -> HistoryStep | None:
        """The step as the recipe has it, or None if it is left out."""
        if step.action == "batch":
            self._check_batch(step, later)
        if step.tool == "browse_extract" and step.args.keys() & {"next", "pages", "save_as"}:
            self._ask("A recipe cannot repeat a browse_extract that turns pages or saves a file.", can_keep=False)
            return None
        if step.action not in ACTIONS:
            if not _NO_STEP.fullmatch(step.tool) and (step.risky or "verified" in step.outcome):
                self._ask(f"A recipe cannot repeat the step {step.tool}.", can_keep=False)
            return None
        if step.succeeded or step.action not in (*_INPUTS, *OPENS, "ask_human"):
            return step if step.landed else None
        if retry := next((each for each in later if each.is_like(step)), None):
            # The retry is judged in its turn. A click that led somewhere is needed to get to it.
            return step if step.landed and step.action == "click" and not _is_next_input(retry, later) else None
        code = step.outcome.get("code", "")
        if code not in _NOT_LET and _worked_around(step, later):
            if step.landed and not _is_dead_end(step, later):
                return step
            if not step.risky:
                self.notes.append(f"The step {step.words} failed, and was left out.")
                return None
        what = _NOT_LET.get(code) or ("did not have the expected effect" if step.landed else "failed")
        can_keep = bool(step.elements) or step.action in (*OPENS, "ask_human")
        if not self._ask(f"The step {step.words} {what}, so the errand may not have been done.", can_keep):
            return None
        return attrs.evolve(step, outcome={"ok": True, "unseen": True})

    def _ask(self, problem: str, can_keep: bool) -> bool:
        """Whether to keep a step that the recording does not vouch for."""
        keep = {"keep": "Keep it. It is gated and verified on each run."} if can_keep else {}
        choices = keep | {"skip": "Leave it out. The errand is done without it."}
        kept = self.questions.ask("step", f"{problem} What should the recipe do?", choices) == "keep"
        self.notes.append(f"{problem} It was {'kept' if kept else 'left out'}, as you chose.")
        return kept

    def _check_batch(self, batch: HistoryStep, later: Sequence[HistoryStep]) -> None:
        """The journal has no step for what a failed batch never came to."""
        planned = sum(_action_of(tool) in _COMMITS for tool in batch.args.get("steps", ()))
        if batch.outcome and not batch.outcome["ok"] and sum(each.commits for each in later) < planned:
            self._ask("A batch stopped before all its steps had run, and the rest was not done later.", False)

    def _needs_a_person(self, from_there: Sequence[HistoryStep], before: HistoryStep) -> bool:
        following = next((each for each in from_there[1:] if each.action in ACTIONS and each.action != "read"), before)
        if "ask_human" in (before.action, following.action):
            return False
        choices = {"ask": "Stop there, and ask a person to do it.", "skip": "Go on. The errand is done without it."}
        text = f"A person used the page after the step {before.words}, and that is not recorded."
        return self.questions.ask("takeover", f"{text} What should the recipe do?", choices) == "ask"


def _with_repeats_completed(steps: list[HistoryStep]) -> list[HistoryStep]:
    """A call that repeats one whose request was held finds no element, since it only reports on that request."""
    held: dict[str, HistoryStep] = {}
    for at, step in enumerate(steps):
        if step.elements and step.outcome.get("code") == "held":
            held[step.tool] = step
        first = None if step.elements else held.get(step.tool)
        if first and all(step.args.get(key) == first.args.get(key) for key in (*_NAMING, "x", "y")):
            steps[at] = attrs.evolve(step, args=first.args, elements=first.elements)
    return steps


def _check_repeatable(step: HistoryStep) -> None:
    outcome = step.outcome
    cut_off = not outcome or (outcome.get("code") == "cancelled" and "may have taken effect" in outcome["error"])
    if outcome.get("mutating") and outcome["ok"]:
        why = "ran a script"
    elif outcome.get("code") == "outcome_unknown" or (cut_off and step.action in _INPUTS):
        why = "had an unknown outcome"
    elif step.landed and any(len(step.args.get(key, ())) >= _MOST_ITEMS for key in _lists_in(step.args)):
        why = "had more items than the journal keeps"
    else:
        return
    raise OrvimaError("unavailable", f"A {step.tool} step {why}, so this cannot become a recipe.")


def _lists_in(args: Reply) -> list[str]:
    return [key for key in ("value", "paths") if isinstance(args.get(key), list)]


def _worked_around(failed: HistoryStep, later: Sequence[HistoryStep]) -> bool:
    """Whether the errand went on in another way. Only leaving the page does not make up for a button or a field."""
    done = [each for each in later if each.succeeded and each.action in (*_INPUTS, *OPENS)]
    if failed.follows_link or (not failed.elements and not failed.commits):
        return bool(done)
    return any(each.commits and not (failed.elements and each.follows_link) for each in done)


def _is_next_input(step: HistoryStep, later: Sequence[HistoryStep]) -> bool:
    """Whether only fields were changed before `step`, as when a form is corrected and sent again."""
    return next(each for each in later if each.commits or each.action in OPENS) is step


def _is_dead_end(step: HistoryStep, later: Sequence[HistoryStep]) -> bool:
    following = next(each for each in later if each.action in (*_INPUTS, *OPENS))
    return step.action in OPENS and following.action in OPENS


def _is_replayable(step: HistoryStep, kept: Sequence[HistoryStep], worked_in: set[str | None]) -> bool:
    if step.action == "close_tab":
        return _closes_current(step, kept)
    needs = {"navigate": "url", "open_tab": "url", "wait_for": "text"}.get(step.action)
    return (not needs or needs in step.args) and not _in_other_tab(step, worked_in)


def _in_other_tab(step: HistoryStep, worked_in: set[str | None]) -> bool:
    return step.action != "switch_tab" and step.args.get("tab") not in {None, *worked_in}


def _closes_current(step: HistoryStep, before: Sequence[HistoryStep]) -> bool:
    """Whether the step surely closed the current tab, which is the only one that a replay can close."""
    if not step.args:
        return True
    latest = next((each for each in reversed(before) if "tab" in each.args or each.action.endswith("_tab")), None)
    return bool(latest and latest.action != "close_tab" and step.args.items() <= latest.args.items())


def _last_input(kept: Sequence[HistoryStep]) -> int:
    return max(at for at, each in enumerate(kept) if each.action != "read")


def _corrects(step: HistoryStep, kept: Sequence[HistoryStep]) -> bool:
    if not kept or step.action != "fill":
        return False
    before = kept[_last_input(kept)]
    return step.is_like(before) and all(step.args.get(key) == before.args.get(key) for key in _NAMING)


def signing_in(steps: Sequence[HistoryStep]) -> range:
    """The indexes of the steps that fill a sign-in form, which a later replay may not be shown."""
    start, url = 0, ""
    for at, step in enumerate(steps[:-1]):
        if not step.url or step.action == "read":
            continue
        form = [each for each in steps[start : at + 1] if each.action != "read"]
        typed = [each.args["text"] for each in form if each.action in ("fill", "type")]
        passwords = [text for text in typed if MASK in text or SECRET.search(text)]
        named = _SIGN_IN.search(" ".join([url, *(each["name"] for each in step.elements)]))
        if len(passwords) == 1 and len(typed) <= 2 and named and all(each.elements for each in form):
            return range(start, at + 1)
        start, url = at + 1, step.url
    return range(0)
