"""What the browser is asked for, by who is watching."""

from orvima.page.state.screencast import Screencast


class Browser:
    """Stands in for a CDP session, since the Chromium here cannot play an older one."""

    def __init__(self):
        self.told = []

    def on(self, event, listener):
        self.draw = lambda: listener({"sessionId": 1, "data": "", "metadata": {"deviceWidth": 8, "deviceHeight": 6}})

    def post(self, method, **params):
        self.told.append(method.removeprefix("Page."))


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
