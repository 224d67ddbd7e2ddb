"""Chromium's network errors, as a cause that a person knows and a next step."""

import re

from orvima.errors import OrvimaError
from orvima.redact import shown_url

_ADVICE = {
    "CERT_DATE": "Its certificate has expired, or this machine's clock is wrong. Tell your user.",
    "CLIENT_AUTH_CERT": "The site asks for a client certificate. Ask your user to choose one.",
    "_AUTH_": "The site or its proxy wants a sign-in (HTTP 401 or 407) that was not given. Tell your user.",
    "CERT_": "The browser does not trust its certificate. Tell your user, and do not go past the warning for them.",
    "SSL_": "No secure connection could be made. The server may speak only plain http.",
    "NAME_": "No host has that name. Check the URL, and whether this machine is online.",
    "INTERNET_DISCONNECTED|NETWORK_CHANGED": "This machine or dev_emulate is offline, or the network changed.",
    "PROXY|TUNNEL": "The browser's proxy did not pass it on. Tell your user.",
    "CONNECTION_REFUSED|UNREACHABLE": "Nothing answers at that address. Check the port, and that the server runs.",
    "TIMED_OUT": "The server did not answer. Try again later.",
    "CONNECTION_|EMPTY_RESPONSE": "The server dropped the connection. Try again later.",
    "TOO_MANY_REDIRECTS": "It redirects in a circle, as a site may when a sign-in has lapsed. Open its sign-in page.",
    "UNSAFE_PORT": "The browser never connects to that port.",
    "BLOCKED_BY": "A policy, an extension of the browser or a dev_route blocked it. Tell your user.",
    "CACHE_MISS": "That page answered a form, and the browser will not send it again. Navigate to a URL instead.",
}


def load_failure(url: str, cause: str) -> OrvimaError:
    advice = next((words for pattern, words in _ADVICE.items() if re.search(pattern, cause)), "Check the URL.")
    return OrvimaError("navigation_failed", f"{shown_url(url)} did not load: {cause}. {advice}")
