"""The pages in which the agent may never work: the browser's own, an extension's, a local file, and Orvima's."""

import re
from collections.abc import Collection
from urllib.parse import urlsplit

_WEB = ("http", "https", "about", "blob", "data", "")
_THIS_MACHINE = re.compile(r"(.*\.)?localhost\.?|127\.[\d.]+|0\.0\.0\.0|::1?|::ffff:7f.*")


def out_of_bounds(url: str, own_ports: Collection[int]) -> bool:
    """For a URL as the browser spells it."""
    try:
        parts = urlsplit(url.removeprefix("blob:"))
        port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
    except ValueError:
        return True
    return parts.scheme not in _WEB or (port in own_ports and bool(_THIS_MACHINE.fullmatch(parts.hostname or "")))
