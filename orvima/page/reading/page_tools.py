"""The tools that a page offers through WebMCP, and their line in the outline. All their words are the page's."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import attrs

from orvima.cdp.connection import Json
from orvima.page.state.frames import Document, DocumentGone, Unresponsive
from orvima.page.state.page import Page
from orvima.redact import shorten

_LINE_CHARS = 400


@attrs.frozen
class PageTool:
    document: Document
    name: str
    description: str
    schema: Json
    # The page says that it has consequences. Its word that a tool only reads is never asked for.
    warns: bool
    # A form's tool fills it, and may also submit it.
    kind: Literal["script", "fills", "submits"]

    @classmethod
    def of(cls, document: Document, listed: Json) -> "PageTool":
        schema = None
        with suppress(ValueError, RecursionError):
            schema = json.loads(listed["schema"])
        schema = schema if isinstance(schema, dict) else {}
        return cls(document, listed["name"], listed["description"], schema, listed["warns"], listed["kind"])

    @property
    def parameters(self) -> Json:
        return given if isinstance(given := self.schema.get("properties"), dict) else {}

    @property
    def required(self) -> list[str]:
        given = self.schema.get("required")
        return [each for each in given if isinstance(each, str)] if isinstance(given, list) else []

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(name + '?' * (name not in self.required) for name in self.parameters)})"


def tools_line(tools: Sequence[PageTool]) -> str:
    """It says as much of each tool as fits."""
    forms = (
        [f"{each.signature} {json.dumps(shorten(each.description, 80), ensure_ascii=False)}" for each in tools],
        [each.signature for each in tools],
        names := [each.name for each in tools],
    )
    text = next((text for each in forms if len(text := "; ".join(each)) <= _LINE_CHARS), None)
    text = text or f"{shorten('; '.join(names), _LINE_CHARS)} ({len(names)} in all)"
    return f"tools for browse_page_tool: {' '.join(text.split())}"


@attrs.frozen
class ListPageTools:
    """Those of the page, then those of its frames of the same origin. The first to take a name keeps it."""

    async def handle(self, page: Page) -> list[PageTool]:
        return await page.retry_on_navigation(lambda main: self._list(page, main))

    async def _list(self, page: Page, main: Document) -> list[PageTool]:
        found: dict[str, PageTool] = {}
        for document in await page.frames.visible(main):
            with suppress(*(() if document is main else (DocumentGone, Unresponsive))):
                for listed in await document.call("pageTools"):
                    found.setdefault(listed["name"], PageTool.of(document, listed))
        return list(found.values())
