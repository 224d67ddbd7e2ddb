"""Which requests the browser is asked to pause."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from orvima.cdp.connection import CdpSession, Command, Json
from orvima.cdp.parking import take_if_parked

# An EventSource counts as XHR, and a beacon as Ping.
_ALWAYS_JUDGED = ("Document", "XHR", "Fetch", "Ping")
# A picture, a script or a style sheet is paused only if its URL holds one of these, since a page loads hundreds.
_ACTING_STEMS = (
    "delet destroy remov trash purg erase wipe discard cancel unsubscrib revok deactivat disable terminat "
    "send publish approv transfer charge pay order grant act= action= op= cmd= do= _method="
)
_PATTERNS = [
    # A worker's script counts as Other.
    *({"resourceType": kind} for kind in (*_ALWAYS_JUDGED, "Other")),
    *({"urlPattern": f"*{form}*"} for stem in _ACTING_STEMS.split() for form in (stem, stem.title(), stem.upper())),
    *({"urlPattern": f"*{sign}del{end}"} for sign in "/=" for end in ("", "/*", "&*", r"\?*", ".*")),
]
RESPONSE_PATTERN = {"resourceType": "Document", "requestStage": "Response"}
_STATIC_FILE = re.compile(
    r"\.(?:avif|css|gif|ico|jpe?g|m?js|mp[34]|ogg|otf|png|svg|ttf|wasm|wav|web[mp]|woff2?)$", re.I
)


def pause_requests(
    session: CdpSession, on_paused: Callable[[Json], None], responses: bool = False, challenges: bool = False
) -> Command:
    """With `challenges`, the caller must answer each `Fetch.authRequired`."""
    session.on("Fetch.requestPaused", lambda event: None if take_if_parked(session, event) else on_paused(event))
    return choose_requests(session, responses=responses, challenges=challenges)


def choose_requests(session: CdpSession, *, responses: bool, challenges: bool, every: bool = False) -> Command:
    patterns = [*([{"urlPattern": "*"}] if every else _PATTERNS), *[RESPONSE_PATTERN] * responses]
    return session.post("Fetch.enable", patterns=patterns, handleAuthRequests=challenges)


def is_static_file(event: Json) -> bool:
    """Whether a paused request only loads a file, such as the icon `delete.svg`."""
    if event["resourceType"] in _ALWAYS_JUDGED or event["request"]["method"] != "GET":
        return False
    return bool(_STATIC_FILE.search(urlsplit(event["request"]["url"]).path))


def may_start_worker(event: Json) -> bool:
    return event["resourceType"] == "Other" and not event["request"]["url"].endswith((".ico", ".png", ".svg"))
