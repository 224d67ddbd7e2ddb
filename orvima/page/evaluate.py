"""Running a caller's expression in the page's own world."""

import json
from contextlib import suppress

import attrs

from orvima.cdp.connection import CdpError, Json
from orvima.errors import OrvimaError, Reply
from orvima.page.action import Action, Turn
from orvima.page.document import DocumentGone
from orvima.page.logs import describe
from orvima.page.masking import mask_known
from orvima.page.page import Page

MAX_RESULT_CHARS = 8000
_SECONDS = 15.0


@attrs.frozen
class Evaluate:
    expression: str
    turn: Turn

    async def handle(self, page: Page) -> Reply:
        await page.ready()
        answer = await self._run(page, throwOnSideEffect=True)
        if "Possible side-effect" not in _thrown(answer) and answer["result"].get("subtype") != "promise":
            return {"mutating": False} | await _result(page, answer)
        action = Action(page, self.turn)
        try:
            result: Reply = {}
            with page.unless_dialog():
                await action.watch()
                await action.before_input()
                answer = await self._run(page, awaitPromise=True)
                if answer["result"].get("subtype") == "promise":
                    answer = await _finished(page, "Runtime.awaitPromise", promiseObjectId=answer["result"]["objectId"])
                result = await _result(page, answer)
                await action.observe()
            return {"mutating": True} | action.seen.reply() | result
        finally:
            action.close(told=True)

    async def _run(self, page: Page, **options: bool) -> Json:
        # The console's mode allows `await` and declaring a name again.
        return await _finished(
            page,
            "Runtime.evaluate",
            expression=self.expression,
            replMode=True,
            timeout=_SECONDS * 1000,
            objectGroup="eval",
            **options,
        )


async def _finished(page: Page, method: str, **params: object) -> Json:
    command = page.session.post(method, **params)
    try:
        if await page.until(lambda: command.done, _SECONDS + 1):
            return await command.result()
    except CdpError as error:
        if "terminated" not in error.reason and "Internal error" not in error.reason:
            return {"result": {"type": "undefined"}}  # The expression took the page away.
    raise OrvimaError("timeout", f"The expression did not finish in {_SECONDS:.0f} s.")


def _thrown(answer: Json) -> str:
    details = answer.get("exceptionDetails")
    return describe(details.get("exception", {"description": details["text"]})) if details else ""


async def _masked(page: Page, text: str) -> str:
    """Only the page knows what a person typed into it."""
    text = mask_known(text, page.owner.passwords)
    main = page.frames.main
    return (await main.document.call("mask", [text]))[0] if main.document and not main.navigating else text


async def _result(page: Page, answer: Json) -> Reply:
    if thrown := _thrown(answer):
        raise OrvimaError("script_error", f"The expression threw {await _masked(page, thrown.splitlines()[0][:500])}")
    remote = answer["result"]
    value = remote.get("value", remote.get("description"))
    if remote["type"] == "object" and remote.get("subtype") in (None, "array", "proxy"):
        try:
            copying = page.session.post(
                "Runtime.callFunctionOn",
                objectId=remote["objectId"],
                functionDeclaration="Object",
                arguments=[{"objectId": remote["objectId"]}],
                returnByValue=True,
            )
            value = (await (await page.ready()).answer(copying))["result"].get("value")
        except DocumentGone:
            value = f"{value} (it cannot be turned into JSON)"
    page.session.post("Runtime.releaseObjectGroup", objectGroup="eval")
    text = json.dumps(value, ensure_ascii=False)
    masked = await _masked(page, text[: 2 * MAX_RESULT_CHARS])
    if len(masked) > MAX_RESULT_CHARS:
        return {
            "result": masked[:MAX_RESULT_CHARS],
            "more": f"The result was cut from {len(text)} characters of JSON.",
        }
    with suppress(ValueError):  # A masked number is JSON no longer.
        return {"result": json.loads(masked)}
    return {"result": masked}
