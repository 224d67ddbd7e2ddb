"""The tool that runs other calls in order. Each goes through the dispatcher, like any other."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

import attrs
from pydantic import Field

from orvima.errors import OrvimaError, Reply
from orvima.page.reading.content import ShowPage
from orvima.page.reading.targets import Element
from orvima.tools.browse.arguments import Short, ShowingArgs
from orvima.tools.call import Call, InBatch
from orvima.tools.declaration import Args, Effect, tool
from orvima.tools.shortening import CUT, PAGE_STATE, REF, alerts_in, fitted

MAX_STEPS = 50
_READINGS = ("browse_snapshot", "browse_extract", "browse_find", "browse_read_many")
_FILLING = ("browse_fill", "browse_type", "browse_select")
_OF_AN_OUTLINE = ("title", "cursor", "more")
_NOT_SHOWN = "browse_snapshot shows the new page."


class BatchStep(Args):
    tool: Short
    args: dict[str, Any] = Field(default_factory=dict)

    def among(self, tools: Sequence[str]) -> "BatchStep":
        """With the tool's full name, since a step may leave out `browse_`."""
        is_short = self.tool not in tools and f"browse_{self.tool}" in tools
        return self.model_copy(update={"tool": f"browse_{self.tool}"}) if is_short else self


class BatchArgs(ShowingArgs):
    steps: Annotated[list[BatchStep], Field(min_length=1, max_length=MAX_STEPS)]

    def most_chars(self) -> int | None:
        """The last step's limit is one on the final state too."""
        last = self.steps[-1]
        limit = None if f"browse_{last.tool.removeprefix('browse_')}" in _READINGS else last.args.get("max_chars")
        return limit if self.max_chars is None and type(limit) is int else self.max_chars

    def recorded(self, elements: Sequence[Element]) -> Reply:
        # Each step records its own arguments, once it is known whether the step types a password.
        return {"steps": [step.tool for step in self.steps]}


@attrs.define
class _Progress:
    """The replies so far, each without the state of the page, which is kept to be given once."""

    steps: Sequence[BatchStep]
    # The index of the next step.
    at: int = 0
    done: list[Reply] = attrs.Factory(list)
    # The page's changes since the model, or a step, was last given its outline.
    changes: dict[str, list[str]] = attrs.Factory(dict)
    # A step has led to a page that the model has not been given.
    new_page: bool = False
    url: str = ""

    async def run_step(self, call: Call) -> Reply:
        step = self.steps[self.at]
        is_last = self.at == len(self.steps) - 1
        # A step that asks for its page, or works in another tab than the last does, keeps what it shows.
        keeps = step.tool in _READINGS or (step.args.get("max_chars") and not is_last)
        keeps = keeps or step.args.get("tab") != self.steps[-1].args.get("tab")
        args = step.args if keeps else {key: value for key, value in step.args.items() if key != "max_chars"}
        in_batch = InBatch(_next_button(self.steps[self.at :]), self._is_unseen(step))
        reply = await call.dispatcher.for_step(in_batch).call(step.tool, args)
        if reply.get("code") == "held":
            return reply
        self.at += 1
        if not keeps:
            reply = self._without_state(reply, shown_whole=call.showing.max_chars is None)
        elif "page" in reply and step.args.keys().isdisjoint(("ref", "selector", "name", "role", "cursor", "tab")):
            self.changes, self.new_page = {}, False
        if "closed" in reply:
            self.changes, self.new_page = {}, False
        self.url = reply.get("url", self.url)
        # An address is news only if it is not the one that the step asked for.
        told = {key: value for key, value in reply.items() if (key, value) != ("url", step.args.get("url")) or keeps}
        self.done.append({"step": self.at, "tool": step.tool} | told)
        return reply

    def _is_unseen(self, step: BatchStep) -> bool:
        if not (words := str(step.args.get("name") or step.args.get("near") or "").casefold()):
            return False
        added = (line for lines in self.changes.values() for line in lines if line.startswith("+ "))
        return self.new_page or any(words in line.casefold() for line in added)

    def _without_state(self, reply: Reply, shown_whole: bool) -> Reply:
        fields = (*PAGE_STATE, *(_OF_AN_OUTLINE if "page" in reply else ()))
        state = {key: reply[key] for key in fields if key in reply}
        if "page" in state:
            self.changes, self.new_page = {}, True
        for field, other in (("changes", "meanwhile"), ("meanwhile", "changes")):
            # What one step brought up, and has gone since by the other account, is no news.
            gone = {f"+ {line[2:]}" for line in state.get(field, "").split("\n") if line.startswith("- ")}
            if undone := {line for line in gone.intersection(self.changes.get(other, ())) if REF.search(line)}:
                self.changes[other] = [line for line in self.changes[other] if line not in undone]
        for field in state.keys() & {"changes", "meanwhile", "in_view"}:
            lines = self.changes.get(field, []) if field != "in_view" else []
            # What an earlier step brought up may be among the removals that this one leaves out.
            self.new_page |= bool(CUT.search(state[field])) and any(line.startswith("+ ") for line in lines)
            self.changes[field] = _merged(lines, state[field].split("\n"))
        # The final state may no longer have these, or have no room for them.
        is_final = self.at == len(self.steps) or not reply["ok"]
        said = {} if is_final and shown_whole else alerts_in(state.get(field, "") for field in ("changes", "page"))
        return {key: value for key, value in reply.items() if key not in state} | said

    async def final_state(self, call: Call) -> Reply:
        limit, last = call.showing.max_chars, self.done[-1]
        changes = {field: "\n".join(lines) for field, lines in self.changes.items()}
        if not self.new_page:  # The last steps' changes say how it ended.
            return {field: fitted(text, limit, latest=True) if limit else text for field, text in changes.items()}
        if last["ok"] and (limit == 0 or last["tool"] in _READINGS):
            return {"url": self.url, "more": _NOT_SHOWN}
        # Picking a tab that has gone would open another, or use up the warning that it has.
        (tabs, current), wanted = call.dispatcher.tabs.open_tabs(), self.steps[-1].args.get("tab")
        if tab := next((each for each in tabs if (each.id == wanted if wanted else each is current)), None):
            with suppress(OrvimaError):  # A dialog is open, or the page does not answer.
                return await tab.ask(ShowPage(call.showing)) | {"in_view": changes.get("in_view")}
        return {"more": _NOT_SHOWN}


def _next_button(steps: Sequence[BatchStep]) -> str:
    """The name of what is clicked after the steps that fill in a form, if they come first."""
    for step in steps:
        is_click = step.tool == "browse_click"
        if step is not steps[0] and (step.tool, step.args.get("name")) == (steps[0].tool, steps[0].args.get("name")):
            return ""  # Two fields of one name are not both in that button's form.
        if step.tool not in _FILLING and not (is_click and step.args.get("role") in ("checkbox", "radio")):
            return str(step.args.get("name") or "") if is_click and step is not steps[0] else ""
    return ""


def _merged(earlier: Sequence[str], later: Sequence[str]) -> list[str]:
    """Two lists of changes as one. A later line about the same control, or the same words, replaces the earlier."""

    def subject(line: str) -> str:
        return ref[0] if (ref := REF.search(line)) else line[2:]

    lines, waiting = list(earlier), list(earlier)
    for line in later:
        is_repeat = line.startswith("+ ") and not REF.search(line)
        old = None if is_repeat else next((each for each in waiting if subject(each) == subject(line)), None)
        if old is not None:
            lines.remove(old)
            waiting.remove(old)
        if not (old and old.startswith("+ ")):
            lines.append(line)
        elif not line.startswith("- "):
            lines.append(f"+ {line[2:]}")
    return lines


@attrs.define
class _HeldBatch:
    """The session's last batch, if it stopped at a held step."""

    progress: _Progress | None = None
    inputs_sent: int = 0

    def take(self, steps: Sequence[BatchStep], inputs_sent: int) -> _Progress:
        """The same batch, or its remaining steps, goes on where it stopped unless other input came between."""
        held = self.progress
        if held and inputs_sent == self.inputs_sent and steps in (held.steps, held.steps[held.at :]):
            self.progress = None
            return attrs.evolve(held, steps=steps, at=held.at if steps == held.steps else 0, done=[])
        return _Progress(steps)


@tool(
    "browse_batch",
    Effect.ACTS,
    'Do a whole task in one call, across unseen pages. A step: {"tool":"click","args":{"name":"Save"}}',
)
async def batch(call: Call, args: BatchArgs) -> Reply:
    """It stops at the first failure, and answers with [a line for each step](replies.md#a-batch)."""
    dispatcher = call.dispatcher
    steps = [step.among(list(dispatcher.tools)) for step in args.steps]
    _check(call, steps)
    held = dispatcher.kept(_HeldBatch)
    progress = held.take(steps, dispatcher.inputs_sent)
    call.so_far["steps"] = progress.done
    while progress.at < len(steps):
        number, name = progress.at + 1, steps[progress.at].tool
        await call.progress(f"Step {number} of {len(steps)}: {name}")
        call.so_far["note"] = f"Step {number} was under way."
        reply = await progress.run_step(call)
        if reply.get("code") == "held":
            held.progress, held.inputs_sent = progress, dispatcher.inputs_sent
            raise OrvimaError(
                "held",
                f"Step {number} ({name}) is held: {reply['error']} The batch then goes on from that step.",
                steps=progress.done,
                remaining=[each.model_dump() for each in steps[number - 1 :]],
                more=_NOT_SHOWN if progress.new_page else "",
                **{key: reply[key] for key in ("tier", "degraded") if key in reply},
            )
        if not reply["ok"]:
            message = f"Step {number} ({name}) failed, and {len(steps) - number} after it did not run: {reply['error']}"
            raise OrvimaError(reply["code"], message, steps=progress.done, **await progress.final_state(call))
    call.so_far["note"] = "Every step has run."
    confirmations = [step["verified"] for step in progress.done if "verified" in step]
    verified = all(confirmations) if confirmations else None
    return {"verified": verified, "steps": progress.done} | await progress.final_state(call)


def _check(call: Call, steps: Sequence[BatchStep]) -> None:
    for number, step in enumerate(steps, 1):
        if step.tool in (batch.name, "browse_screenshot"):
            raise OrvimaError("bad_argument", f"Step {number}: {step.tool} cannot be part of a batch. Nothing ran.")
        try:
            call.dispatcher.check(step.tool, step.args)
        except OrvimaError as error:
            raise OrvimaError(error.code, f"Step {number}: {error} Nothing ran.") from None


TOOLS = (batch,)
