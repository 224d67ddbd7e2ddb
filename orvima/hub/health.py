"""The checks behind `orvima doctor`. A failure says how to fix it."""

import os
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple

import httpx2
import trio
from mcp import Client, StdioServerParameters

from orvima import system
from orvima.agent.model_check import check_model
from orvima.cdp.attachment import endpoint, find_allowing, shown
from orvima.cdp.discovery import find_browser, profile_of
from orvima.cdp.key_store import KeyStore, key_stores_to_try
from orvima.cdp.launch import check_display
from orvima.cdp.pairing import Pairing
from orvima.cdp.profile import explaining, reserve
from orvima.cdp.stored_cookies import StoredCookies
from orvima.errors import OrvimaError, leaves
from orvima.hub.protocol import HOST, Address
from orvima.journal import Journal
from orvima.journal.damage import damage_in, set_aside_earlier
from orvima.jsonrpc import REPLY_KEY
from orvima.settings import DEFAULT_PORT, Inputs, Settings
from orvima.tools.extras import EXTRAS


class CheckResult(NamedTuple):
    state: Literal["ok", "skip", "FAIL"]
    subject: str
    detail: str


class _Skipped(Exception):
    pass


def findings(inputs: Inputs) -> Iterator[CheckResult]:
    settings = inputs.settings()
    failed: set[str] = set()

    def round_trip(_: Settings) -> str:
        if failed & {"browser", "profile", "attach", "extension"}:
            raise _Skipped("needs the profile and a way to a browser")
        return trio.run(_round_trip, inputs)

    checks: dict[str, Callable[[Settings], str]] = {
        "browser": _browser,
        "profile": _profile,
        "attach": _attach,
        "extension": _extension,
        "port": _port,
        "model": _model,
        "mcp": round_trip,
        "journal": _journal,
    }
    for subject, check in checks.items():
        try:
            yield CheckResult("ok", subject, check(settings))
        except _Skipped as reason:
            yield CheckResult("skip", subject, str(reason))
        except OrvimaError as error:
            failed.add(subject)
            yield CheckResult("FAIL", subject, str(error))
    for extra in EXTRAS:
        advice, wanted = extra.advice(settings), {extra.name, "all"} & set(settings.toolsets)
        yield CheckResult("ok" if not advice else "FAIL" if wanted else "skip", extra.name, advice or "installed")


def _browser(settings: Settings) -> str:
    launch = settings.launch
    with _optional(not launch.attach and not launch.extension):
        installed = find_browser(launch)
        check_display(launch)
    return f"{installed.brand} at {installed.path}"


def _attach(settings: Settings) -> str:
    """Check --attach without connecting, so that the browser asks the user only once, in the round trip."""
    launch = settings.launch
    if launch.attach and launch.attach != "auto":
        return f"{shown(endpoint(launch.attach))} is the address, which the mcp check tries"
    with _optional(launch.attach == "auto"):
        return f"{trio.run(find_allowing, launch.brand)[0]} allows --attach auto"


def _extension(settings: Settings) -> str:
    pairing, wanted = Pairing(settings.home), settings.launch.extension
    with _optional(wanted):
        pairing.secret()
    return f"paired in {pairing.folder}{'' if wanted else '; add --extension to check that it connects'}"


@contextmanager
def _optional(wanted: bool) -> Iterator[None]:
    """Turn a failure into a skip, unless the flags ask for this way of reaching a browser."""
    try:
        yield
    except OrvimaError as error:
        raise (error if wanted else _Skipped(str(error))) from None


def _profile(settings: Settings) -> str:
    try:
        system.private_folder(settings.home)
        folder = system.private_folder(settings.home / "profile")
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OrvimaError(
            "unavailable", f"ORVIMA_HOME cannot be used. {system.why_unusable(settings.home, error)}"
        ) from None
    if full := system.full_disk(folder):
        raise OrvimaError("unavailable", full)
    launch = settings.launch
    try:
        profile = profile_of(settings.home, find_browser(launch), launch)
    except OrvimaError:  # The browser's own check reports this.
        profile = None
    if not profile or launch.attach or launch.extension:
        return f"{folder} is writable"
    if system.browser_has_profile(profile):
        store = KeyStore.recorded(profile)
    else:
        with reserve(profile), explaining(profile):
            store = key_stores_to_try(profile, launch, StoredCookies.read(profile, launch))[0]
    return f"{profile}, whose cookies are encrypted with {system.key_store_title(store.name)}"


def _journal(settings: Settings) -> str:
    path = Journal(settings.home).path
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        raise _Skipped("no step has been recorded yet")
    if found := damage_in(path):
        raise OrvimaError(
            "unavailable",
            f"{path} is damaged ({found}). When Orvima meets that part, it keeps the file under another name and "
            "carries over what can be read.",
        )
    earlier = set_aside_earlier(path)
    return f"{path} is sound" + (f"; one that was damaged is kept as {earlier[-1].name}" if earlier else "")


def _port(settings: Settings) -> str:
    try:
        socket.create_server((HOST, settings.port)).close()
    except OSError as error:
        if _is_orvima(settings):
            return f"Orvima is serving on {settings.port}"
        if settings.port == DEFAULT_PORT:
            return f"{DEFAULT_PORT} is taken, so a free one will be used"
        raise OrvimaError(
            "unavailable",
            f"Port {settings.port} cannot be used: {error.strerror}. Change ORVIMA_PORT; 0 picks a free one.",
        ) from None
    return f"{settings.port} is free" if settings.port else "a free one will be used"


def _is_orvima(settings: Settings) -> bool:
    if Address.read(settings.home):
        with suppress(httpx2.HTTPError, ValueError, AttributeError):
            answer = httpx2.get(f"http://{HOST}:{settings.port}/api/health", timeout=5, trust_env=False)
            return bool(answer.json().get("name") == "orvima")
    return False


def _model(settings: Settings) -> str:
    if not settings.llm_base:
        raise _Skipped("ORVIMA_LLM_BASE is not set; an MCP client brings its own model")
    return trio.run(check_model, settings)


async def _round_trip(inputs: Inputs) -> str:
    """Do what a client does: start `orvima mcp`, list the tools, and open a page."""
    flags = [*inputs.words(), f"--tools=browse,{inputs.flags.get('tools') or ''}"]
    server = StdioServerParameters(command=sys.executable, args=["-m", "orvima", "mcp", *flags], env=dict(inputs.env))
    began = time.monotonic()
    try:
        with trio.fail_after(60 + inputs.settings().launch.attach_timeout):
            async with Client(server) as client:
                tools = (await client.list_tools()).tools
                reply = ((await client.call_tool("browse_snapshot")).meta or {})[REPLY_KEY]
    except Exception as error:
        cause = leaves(error)[0]
        raise OrvimaError(
            "unavailable", f"`orvima mcp` did not answer ({cause!r}). See hub.log in ORVIMA_HOME."
        ) from None
    if not reply["ok"]:
        raise OrvimaError(reply["code"], reply["error"])
    return f"{len(tools)} tools listed and a page read, in {time.monotonic() - began:.1f} s"
