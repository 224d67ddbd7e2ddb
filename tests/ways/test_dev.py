"""What the `dev` toolset changes in the user's own tab ends with the session."""

import pytest

from tests.browse.test_dev import SEEN
from tests.support.users_browser import eventually


@pytest.mark.slow
def test_the_users_tab_is_as_it_was(join, offer, user, leave, site):
    site.route("/app.js", "window.whose = 'site'", headers={"Content-Type": "text/javascript"})
    tab = offer(site.page("<title>Shop</title><script src=/app.js></script>"))
    # The height is left out, since the browser's debugging bar comes and goes.
    seen = f"[{SEEN}.toSpliced(1, 1), navigator.userAgent, navigator.onLine, window.whose]"
    before = user.js(tab, seen)
    dev = join(attach_tab="Shop", tools="browse,dev")
    assert dev.call("dev_route", pattern="/app.js", body="window.whose = 'route'")["ok"] and dev.reload()["ok"]
    assert dev.call("dev_emulate", mobile=True, color_scheme="dark", locale="de", timezone="Asia/Tokyo", offline=True)[
        "ok"
    ]
    assert all(now != then for now, then in zip(user.js(tab, seen), before, strict=True))
    leave(dev)
    eventually(lambda: len(site.requests("GET", "/app.js")) == 2)
    eventually(lambda: user.js(tab, seen) == before)
