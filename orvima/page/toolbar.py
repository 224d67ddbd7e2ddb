"""What a browser's toolbar does, for the person who has taken over a tab. Nothing here waits for a page to load."""

from urllib.parse import urldefrag

import attrs

from orvima.cdp.connection import CdpError, Json
from orvima.errors import OrvimaError
from orvima.page.actions.navigation import history_entry
from orvima.page.state.page import READY_SECONDS, Page
from orvima.urls import web_url


@attrs.frozen
class Toolbar:
    _page: Page

    @property
    def loading(self) -> bool:
        return self._page.frames.main.navigating

    @property
    def shows_form_answer(self) -> bool:
        """Whether reloading would send a form again."""
        return self._method not in ("GET", None)

    @property
    def _method(self) -> str | None:
        return self._page.traffic.page_methods.get(self._page.frames.main.loader_id)

    async def open(self, address: str) -> None:
        self._leave_for(url := web_url(address))
        self._page.session.post("Page.navigate", url=url)

    async def go(self, step: int) -> None:
        """Go back (-1) or forward (1)."""
        entry = history_entry(await self._send("Page.getNavigationHistory"), step)
        self._leave_for(entry["url"])  # The browser may restore the page with no request to refuse.
        await self._send("Page.navigateToHistoryEntry", entryId=entry["id"])

    async def reload(self, resend: bool) -> None:
        page = self._page
        if self.shows_form_answer and not resend:
            raise OrvimaError("blocked", "This page answered a form, and reloading would send that again.")
        self._leave_for(page.frames.main.url)
        if self._method:
            page.session.post("Page.reload")
        else:  # A pop-up's first page may be the result of a POST that we did not see.
            page.session.post("Page.navigate", url=urldefrag(page.frames.main.url).url)

    async def stop(self) -> None:
        await self._send("Page.stopLoading")

    def close(self) -> None:
        page = self._page
        if page.target_id not in page.browser.openers:
            raise OrvimaError("denied", "Only a tab that a page has opened can be closed here.")
        page.browser.close_target(page.target_id)

    def _leave_for(self, url: str) -> None:
        if refusal := self._page.services.request_filter.refusal(url, True):
            raise refusal
        self._page.interception.attribution.person_acted()

    async def _send(self, method: str, **params: object) -> Json:
        session = self._page.session
        try:
            return await session.send(method, **params)
        except CdpError as error:
            if not error.between_pages:
                raise
        arrived = session.page_arrived()
        await self._page.until(lambda: arrived.done, READY_SECONDS)
        return await session.send(method, **params)
