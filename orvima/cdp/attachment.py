"""Attaching to a running browser, at a debugging URL or through the browser's consent prompt.

Each attachment runs in its own task, so that a stalled endpoint delays only the sessions that use it.
"""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import SplitResult, urlsplit

import trio

from orvima import system
from orvima.cdp.borrowed_browser import BorrowedBrowser
from orvima.cdp.connection import Connection
from orvima.cdp.transport import WebSocketTransport
from orvima.errors import OrvimaError, expected, leaves
from orvima.settings import BRANDS
from orvima.urls import is_loopback

log = logging.getLogger(__name__)
# The consent prompt stays open this long, even if the call that caused it times out sooner.
_CONSENT_SECONDS = 600
_LEAVE_SECONDS = 2
ALLOW_PAGE = "chrome://inspect/#remote-debugging"
AWAITING_ALLOW = (
    "the browser is asking whether to allow remote debugging. Tell the user to click Allow there, then call again"
)
_START_HINT = "Start the browser with --remote-debugging-port and a --user-data-dir of its own, or use --attach auto."
ReportStage = Callable[[str], None]


class OpenedTransport(NamedTuple):
    transport: WebSocketTransport
    remote: bool = False
    consented: bool = False
    by_extension: bool = False


Opener = Callable[[trio.Nursery, ReportStage], Awaitable[OpenedTransport]]


def endpoint(text: str) -> SplitResult:
    """Parse a debugging URL, which may be just a port, or a host and port."""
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
    """The host and port only, since the rest of a debugging URL is often a secret."""
    return url.netloc.rpartition("@")[2]


async def open_url(url: SplitResult, nursery: trio.Nursery, stage: ReportStage) -> OpenedTransport:
    remote = not is_loopback(url.hostname or "")
    if url.scheme.startswith("http"):
        stage("it did not answer the request for /json/version")
        path = await _socket_path(url)
        url = url._replace(scheme=url.scheme.replace("http", "ws"))
        if path is None:  # A browser that asks the user about each connection answers 404.
            return await _connect_with_consent(nursery, url._replace(path="/devtools/browser"), stage, remote)
        url = url._replace(path=path.path, query=path.query or url.query)
    stage("it did not finish the websocket handshake. If the browser is asking the user, have them click Allow")
    return OpenedTransport(
        await _connect(nursery, url, "Check the --attach URL, which changes each time the browser starts."), remote
    )


async def open_allowed(brand: str | None, nursery: trio.Nursery, stage: ReportStage) -> OpenedTransport:
    stage("the browser did not accept a connection")
    return await _connect_with_consent(nursery, (await find_allowing(brand))[1], stage, remote=False)


async def find_allowing(brand: str | None) -> tuple[str, SplitResult]:
    """The first brand whose default profile accepts debugging, and its URL. This does not prompt the user."""
    unreadable = None
    for each in [brand] if brand else BRANDS:
        for folder in system.user_data_folders(each):
            # The file outlives the browser that wrote it.
            with suppress(OSError, ValueError, OverflowError):
                try:
                    port, path = (await trio.Path(folder / "DevToolsActivePort").read_text(encoding="utf-8")).split()
                except PermissionError:
                    unreadable = unreadable or folder
                    continue
                await (await trio.open_tcp_stream("127.0.0.1", int(port))).aclose()
                return each, urlsplit(f"ws://127.0.0.1:{int(port)}/{path.lstrip('/')}")
    if unreadable:
        raise OrvimaError(
            "unavailable",
            f"{system.unreadable_data_hint(unreadable)}. Or use --extension, or --attach with the address that "
            f"{ALLOW_PAGE} shows; neither reads that folder.",
        )
    raise OrvimaError(
        "unavailable",
        f"No running {brand or 'browser'} allows remote debugging. Open {ALLOW_PAGE} in it (version 144 or later) "
        "and turn that on, or use --extension.",
    )


async def _connect_with_consent(
    nursery: trio.Nursery, url: SplitResult, stage: ReportStage, remote: bool
) -> OpenedTransport:
    stage(AWAITING_ALLOW)
    return OpenedTransport(await _connect(nursery, url, _START_HINT), remote, consented=True)


async def _socket_path(url: SplitResult) -> SplitResult | None:
    """The browser's websocket URL. Use only its path: behind a tunnel or in a container, its host is wrong."""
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


async def _connect(nursery: trio.Nursery, url: SplitResult, fix: str) -> WebSocketTransport:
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


def connection_lost() -> OrvimaError:
    return OrvimaError(
        "crashed", "The connection to the browser was lost. The next call connects again; refs are then stale."
    )


class Attachment:
    def __init__(self, name: str, opener: Opener) -> None:
        self.browser: BorrowedBrowser | None = None
        self._name = name
        self._opener = opener
        self._stage = "it did not answer"
        self._failure = connection_lost()
        self._waiting = 0
        self._settled = trio.Event()
        self._scope = trio.CancelScope()

    @property
    def over(self) -> bool:
        return self._scope.cancel_called or bool(self.browser and not self.browser.alive)

    @property
    def asking_user(self) -> bool:
        return self._stage == AWAITING_ALLOW and not self.over

    async def join(self, user: str, seconds: float) -> BorrowedBrowser:
        self._waiting += 1
        try:
            with trio.move_on_after(seconds) as waited:
                await self._settled.wait()
            if waited.cancelled_caught:
                raise stalled(f"to {self._name}", seconds, self._stage)
            if not self.browser or self.over:
                raise OrvimaError(self._failure.code, str(self._failure))
            self.browser.users.add(user)
            return self.browser
        finally:
            self._waiting -= 1
            self.leave_if_unused()

    def leave_if_unused(self) -> None:
        used = self.browser and (self.browser.users or self.browser.worth_keeping)
        if not (used or self._waiting or self.asking_user):
            self._scope.cancel()

    async def run(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                # Shielded, so that the commands sent while detaching still arrive.
                connection_scope = trio.CancelScope(shield=True)
                nursery.start_soon(self._run_connection, connection_scope)
                try:
                    with self._scope:
                        await trio.sleep_forever()
                finally:
                    self._scope.cancel()
                    if self.browser:
                        with trio.move_on_after(_LEAVE_SECONDS, shield=True), suppress(OrvimaError):
                            await self.browser.root.send("Browser.getVersion")
                    connection_scope.cancel()
        finally:
            self._settled.set()

    async def _run_connection(self, connection_scope: trio.CancelScope) -> None:
        try:
            with connection_scope:
                async with trio.open_nursery() as nursery:
                    with trio.fail_after(_CONSENT_SECONDS):
                        opened = await self._opener(nursery, self._set_stage)
                    try:
                        await self._run_browser(nursery, opened)
                    finally:
                        await opened.transport.close()
                    nursery.cancel_scope.cancel()
        except Exception as error:  # A misbehaving endpoint must end only this attachment.
            cause = type(leaves(error)[0]).__name__
            self._failure = expected(error) or OrvimaError(
                "unavailable", f"Orvima could not attach to {self._name}, which does not answer as a browser ({cause})."
            )
            if self.browser:
                log.exception("The connection to %s failed", self._name)
        finally:
            self._scope.cancel()

    async def _run_browser(self, nursery: trio.Nursery, opened: OpenedTransport) -> None:
        connection = Connection(opened.transport, connection_lost)
        nursery.start_soon(connection.run)
        self._set_stage("it took the connection, but did not answer the first command")
        version = await connection.root.post("Browser.getVersion").result()
        visible = "Headless" not in version["userAgent"]
        browser = BorrowedBrowser(
            connection, nursery, visible=visible, remote=opened.remote, consented=opened.consented
        )
        browser.by_extension = opened.by_extension
        self._set_stage("it did not list its tabs")
        await browser.discovered.result()
        self.browser = browser
        self._settled.set()
        await browser.changed.until(lambda: not browser.alive)

    def _set_stage(self, stage: str) -> None:
        self._stage = stage


def stalled(where: str, seconds: float, stage: str) -> OrvimaError:
    return OrvimaError("timeout", f"Orvima did not attach {where} in {seconds:g} s (ORVIMA_ATTACH_TIMEOUT): {stage}.")
