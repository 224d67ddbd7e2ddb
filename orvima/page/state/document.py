"""One document in one frame, reached through the script in its isolated world."""

import re
from typing import TYPE_CHECKING, Any

import trio

from orvima.cdp.connection import CdpError, CdpSession, Command, Json
from orvima.errors import OrvimaError
from orvima.page.state.refs import Refs

if TYPE_CHECKING:
    from orvima.page.state.frames import Frame

MAIN_TIMEOUT = 15.0
FRAME_TIMEOUT = 2.0
# The name of a function in `script/main.js`, then its arguments.
ScriptCall = tuple[Any, ...]
_MARK = re.compile("\x01(\\d+)\x02")


class DocumentGone(OrvimaError):
    def __init__(self) -> None:
        super().__init__("stale_ref", "The page was replaced during the call. Take a new snapshot.")


class Unresponsive(OrvimaError):
    def __init__(self, document: "Document") -> None:
        where = "A frame of the page" if document.frame.parent_id else "The page"
        super().__init__("timeout", f"{where} is not responding.")
        self.document = document


class Document:
    def __init__(self, frame: "Frame", session: CdpSession, context: Json, refs: Refs) -> None:
        self.frame = frame
        self.session = session
        self.context_id: int = context["id"]
        self.unique_id: str = context["uniqueId"]
        self.alive = True
        self.shown = False
        # When it was found, if it was running already. It may then keep functions that the hook cannot follow.
        self.found_at: float | None = None
        self.child_ids: dict[int, str] = {}
        self.known_listeners: set[int] = set()
        self.root_object: str | None = None
        self._refs = refs
        self._overdue: Command | None = None

    def end(self) -> None:
        self.alive = False
        self._refs.forget(self)

    @property
    def stalled(self) -> bool:
        return self._overdue is not None and not self._overdue.done

    def give_up_on(self, command: Command) -> None:
        """Until `command` is answered, nothing waits for this frame again."""
        self._overdue = command

    def post(self, name: str, *args: Any) -> Command:
        return self.post_all((name, *args))

    def post_all(self, *calls: ScriptCall) -> Command:
        """Several calls in one round trip. A refusal stops those after it."""
        return self._run("orvima.callAll", [{"value": call} for call in calls], returnByValue=True)

    def invoke(self, name: str, arguments: list[Json], **options: Any) -> Command:
        """A call that takes or returns nodes."""
        return self._run("orvima.callOne", [{"value": name}, *arguments], **options)

    def _run(self, function: str, arguments: list[Json], **options: Any) -> Command:
        return self.session.post(
            "Runtime.callFunctionOn",
            functionDeclaration=function,
            uniqueContextId=self.unique_id,
            arguments=arguments,
            awaitPromise=True,
            **options,
        )

    async def call(self, name: str, *args: Any) -> Any:
        return (await self.call_all((name, *args)))[0]

    async def call_all(self, *calls: ScriptCall) -> list[Any]:
        await trio.lowlevel.checkpoint_if_cancelled()
        return await self.values(self.post_all(*calls))

    async def handle_of(self, name: str, *args: Any) -> str:
        """The CDP object id of the node that a call returns."""
        remote = await self.remote(self.invoke(name, [{"value": arg} for arg in args]))
        if remote.get("subtype") != "node":
            raise DocumentGone
        return str(remote["objectId"])

    async def values(self, command: Command) -> list[Any]:
        value = (await self.remote(command))["value"]
        if isinstance(value, dict):
            raise OrvimaError(value["refused"], self.with_refs(value["message"]))
        return list(value)

    async def remote(self, command: Command) -> Json:
        answer = await self.answer(command)
        if details := answer.get("exceptionDetails"):
            cause = details.get("exception", {}).get("description", details["text"])
            raise OrvimaError("internal", f"Orvima's script failed in this page: {cause[:600]}")
        return dict(answer["result"])

    async def answer(self, command: Command) -> Json:
        child = self.frame.parent_id is not None
        if child and self.stalled:
            raise Unresponsive(self)
        with trio.move_on_after(FRAME_TIMEOUT if child else MAIN_TIMEOUT):
            try:
                return await command.result()
            except CdpError:
                raise DocumentGone from None
        self.give_up_on(command)
        raise Unresponsive(self)

    def ref(self, local: int) -> str:
        return self._refs.name(self, local)

    def with_refs(self, text: str) -> str:
        return _MARK.sub(lambda mark: f"[{self.ref(int(mark[1]))}]", text)
