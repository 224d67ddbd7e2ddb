"""Messages that turn a ref, a selector, a point or the focus into one element.

`asks` is a question for that element, put in the same round trip.
"""

import json
from typing import Any

import attrs

from orvima.actors import Message
from orvima.cdp.connection import Json
from orvima.errors import OrvimaError
from orvima.page.reading.probe import find_closed_roots
from orvima.page.state.frames import Document, DocumentGone, ScriptCall, Unresponsive
from orvima.page.state.page import Page
from orvima.redact import mask_credentials, shorten


@attrs.frozen
class Element:
    document: Document
    local: int
    ref: str
    role: str
    name: str
    secret: bool
    # The field that the element labels or wraps, or else the element itself.
    field: int
    # The other words of the row that it stands in, and the title of its dialog or section.
    row: tuple[str, ...] = ()
    scope: str = ""
    # Where it was pointed at, in the tab's window.
    point: tuple[float, float] | None = None
    href: str = ""
    # It takes a one-time code, a key or the like, which the journal does not keep.
    code: bool = False
    terminal: bool = attrs.field(default=False, eq=False)
    # "true", "false" or "mixed", for a checkbox, a switch or a radio button.
    checked: str | None = attrs.field(default=None, eq=False)
    # The name of an edited field that would lose the focus to it.
    leaves: str | None = attrs.field(default=None, eq=False)
    # What was asked of it when it was resolved, and the answer.
    asked: ScriptCall = attrs.field(default=(), eq=False)
    answer: Any = attrs.field(default=None, eq=False)

    @classmethod
    def of(cls, document: Document, subject: Json, asked: ScriptCall = (), answer: Any = None) -> "Element":
        return cls(
            document,
            subject["ref"],
            document.ref(subject["ref"]),
            subject["role"],
            subject["name"],
            subject["secret"],
            subject["field"],
            tuple(subject["row"]),
            subject["scope"],
            href=mask_credentials(subject.get("href", "")),
            code=subject.get("code", False),
            terminal=subject.get("terminal", False),
            checked=subject.get("checked"),
            leaves=subject.get("leaves"),
            asked=asked,
            answer=answer,
        )

    @classmethod
    async def read(cls, document: Document, local: int, asks: ScriptCall) -> "Element":
        subject, *answer = await document.call_all(("subject", local), *_about(local, asks))
        return cls.of(document, subject, asks, *answer)

    @property
    def label(self) -> str:
        name = f" {json.dumps(shorten(self.name, 80), ensure_ascii=False)}" if self.name else ""
        return f"{self.role}{name} [{self.ref}]"

    @property
    def identity(self) -> Json:
        """A description of the element that outlasts its ref."""
        named = {"role": self.role, "name": self.name, "row": list(self.row), "scope": self.scope, "href": self.href}
        return named | ({"code": True} if self.code else {})

    def as_field(self) -> "Element":
        return attrs.evolve(self, local=self.field)

    async def call(self, name: str, *args: object) -> Json:
        answer: Json = await self.document.call(name, self.local, *args)
        return answer


def _about(local: int | None, question: ScriptCall) -> list[ScriptCall]:
    return [(question[0], local, *question[1:])] if question else []


@attrs.frozen
class AskElement:
    element: Element
    asks: ScriptCall

    async def handle(self, page: Page) -> Json:
        return await self.element.call(*self.asks)


def locate(page: Page, ref: str) -> tuple[Document, int]:
    document, local = page.services.refs.locate(ref)
    if document.frame.tree is not page.frames:
        raise OrvimaError("not_found", f"{ref} is in another tab. Pass that tab's id, or switch to it.")
    return document, local


@attrs.frozen
class ByRef:
    ref: str
    asks: ScriptCall = ()

    async def handle(self, page: Page) -> Element:
        await page.ready()
        document, local = locate(page, self.ref)
        return await Element.read(document, local, self.asks)


@attrs.frozen
class BySelector:
    selector: str
    asks: ScriptCall = ()

    async def handle(self, page: Page) -> Element:
        return await page.retry_on_navigation(lambda main: self._search(page, main))

    async def _search(self, page: Page, main: Document) -> Element:
        found: list[tuple[Document, Json]] = []
        for document in await page.frames.visible(main):
            try:
                found.append((document, await document.call("findSelector", self.selector, 5)))
            except (DocumentGone, Unresponsive):
                if document is main:
                    raise
        seen = [(document, result) for document, result in found if result["count"]]
        count = sum(result["count"] + result["more"] for _, result in seen)
        if count > 1:
            lines = [document.with_refs(line) for document, result in seen for line in result["lines"]]
            raise OrvimaError(
                "ambiguous",
                f"{self.selector!r} matches {count} visible elements. Use one of their refs.",
                matches="\n".join(lines[:5]),
            )
        hidden = sum(result["hidden"] for _, result in found)
        if count or hidden == 1:
            document, result = next(pair for pair in seen or found if pair[1]["only"])
            return await Element.read(document, result["only"], self.asks)
        if await find_closed_roots(main):
            return await self._search(page, main)
        what = f"only hidden elements ({hidden})" if hidden else "nothing"
        raise OrvimaError("not_found", f"{self.selector!r} matches {what}. Take a snapshot, or use browse_wait_for.")


@attrs.frozen
class AtPoint:
    x: float
    y: float

    async def handle(self, page: Page) -> Element:
        element = await _descend(page, "subjectAt", {"x": self.x, "y": self.y})
        return attrs.evolve(element, point=(self.x, self.y))


@attrs.frozen
class Focused:
    asks: ScriptCall = ()

    async def handle(self, page: Page) -> Element:
        return await _descend(page, "focusedSubject", {}, self.asks)


async def _descend(page: Page, question: str, found: Json, asks: ScriptCall = ()) -> Element:
    """Ask each frame in turn, for as long as the answer is a frame inside it."""
    document = await page.ready()
    while True:
        found, *answer = await document.call_all((question, found.get("x"), found.get("y")), *_about(None, asks))
        if "frame" not in found:
            return Element.of(document, found, asks, *answer)
        frame = await page.frames.child(document, found["frame"])
        if not frame or not frame.document or frame.failed:
            raise OrvimaError("unavailable", "That is in a frame that cannot be reached.")
        document = frame.document


# Any of the messages above, or `ByName`.
Target = Message[Page, Element]
