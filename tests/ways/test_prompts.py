"""In the user's own window, sign-ins and permissions stay the user's."""

import sys
from contextlib import closing

import pytest

from tests.support.human import Queue
from tests.support.locked_site import PASSWORD, USER, LockedSite
from tests.support.users_browser import eventually, xdotool

STATE = "navigator.permissions.query({name: 'geolocation'}).then((each) => each.state)"


@pytest.fixture
def site():
    with closing(LockedSite()) as site:
        yield site


def types_into_the_browsers_prompt(screen, site):
    def attempt():
        xdotool(screen, "mousemove", 640, 600, "click", 1, "type", f"{USER}\t{PASSWORD}\n")
        return site.requests("GET", "/locked")

    eventually(attempt)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="xdotool types")
def test_asking_for_help_brings_up_the_browsers_own_prompt(join, user, screen, site):
    web = join()
    assert web.navigate(url=site.page("Payroll", path="/locked"))["dialog"]
    helped = web.start("ask_human", message="Sign in")
    Queue(web).next()
    user.send("Target.activateTarget", targetId=web.dispatcher.session.open_tabs()[1].target_id)
    types_into_the_browsers_prompt(screen, site)
    Queue(web).answer()
    assert helped.result()["ok"] and web.wait_for(text="Payroll")["ok"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="xdotool types")
def test_the_users_other_tabs_ask_as_they_always_did(join, user, screen, site):
    join().open("Working")
    user.send("Target.createTarget", url=site.page("Payroll", path="/locked"))
    types_into_the_browsers_prompt(screen, site)


@pytest.mark.parametrize("way", ["attach"])
@pytest.mark.slow
def test_a_grant_and_the_hook_leave_the_users_tab_with_the_session(join, offer, user, leave, site):
    tab = offer(
        site.page("<title>Map</title><button onclick='navigator.geolocation.watchPosition(did)'>Locate</button>")
    )
    web = join(attach_tab="Map")
    assert web.click(selector="button")["dialog"] and web.dialog(accept=True)["ok"]
    assert user.js(tab, STATE) == "granted"
    leave(web)
    eventually(lambda: user.js(tab, STATE) == "prompt")
    assert user.js(tab, "String(navigator.geolocation.watchPosition)") == "function watchPosition() { [native code] }"
