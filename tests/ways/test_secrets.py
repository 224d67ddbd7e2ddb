"""A password typed on the real keyboard, into the browser's own window."""

import json
import sys

import pytest

from tests.secrets.conftest import journal_of
from tests.support.human import Queue
from tests.support.users_browser import eventually, xdotool


@pytest.mark.skipif(sys.platform != "linux", reason="xdotool types")
def test_a_password_typed_in_the_window_reaches_no_reply(join, site, screen, offer):
    site.page("<p id=out></p><script>out.append('Got ' + location.search); fetch('/shown')</script>", path="/in")
    field = (
        "<input name=w type=password onclick=fetch('/clicked') style='position:fixed;inset:0;width:100%;height:100%'>"
    )
    offer(site.page(f"<title>Bank</title><form action=/in>{field}</form>"))
    web = join(attach_tab="Bank")
    asking = web.start("ask_human", message="Sign in")  # The session's first call.
    Queue(web).next()
    eventually(lambda: xdotool(screen, "mousemove", 400, 400, "click", 1) or site.requests("GET", "/clicked"))
    xdotool(screen, "type", "otter\n")
    site.wait_for("GET", "/shown")
    assert site.requests("GET", "/in")[0][1] == "/in?w=otter"
    Queue(web).answer()
    replies = [asking.result(), web.network(), web.list_tabs()]
    assert "Got ?w=••••" in replies[0]["page"] and "otter" not in json.dumps(replies) + journal_of(web)
