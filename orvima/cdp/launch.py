"""Starting a browser process and closing it, so that none of its cookies is lost."""

import os
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import trio

from orvima import system
from orvima.cdp.connection import Connection
from orvima.cdp.key_store import key_stores_to_try, not_opened
from orvima.cdp.profile import explaining, reserve
from orvima.cdp.stored_cookies import StoredCookies
from orvima.cdp.transport import PipeTransport, Transport, WebSocketTransport
from orvima.errors import OrvimaError, expected, leaves
from orvima.settings import DESKTOP, Launch
from orvima.urls import host_and_port, is_loopback

LOG_NAME = "orvima-browser.log"
_START_SECONDS = 30
_CLOSE_SECONDS = 8
# A locked keyring asks for its password.
_UNLOCK_SECONDS = 40
_FLAGS = (
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    "--disable-search-engine-choice-screen",
    "--disable-background-networking",
    "--disable-sync",
)
_DRIVEN_FLAGS = (
    # No window of its own also means that closing the last tab does not end the browser.
    "--no-startup-window",
    # Debugging sets navigator.webdriver, for which some sites refuse even the person who signs in during a takeover.
    "--disable-blink-features=AutomationControlled",
    # A screenshot is then of the next frame, not the one after it.
    "--enable-features=CDPScreenshotNewSurface",
    # Tabs that nobody looks at must keep running at full speed.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
)
_HEADLESS_FLAGS = (
    "--headless",
    "--window-size=1280,807",  # 1280 by 720 inside
    # Probing for a GPU and drawing address-bar pop-ups more than double the start, for nobody to see.
    "--disable-gpu",
)
_HEADLESS_OFF = ("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "PreloadTopChromeWebUI")
_DRIVEN_OFF = (
    # These report visited sites and their forms to the browser's vendor.
    "AutofillServerCommunication",
    "OptimizationHints",
    # These build a frame anew for each page, which adds a fifth to a small page's load.
    "RenderDocument",
    "BackForwardCache",
    # This delays the tasks that follow an input until the next frame.
    "DeferRendererTasksAfterInput",
)


def check_display(launch: Launch) -> None:
    if not launch.headless and not system.has_display(launch.desktop):
        raise OrvimaError(
            "unavailable",
            "No display was found for a visible browser. Start the client from your desktop, or add --headless to the "
            "orvima command to work with no window.",
        )


def _plain_command(executable: str, profile: Path, launch: Launch) -> list[str]:
    """The command line without any flag that a site could detect as automation."""
    desktop = {} if launch.headless else launch.desktop
    return [executable, f"--user-data-dir={profile}", *_FLAGS, *system.browser_flags(desktop), *_proxy_flags(launch)]


def _proxy_flags(launch: Launch) -> list[str]:
    if not launch.proxy:
        return []
    # A browser never sends localhost to a proxy unless told to, and one on this machine is often there to see that.
    is_local = is_loopback(host_and_port(launch.proxy)[0])
    return [f"--proxy-server={launch.proxy}", *["--proxy-bypass-list=<-loopback>"] * is_local]


def _environment(launch: Launch) -> dict[str, str]:
    env = {k: v for k, v in os.environ.items() if not k.startswith("ORVIMA_") and (k == "PATH" or k not in DESKTOP)}
    # Clients often pass no locale, and with none the browser cannot open a file whose name is not ASCII.
    return env | {"LANG": "C.UTF-8", **launch.desktop}


def driven_command(executable: str, profile: Path, launch: Launch) -> list[str]:
    command = [*_plain_command(executable, profile, launch), *_DRIVEN_FLAGS]
    if launch.headless:
        command += _HEADLESS_FLAGS
    command.append(f"--disable-features={','.join(_DRIVEN_OFF + _HEADLESS_OFF * launch.headless)}")
    if system.DEBUG_PIPE:
        return system.with_debug_pipe([*command, "--remote-debugging-pipe", *launch.args])
    return [*command, "--remote-debugging-port=0", *launch.args]


@asynccontextmanager
async def launched(executable: str, profile: Path, launch: Launch) -> AsyncIterator[Connection]:
    """A connection to a new browser process, which ends with the block."""
    check_display(launch)
    with await trio.to_thread.run_sync(reserve, profile):
        async with _with_own_key_store(executable, profile, launch) as (connection, _):
            yield connection


def run_plain(executable: str, profile: Path, launch: Launch, url: str) -> int:
    """Show a page in a browser with no debugging, and return its exit status. Ctrl-C closes it."""
    # Background apps would keep the profile locked after its last window has closed.
    command = [*_plain_command(executable, profile, launch), "--disable-background-mode", *launch.args, url]
    with (profile / LOG_NAME).open("wb") as log:
        # Apart from the terminal, whose closing would kill the part of the browser that saves cookies.
        browser = subprocess.Popen(
            command, env=_environment(launch), stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
    try:
        return system.interruptibly(browser.wait)
    except KeyboardInterrupt:
        system.interrupt(browser, _CLOSE_SECONDS)  # It writes its cookies as it closes.
        raise


async def proven_launch(executable: str, profile: Path, launch: Launch) -> Launch:
    """`launch` with the key store of a reserved profile, for a browser that will have no debugging to check it by."""
    async with _with_own_key_store(executable, profile, launch._replace(headless=True)) as (_, proven):
        return proven._replace(headless=launch.headless)


@asynccontextmanager
async def _with_own_key_store(
    executable: str, profile: Path, launch: Launch
) -> AsyncIterator[tuple[Connection, Launch]]:
    """A browser that has read the profile's cookies. One that cannot is closed, and what it deleted is put back."""
    with explaining(profile):
        cookies = await trio.to_thread.run_sync(StoredCookies.read, profile, launch)
    stores = await trio.to_thread.run_sync(key_stores_to_try, profile, launch, cookies, abandon_on_cancel=True)
    deadline = trio.current_time() + _UNLOCK_SECONDS
    for store in stores:
        with explaining(profile):
            await trio.to_thread.run_sync(cookies.keep_copy)
        try:
            async with _started(executable, profile, store.applied_to(launch)) as connection:
                if await _has_read(connection, cookies, deadline):
                    with explaining(profile):
                        cookies.drop_copy()
                        store.record(profile)
                    yield connection, store.applied_to(launch)
                    return
        finally:
            with suppress(OSError):  # The copy then stays, and the next start puts it back.
                cookies.put_back()
        if trio.current_time() > deadline:
            break
    raise not_opened(
        profile,
        "which did not give the browser their key. Unlock it when it asks, and try again. If it was reset, "
        "or the profile came from another computer, the key is not in it",
    )


async def _has_read(connection: Connection, cookies: StoredCookies, deadline: float) -> bool:
    if not cookies.need_key:
        return True
    with trio.move_on_at(deadline):
        return cookies.are_among((await connection.root.post("Storage.getCookies").result())["cookies"])
    return False


@asynccontextmanager
async def _started(executable: str, profile: Path, launch: Launch) -> AsyncIterator[Connection]:
    log_path, port_file = profile / LOG_NAME, profile / "DevToolsActivePort"
    port_file.unlink(missing_ok=True)
    with log_path.open("wb") as log:
        process = await trio.lowlevel.open_process(
            driven_command(executable, profile, launch),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE if system.DEBUG_PIPE else log,
            stderr=log,
            env=_environment(launch),
        )
    system.end_with_us(process.pid)
    connection = None
    async with trio.open_nursery() as nursery:
        # Shielded, so that the connection is still there to ask the browser to close.
        connection_scope = trio.CancelScope(shield=True)
        try:
            try:
                with trio.fail_after(_START_SECONDS):
                    connection = await nursery.start(_run_connection, process, port_file, connection_scope)
                    await connection.root.send("Browser.getVersion")
            except (OrvimaError, trio.TooSlowError):
                raise _did_not_start(executable, profile, log_path) from None
            yield connection
        finally:
            with trio.CancelScope(shield=True):
                await _close(process, connection)
            connection_scope.cancel()


async def _run_connection(
    process: trio.Process, port_file: Path, scope: trio.CancelScope, task_status: trio.TaskStatus[Connection]
) -> None:
    url = None if system.DEBUG_PIPE else await _announced_url(process, port_file)
    if not system.DEBUG_PIPE and url is None:
        raise OrvimaError("unavailable", "The browser ended before it opened its debugging port.")
    with scope:
        async with trio.open_nursery() as nursery:
            transport: Transport
            if url:
                transport = await WebSocketTransport.connect(nursery, url)
            else:
                assert process.stdin and process.stdout
                transport = PipeTransport(process.stdin, process.stdout)
            connection = Connection(transport)
            task_status.started(connection)
            await connection.run()
            nursery.cancel_scope.cancel()


async def _announced_url(process: trio.Process, port_file: Path) -> str | None:
    while process.poll() is None:
        try:
            port, path = (await trio.Path(port_file).read_text()).split()
        except (OSError, ValueError):  # Not written yet, or not all of it.
            await trio.sleep(0.01)
        else:
            return f"ws://127.0.0.1:{port}{path}"
    return None


async def _close(process: trio.Process, connection: Connection | None) -> None:
    if connection:
        connection.root.post("Browser.close")
        with trio.move_on_after(_CLOSE_SECONDS):
            await process.wait()
    if process.poll() is None:
        process.kill()
        await process.wait()
    for stream in (process.stdin, process.stdout):
        if stream:
            await stream.aclose()


def failure_to_start(executable: str, error: Exception) -> OrvimaError:
    return expected(error) or OrvimaError("unavailable", f"{executable} could not be started: {leaves(error)[0]}.")


def _did_not_start(executable: str, profile: Path, log_path: Path) -> OrvimaError:
    said = log_path.read_text(errors="replace").strip()[-400:]
    cause = system.full_disk(profile) or (f"It said: {said}" if said else "It gave no reason.")
    return OrvimaError("unavailable", f"{executable} did not start. {cause}")
