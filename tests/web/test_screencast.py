"""What the browser is asked for, by who is watching."""

import threading
from unittest.mock import Mock

import pytest
import trio

from orvima.cdp.connection import CdpError
from orvima.page.state.screencast import Screencast


class Browser:
    """Stands in for a CDP session, since the Chromium here cannot play an older one."""

    def __init__(self):
        self.told = []

    def on(self, event, listener):
        self.draw = lambda: listener({"sessionId": 1, "data": "", "metadata": {"deviceWidth": 8, "deviceHeight": 6}})

    def post(self, method, **params):
        self.told.append(method.removeprefix("Page."))
        return Mock()


def test_the_browser_records_only_while_somebody_watches():
    screencast = Screencast(browser := Browser())
    with screencast.running("watching"), screencast.running("watching"), screencast.running("drawing"):
        assert browser.told == ["startScreencast"]
        browser.draw()
        assert browser.told == ["startScreencast"]
        screencast.want_next()
    assert browser.told == ["startScreencast", "screencastFrameAck", "stopScreencast"]
    assert screencast.picture is None


def test_a_browser_that_does_not_wait_to_be_asked_is_answered_at_once():
    screencast = Screencast(browser := Browser())
    with screencast.running("watching"):
        for _ in range(5):
            browser.draw()
        assert browser.told.count("screencastFrameAck") == 5


def test_a_recording_that_is_asked_for_between_two_pages_starts(web, site):
    site.route("/block", hold=(release := threading.Event()))
    block = "<script>const x = new XMLHttpRequest(); x.open('GET', '/block', false); x.send()</script>"
    web.open("First")
    tab = web.dispatcher.session.open_tabs()[1]
    session, screencast = tab.browser.owners[tab.target_id].session, tab.live.screencast
    # The next page shares a process with this pop-up, and cannot arrive until that process is free.
    opening = f"void open('{site.page(block, host='localhost')}')"
    web.portal.call(lambda: session.send("Runtime.evaluate", expression=opening, userGesture=True))
    site.wait_for("GET", "/block")

    async def watch():
        with trio.fail_after(20):
            session.post("Runtime.evaluate", expression=f"location = '{site.page('Next', host='localhost')}'")
            with pytest.raises(CdpError) as refused:
                while True:
                    await session.send("Page.getNavigationHistory")
            assert refused.value.between_pages
            with screencast.running("watching"):
                await tab.browser.root.send("Browser.getVersion")
                release.set()
                await screencast.changed.until(lambda: screencast.picture)

    web.portal.call(watch)
