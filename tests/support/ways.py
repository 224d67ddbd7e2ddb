"""The three ways in, as the tests set them up."""

from contextlib import contextmanager

from orvima.cdp.pairing import Pairing
from tests.support.users_browser import users_browser

WAYS = ("launch", "attach", "extension")


@contextmanager
def way_in(way, portal, home, profile, screen=None):
    """The flags that lead to a browser by that way, and its user, if it has one."""
    if way == "launch":
        yield {"headless": True}, None
    elif way == "attach":
        with users_browser(portal, profile, screen=screen) as user:
            yield {"attach": user.http_url}, user
    else:
        pairing = Pairing(home)
        pairing.pair()
        with users_browser(portal, profile, screen=screen, extension=pairing.folder) as user:
            yield {"extension": True}, user
