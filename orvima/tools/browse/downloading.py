"""The tool that saves a file: what an element offers, what is at a URL, or the document that the tab shows."""

from collections.abc import Sequence
from functools import partial
from typing import Self

from pydantic import model_validator

from orvima.errors import OrvimaError, Reply
from orvima.gate.action import ProposedAction
from orvima.page.actions.files import SaveDownload, SaveShown, SaveUrl
from orvima.tools.browse import proposing
from orvima.tools.browse.arguments import MaybeTargetArgs, SeldomShowingArgs, Url
from orvima.tools.call import Call
from orvima.tools.declaration import Effect, tool


class DownloadArgs(SeldomShowingArgs, MaybeTargetArgs):
    url: Url | None = None

    @model_validator(mode="after")
    def _element_or_url(self) -> Self:
        if self.url and self.targets():
            raise ValueError("give an element or url, not both")
        return self

    def addresses(self) -> Sequence[str]:
        return [self.url] if self.url else []

    async def proposed_actions(self, call: Call) -> Sequence[ProposedAction]:
        return await proposing.of_click(call) if self.targets() else ()


@tool("browse_download", Effect.ACTS, "Save an element's file, a url, or the tab's PDF.")
async def download(call: Call, args: DownloadArgs) -> Reply:
    element = call.element
    if element and element.role != "frame":
        reply = await call.ask(SaveDownload(call=call, element=element))
        # Over the extension, a PDF's viewer cuts the action short.
        if reply.get("downloads") or not reply.get("verified") or "page" not in reply:
            return reply
        element = None
    shown = await call.ask(SaveShown(args.url, element))
    if isinstance(shown, str):
        return await _fetch(call, shown)
    return {"verified": shown.state == "saved", "downloads": [shown.facts()]}


async def _fetch(call: Call, url: str) -> Reply:
    """The browser makes the request, with the user's cookies, in a tab of its own so that the page stays as it is."""
    tabs = call.dispatcher.tabs
    tab = await tabs.open_tab(call.dispatcher.settings, current=False)
    call.cleanup = partial(tabs.close_tab, tab.id)
    reply = await tab.ask(SaveUrl(call=call, url=url))
    if dialog := reply.get("dialog"):  # Nobody could answer it here, since this tab is about to close.
        call.nothing_landed()
        raise OrvimaError(
            "dialog_open", "The file is behind a sign-in. Navigate to it, and answer that.", dialog=dialog
        )
    return reply


TOOLS = (download,)
