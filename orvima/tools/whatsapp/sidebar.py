"""The list of chats: reading it, searching it by name, and opening a chat."""

import re
import unicodedata
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress

import trio

from orvima.cdp.connection import Json
from orvima.errors import OrvimaError, Reply
from orvima.redact import shorten
from orvima.tools.whatsapp.client import WhatsAppPage, unrecognised

UNLINKED = "WhatsApp is not linked. Ask your user to scan the code in its tab with their phone."
# A search's results come in several parts.
_SEARCH_STEADY = 0.6
_DRAW_STEADY = 0.2
_MAX_CHATS = 1000
_NUMBER = re.compile(r"\+?[\d ().-]{7,}")


def _names(view: Json) -> list[str]:
    return [chat["name"] for chat in view["chats"]]


async def _unfiltered_list(app: WhatsAppPage) -> Json:
    """Clear any search, scroll the list to its top, and return the view."""
    if await app.screen() != "ready":
        raise OrvimaError("unavailable", UNLINKED)
    view = await app.ask("sidebar")
    if view["query"]:
        await app.fill(view["search"], "")
    moved = await app.ask("scrollList", False)
    steady = _SEARCH_STEADY if view["query"] else _DRAW_STEADY * moved
    if view := await app.poll(("sidebar",), _names, steady):
        return dict(view)
    raise unrecognised("no chat can be read in its list")


async def _scroll_chats(app: WhatsAppPage, view: Json, enough: Callable[[list[Json]], object]) -> list[Json]:
    """Collect chats while scrolling down, since the page renders only those near the window."""
    seen = {chat["place"]: chat for chat in view["chats"]}
    while not enough(list(seen.values())) and len(seen) < _MAX_CHATS and view["more"]:
        await app.call.pause_point()
        if not await app.ask("scrollList", True):
            break
        view = await app.poll(("sidebar",), lambda now: (_names(now),), _DRAW_STEADY) or view
        seen |= {chat["place"]: chat for chat in view["chats"]}
    return list(seen.values())


async def list_chats(app: WhatsAppPage, count: int, unread: bool) -> Reply:
    def wanted(chats: list[Json]) -> list[Json]:
        return [chat for chat in chats if chat["unread"] or not unread]

    view = await _unfiltered_list(app)
    seen = await _scroll_chats(app, view, lambda chats: len(wanted(chats)) > count)
    await app.ask("scrollList", False)
    chats = [
        {key: shorten(chat[key], 120) for key in ("name", "time", "preview") if chat[key]}
        | ({"unread": chat["unread"]} if chat["unread"] else {})
        for chat in wanted(seen)
    ]
    more = len(chats) > count or len(seen) >= _MAX_CHATS
    note = "There are more." if more else "" if chats else f"None of the {len(seen)} chats is unread."
    return {"note": note, "chats": chats[:count]}


@asynccontextmanager
async def _searched(app: WhatsAppPage, name: str) -> AsyncIterator[tuple[str, Json]]:
    """Search for `name`; yield its title and the results. The list alone would miss an older chat of that name."""
    plain = await _unfiltered_list(app)
    if not plain["search"]:
        raise unrecognised("it has no search box")

    def results(view: Json) -> object:
        names = _names(view)
        old = names == _names(plain)[: len(names)] and not all(
            chat["highlighted"] or _normalized(name) in _normalized(chat["name"]) for chat in view["chats"]
        )
        return (view["rows"] or view["noResults"]) and not old and (names, view["rows"])

    try:
        await app.fill(plain["search"], name)
        view = await app.poll(("sidebar",), results, _SEARCH_STEADY)
        if not view:
            raise OrvimaError("timeout", "WhatsApp's search did not finish. Call again.")
        yield matching_title(name, [chat["name"] for chat in await _scroll_chats(app, view, lambda _: False)]), view
    finally:
        with trio.move_on_after(5, shield=True), suppress(OrvimaError):
            if (left := await app.ask("sidebar"))["query"]:
                await app.fill(left["search"], "")


async def resolve(app: WhatsAppPage, name: str) -> str:
    """The title of the chat that `name` means. Opens no chat, since that would mark it as read."""
    async with _searched(app, name) as (title, _):
        return title


async def open_chat(app: WhatsAppPage, name: str, approved: str | None = None) -> Json:
    """Open a chat and return its conversation. `approved` is the title that the user was shown."""
    async with _searched(app, name) as (title, view):
        if approved not in (None, title):
            raise OrvimaError("ambiguous", f"{name!r} now means another chat than was approved.", chats=[title])
        if await app.ask("scrollList", False):
            view = await app.poll(("sidebar",), _names, _DRAW_STEADY) or view
        passed = await _scroll_chats(app, view, lambda chats: any(chat["name"] == title for chat in chats))
        row = next((chat for chat in passed if chat["name"] == title), None)
        if not row:
            raise OrvimaError("stale_ref", "WhatsApp's results changed just then. Call again.")
        await app.click(row["selector"])

        def opened(chat: Json) -> object:
            return chat["title"] == title and chat["loaded"] and (len(chat["messages"]),)

        if chat := await app.poll(("conversation",), opened, _DRAW_STEADY):
            return dict(chat)
        raise unrecognised("the chat did not open under its name")


def _normalized(name: str) -> str:
    if _NUMBER.fullmatch(name):
        return re.sub(r"\D", "", name)
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufe0f", "").casefold().split())


def matching_title(name: str, titles: Sequence[str]) -> str:
    """The one title that is `name` or, failing that, that has it as whole words."""
    wanted = _normalized(name)
    within = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)")
    found = [each for each in titles if _normalized(each) == wanted] or [
        each for each in titles if within.search(_normalized(each))
    ]
    if len(found) == 1:
        return found[0]
    if not found:
        raise OrvimaError(
            "not_found",
            f"No chat or contact is named {name!r}.{' Those listed came up in the search.' if titles else ''}",
            chats=list(titles[:20]),
        )
    same = len(set(map(_normalized, found))) == 1
    advice = "Nothing tells them apart: ask your user to rename one." if same else "Give one's full name."
    raise OrvimaError("ambiguous", f"{len(found)} chats match {name!r}. {advice}", chats=found[:20])
