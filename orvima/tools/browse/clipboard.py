"""The tool that tells what the session's pages copied, and that pastes text."""

from collections.abc import Sequence
from typing import ClassVar, Self

from pydantic import model_validator

from orvima.errors import Reply
from orvima.gate.action import ProposedAction
from orvima.page.actions.pasting import Paste
from orvima.page.message import TabMessage
from orvima.page.reading.outline import DEFAULT_BUDGET
from orvima.page.reading.targets import Element, Target
from orvima.page.state.clipboard import Copied
from orvima.page.state.page import Page
from orvima.tools.browse.acting import TypeArgs
from orvima.tools.browse.arguments import Text
from orvima.tools.call import Call
from orvima.tools.declaration import Effect, tool


class ClipboardArgs(TypeArgs):
    unlisted: ClassVar[tuple[str, ...]] = ("max_chars",)
    text: Text = ""

    @model_validator(mode="after")
    def _element_has_text(self) -> Self:
        if not self.text and (self.names_element or "text" in self.model_fields_set):
            raise ValueError("give the text to paste, or no arguments to read what was copied")
        return self

    def effect(self, declared: Effect) -> Effect:
        return declared if self.text else Effect.READS

    def targets(self) -> Sequence[Target]:
        return super().targets() if self.text else ()

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        return await super().proposed_actions(call) if self.text else ()

    def secrets(self, elements: Sequence[Element]) -> Sequence[str]:
        return super().secrets(elements) if self.text else ()

    def recorded(self, elements: Sequence[Element]) -> Reply:
        return super().recorded(elements) if self.text else {}


class _LastCopied(TabMessage):
    works_during_dialog = True

    async def handle(self, page: Page) -> Copied | None:
        return page.services.clipboard.last


@tool("browse_clipboard", Effect.ACTS, "What a page copied. With text, paste that.")
async def clipboard(call: Call, args: ClipboardArgs) -> Reply:
    """It pastes at an element or the focus. It never reads the system's clipboard."""
    if args.text:
        return await call.ask(Paste(call=call, element=call.elements[0], text=args.text, named=args.names_element))
    if not (copied := await call.ask(_LastCopied())):
        return {"note": "No page of this session has copied anything."}
    if copied.by_person:
        return {"note": "Your user made the last copy, and what they copy is not read."}
    if not copied.text:
        return {"note": "What was copied last is not text."}
    text, room = call.dispatcher.mask(copied.shown), args.max_chars or DEFAULT_BUDGET
    more = f"The text was cut from {len(text):,} characters. Raise max_chars." if len(text) > room else ""
    return {"text": text[:room], "more": more}


TOOLS = (clipboard,)
