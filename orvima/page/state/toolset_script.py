"""A toolset's own script. It runs in the isolated world, and is sent only to the documents that it is used on."""

from pathlib import Path
from typing import Any

import attrs
import trio

from orvima.cdp.connection import Json
from orvima.page.state.bundle import joined
from orvima.page.state.frames import Document


@attrs.frozen
class ToolsetScript:
    # A module that defines `api`, the functions that can be called. Its state lasts for one call.
    entry: Path

    async def call(self, document: Document, name: str, *args: object, gesture: bool = False) -> Any:
        """With `gesture`, the page takes the call for a person's doing, as it must to start a sound."""
        return await self.invoke(document, name, [{"value": each} for each in args], gesture)

    async def invoke(self, document: Document, name: str, arguments: list[Json], gesture: bool = False) -> Any:
        await trio.lowlevel.checkpoint_if_cancelled()
        command = document.session.post(
            "Runtime.callFunctionOn",
            functionDeclaration=f"(name, ...args) => {{{joined(self.entry)}; return api[name](...args);}}",
            uniqueContextId=document.unique_id,
            arguments=[{"value": name}, *arguments],
            awaitPromise=True,
            returnByValue=True,
            userGesture=gesture,
        )
        return (await document.remote(command)).get("value")
