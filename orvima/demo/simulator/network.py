"""All of the web that demo mode can reach."""

from urllib.parse import unquote, urlsplit

from orvima.demo import ORIGIN
from orvima.demo.simulator.forms import Load
from orvima.demo.site.exchange import Request, Response, Server, see_other

UNREACHABLE = f"demo mode reaches only the Acme site, at {ORIGIN}/"
# A new tab is where a newcomer first looks.
BLANK = f'<body><p>This is demo mode, with no browser. The Acme site is at <a href="{ORIGIN}/">{ORIGIN}/</a></p></body>'


async def fetch(server: Server, load: Load) -> Response | None:
    parts = urlsplit(load.url)
    if f"{parts.scheme}://{parts.netloc}" == ORIGIN and parts.path:
        return await server(Request.of(load.method, unquote(parts.path), parts.query, load.body))
    if "acme" not in (parts.hostname or "").split("."):
        return None
    # A guess at the shop's address leads to it.
    return see_other(ORIGIN + parts._replace(scheme="", netloc="", path=parts.path or "/").geturl())
