"""Reaching a browser that is already running: at a debugging URL, or through its own consent flow."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

import trio

from orvima import system
from orvima.cdp.transport import WebSocketTransport
from orvima.errors import OrvimaError
from orvima.settings import BRANDS
from orvima.urls import is_loopback

ALLOW_PAGE = "chrome://inspect/#remote-debugging"
AWAITING_ALLOW = (
    "the browser is asking whether to allow remote debugging. Tell the user to click Allow there, then call again"
)
_START_HINT = "Start the browser with --remote-debugging-port and a --user-data-dir of its own, or use --attach auto."
Stage = Callable[[str], None]


class OpenedTransport(NamedTuple):
    transport: WebSocketTransport
    remote: bool = False
    consented: bool = False


def endpoint(text: str) -> SplitResult:
    """A debugging URL, of which a person may give just the port, or the host and port."""
    url = text.strip()
    url = f"http://127.0.0.1:{url}" if url.isdecimal() else url if "://" in url else f"http://{url}"
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.path.startswith("/devtools/page/"):
            raise OrvimaError(
                "bad_argument",
                "That --attach URL is one tab's. Give the browser's, and name the tab with --attach-tab.",
            )
        if parts.scheme in ("http", "https", "ws", "wss") and parts.hostname and parts.port != 0:
            parts.hostname.encode("idna")
            return parts._replace(path=parts.path.removesuffix("/"), fragment="")
    raise OrvimaError("bad_argument", "--attach takes auto, or an http or ws URL such as http://127.0.0.1:9222.")


def shown(url: SplitResult) -> str:
    """The rest of a debugging URL is often its password."""
    return url.netloc.rpartition("@")[2]


async def open_url(url: SplitResult, nursery: trio.Nursery, stage: Stage) -> OpenedTransport:
    remote = not is_loopback(url.hostname or "")
    if url.scheme.startswith("http"):
        stage("it did not answer the request for /json/version")
        path = await _socket_path(url)
        url = url._replace(scheme=url.scheme.replace("http", "ws"))
        if path is None:  # As a browser answers when it asks the user about each connection.
            return await _ask(nursery, url._replace(path="/devtools/browser"), stage, remote)
        url = url._replace(path=path.path, query=path.query or url.query)
    stage("it did not finish the websocket handshake. If the browser is asking the user, have them click Allow")
    return OpenedTransport(
        await _dial(nursery, url, "Check the --attach URL, which changes each time the browser starts."), remote
    )


async def open_allowed(brand: str | None, nursery: trio.Nursery, stage: Stage) -> OpenedTransport:
    stage("the browser did not accept a connection")
    return await _ask(nursery, (await find_allowing(brand))[1], stage, remote=False)


async def find_allowing(brand: str | None) -> tuple[str, SplitResult]:
    """The first brand whose everyday profile takes debugging connections, and where. This asks the user nothing."""
    for each in [brand] if brand else BRANDS:
        for folder in system.user_data_folders(each):
            # The file outlives the browser that wrote it.
            with suppress(OSError, ValueError, OverflowError):
                port, path = (await trio.Path(folder / "DevToolsActivePort").read_text(encoding="utf-8")).split()
                await (await trio.open_tcp_stream("127.0.0.1", int(port))).aclose()
                return each, urlsplit(f"ws://127.0.0.1:{int(port)}/{path.lstrip('/')}")
    raise OrvimaError(
        "unavailable",
        f"No running {brand or 'browser'} allows remote debugging. Open {ALLOW_PAGE} in it (version 144 or later) "
        "and turn that on, or use --extension.",
    )


async def _ask(nursery: trio.Nursery, url: SplitResult, stage: Stage, remote: bool) -> OpenedTransport:
    stage(AWAITING_ALLOW)
    return OpenedTransport(await _dial(nursery, url, _START_HINT), remote, consented=True)


async def _socket_path(url: SplitResult) -> SplitResult | None:
    """The host that the browser names is of no use: behind a tunnel or in a container it is wrong."""
    import httpx2

    path = f"{url.path.removesuffix('/json/version').removesuffix('/json')}/json/version"
    try:
        # Loading the trusted certificates takes longer than all the rest.
        async with httpx2.AsyncClient(trust_env=False, timeout=None, verify=url.scheme == "https") as client:
            answer = await client.get(url._replace(path=path).geturl())
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise _unreachable(url, error) from None
    if answer.status_code == 404:
        return None
    with suppress(ValueError, KeyError, TypeError):
        return urlsplit(str(answer.json()["webSocketDebuggerUrl"]))
    fix = "Give its IP address in place of its name." if "Host header" in answer.text else _START_HINT
    raise OrvimaError("unavailable", f"{shown(url)} answered {answer.status_code} with no debugging address. {fix}")


async def _dial(nursery: trio.Nursery, url: SplitResult, fix: str) -> WebSocketTransport:
    from trio_websocket import ConnectionRejected, HandshakeError

    try:
        return await WebSocketTransport.connect(nursery, url.geturl())
    except ConnectionRejected as error:
        if error.status_code == 403:
            fix = "The user may have declined to allow it; call again only if they want you to."
        raise OrvimaError("unavailable", f"{shown(url)} refused the connection ({error.status_code}). {fix}") from None
    except (OSError, HandshakeError) as error:
        raise _unreachable(url, error) from None


def _unreachable(url: SplitResult, error: Exception) -> OrvimaError:
    return OrvimaError("unavailable", f"No browser answers at {shown(url)} ({type(error).__name__}). {_START_HINT}")
