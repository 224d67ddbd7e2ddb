"""One document in one frame, reached through the script in its isolated world."""

import re
from typing import TYPE_CHECKING, Any

import trio

from orvima.cdp.connection import CdpError, Command, Json, Session
from orvima.errors import OrvimaError
from orvima.page.refs import Refs

if TYPE_CHECKING:
    from orvima.page.frames import Frame

MAIN_PATIENCE = 15.0
FRAME_PATIENCE = 2.0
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
    def __init__(self, frame: "Frame", session: Session, context: Json, refs: Refs) -> None:
        self.frame = frame
        self.session = session
        self.context_id: int = context["id"]
        self.unique_id: str = context["uniqueId"]
        self.alive = True
        self.shown = False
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
        return self.invoke(name, [{"value": arg} for arg in args], returnByValue=True)

    def invoke(self, name: str, arguments: list[Json], **options: Any) -> Command:
        return self.session.post(
            "Runtime.callFunctionOn",
            functionDeclaration="orvima",
            uniqueContextId=self.unique_id,
            arguments=[{"value": name}, *arguments],
            awaitPromise=True,
            **options,
        )

    async def call(self, name: str, *args: Any) -> Any:
        await trio.lowlevel.checkpoint_if_cancelled()
        return await self.value(self.post(name, *args))

    async def handle_of(self, name: str, *args: Any) -> str:
        """The CDP object id of the node that a call returns."""
        remote = await self.remote(self.invoke(name, [{"value": arg} for arg in args]))
        if remote.get("subtype") != "node":
            raise DocumentGone
        return str(remote["objectId"])

    async def value(self, command: Command) -> Any:
        value = (await self.remote(command)).get("value")
        if isinstance(value, dict) and "refused" in value:
            raise OrvimaError(value["refused"], self.with_refs(value["message"]))
        return value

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
        with trio.move_on_after(FRAME_PATIENCE if child else MAIN_PATIENCE):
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
