"""Running a tool that a page offers through WebMCP."""

import json
from contextlib import suppress
from functools import partial

import attrs
import trio
from pydantic_core import from_json

from orvima.cdp.connection import Command, Json
from orvima.errors import OrvimaError
from orvima.page.actions.action import Action
from orvima.page.effects.tracker import EffectTracker
from orvima.page.reading.page_tools import PageTool
from orvima.page.state.frames import DocumentGone
from orvima.page.state.page import Page
from orvima.redact import mask_cards, shorten

_RUN_SECONDS = 60.0
# Enough that the text of a result in MCP's form can still be taken out of it.
_MOST_READ_CHARS = 1_000_000


@attrs.frozen
class ReadToolForm:
    """Checks the arguments against the form, and answers with its `button` and the `labels` of its fields."""

    tool: PageTool
    arguments: Json

    async def handle(self, page: Page) -> Json | None:
        form: Json | None = await self.tool.document.call("toolFormContext", self.tool.name, self.arguments)
        return form


@attrs.frozen(kw_only=True)
class RunPageTool(Action):
    one_input = False

    tool: PageTool
    arguments: Json
    # For its result, in characters.
    room: int

    async def perform(self, tracker: EffectTracker) -> None:
        await tracker.watch()
        await tracker.before_input()
        command = self.tool.document.post("runPageTool", self.tool.name, self.arguments, _MOST_READ_CHARS)
        tracker.last_check = partial(self._take_outcome, tracker, command)
        await self._wait(tracker.page, command)

    async def _wait(self, page: Page, command: Command) -> None:
        document = self.tool.document
        try:
            ended = await page.until(lambda: command.done or not document.alive, _RUN_SECONDS)
        except trio.Cancelled:
            # A dialog or a held request only ends the wait, and the tool goes on once that is answered.
            holding = page.interception.interruptible
            if not page.dialog and not (holding and holding.cancel_called):
                document.post("stopPageTool")
            raise
        if not ended:
            document.post("stopPageTool")
            raise OrvimaError(
                "timeout", f"The page's tool did not finish in {_RUN_SECONDS:.0f} s, and was told to stop."
            )

    async def _take_outcome(self, tracker: EffectTracker, command: Command) -> None:
        await self._wait(tracker.page, command)
        with suppress(DocumentGone):  # The tool led to another page, which is its answer.
            if command.done:
                _report(tracker, (await self.tool.document.values(command))[0], self.tool, self.room)


def _report(tracker: EffectTracker, outcome: Json, tool: PageTool, room: int) -> None:
    failed = outcome["thrown"] is not None
    text, says_failed = _content(outcome["thrown"] if failed else outcome["result"])
    text = mask_cards(tracker.page.secrets.mask(text))
    if failed or says_failed:
        raise OrvimaError("script_error", f"The page's tool failed: “{shorten(text, 1000)}”.")
    if text:
        tracker.seen.facts["result"] = _parsed(text[:room])
    if len(text) > room:
        tracker.seen.facts["more"] = f"The result was cut at {room:,} characters, which max_chars raises."
    if outcome["unsubmitted"] == "disabled":
        tracker.conclude(False, "The form is filled in and was not submitted, since its button is disabled.")
    elif outcome["unsubmitted"]:
        tracker.conclude(True, "The form is filled in and was not submitted. Check it, then click its button.")
    elif text or tool.kind == "script":
        tracker.conclude(True)


def _parsed(text: str) -> object:
    """A result that is too deep or too odd for a reply's JSON stays text."""
    with suppress(ValueError, RecursionError):
        if text.startswith(("{", "[")):
            return from_json(text, allow_inf_nan=False)
    return text


def _content(text: str) -> tuple[str, bool]:
    """The text of a result in MCP's form, and whether that says that the tool failed. Any other is left as it is."""
    result = _parsed(text)
    if not isinstance(result, dict) or not isinstance(parts := result.get("content"), list):
        return text, False
    if not result.keys() <= {"content", "isError", "structuredContent", "_meta"}:
        return text, False
    if not all(isinstance(each, dict) and "type" in each for each in parts):
        return text, False
    texts = [str(each["text"]) if "text" in each else _other_part(each) for each in parts]
    if not texts and "structuredContent" in result:
        texts = [json.dumps(result["structuredContent"], ensure_ascii=False)]
    return "\n".join(texts), bool(result.get("isError"))


def _other_part(part: Json) -> str:
    """Without the bytes of a picture or a sound."""
    return json.dumps({name: value for name, value in part.items() if name != "data"}, ensure_ascii=False)
