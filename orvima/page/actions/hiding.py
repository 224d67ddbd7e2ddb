"""Messages that prepare a field for a secret."""

import attrs

from orvima.page.reading.targets import Element
from orvima.page.state.page import Page


@attrs.frozen
class OriginOf:
    """The origin of the element's own frame, which a blank frame inherits and a sandboxed one lacks."""

    element: Element

    async def handle(self, page: Page) -> str:
        return str(await self.element.document.call("origin"))


@attrs.frozen
class HideValue:
    """Have a field draw dots, so that no outline or picture shows its value."""

    element: Element

    async def handle(self, page: Page) -> None:
        await self.element.call("hideValue")
