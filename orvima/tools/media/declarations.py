"""The media tools."""

import re
from collections.abc import Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, Annotated, Self
from urllib.parse import urlencode

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from orvima.errors import OrvimaError, Reply
from orvima.gate.url_policy import UrlPolicy
from orvima.page.actions.navigation import Navigate
from orvima.page.tab import Tab
from orvima.tools.browse.arguments import Url
from orvima.tools.call import Call
from orvima.tools.child import Remote
from orvima.tools.declaration import Args, Effect, tool
from orvima.tools.extras import MEDIA
from orvima.tools.media.fetch_policy import FetchPolicy
from orvima.tools.media.playback import Command, Playback, Relevance
from orvima.tools.worker import Worker
from orvima.urls import origin_of

if TYPE_CHECKING:
    from orvima.tools.media import videos
else:
    videos = Remote("orvima.tools.media.videos")

_SECONDS = 90
_PLAYER_SECONDS = 8
_DEFAULT_SKIP = 10
# YouTube's code for the filter "Videos".
_VIDEOS_ONLY = "EgIQAfABAQ=="


class MediaWorker(Worker):
    extra = MEDIA


class _Music:
    # The tab that music_play last used, and the origin that it loaded there.
    music_tab: tuple[Tab, str] | None = None


def _fetch_policy(call: Call) -> FetchPolicy:
    settings = call.dispatcher.settings
    MEDIA.require(settings)
    mirror = settings.variables.get("ORVIMA_YOUTUBE_URL", "").strip() or None
    urls = call.dispatcher.url_policy
    # The set of ports is frozen because the policy is part of the transcript cache's key.
    return FetchPolicy(UrlPolicy(frozenset(urls.own_ports), urls.allowed), mirror)


class SearchArgs(Args):
    query: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
    count: Annotated[int, Field(ge=1, le=30)] = 8


async def _search(call: Call, url: str, count: int) -> Reply:
    job = partial(videos.search, _fetch_policy(call), url, count)
    found = await call.dispatcher.helper(MediaWorker).run(job, _SECONDS)
    return {"videos": found, "note": "" if found else "Nothing was found."}


@tool("youtube_search", Effect.READS, "Search YouTube for videos.")
async def youtube_search(call: Call, args: SearchArgs) -> Reply:
    query = urlencode({"search_query": args.query, "sp": _VIDEOS_ONLY})
    return await _search(call, f"https://www.youtube.com/results?{query}", args.count)


@tool("music_search", Effect.READS, "Search YouTube Music for songs, which music_play can play.")
async def music_search(call: Call, args: SearchArgs) -> Reply:
    return await _search(call, f"https://music.youtube.com/search?{urlencode({'q': args.query})}#songs", args.count)


def _watch_url(given: object) -> object:
    """Expand a bare YouTube video id to its URL. No host name looks like an id."""
    is_id = isinstance(given, str) and re.fullmatch(r"[A-Za-z0-9_-]{11}", given)
    return f"https://www.youtube.com/watch?v={given}" if is_id else given


class UrlArgs(Args):
    url: Annotated[Url, BeforeValidator(_watch_url)]

    def addresses(self) -> Sequence[str]:
        return [self.url]


class TranscriptArgs(UrlArgs):
    language: Annotated[str, Field(max_length=40)] | None = None
    cursor: Annotated[int, Field(ge=0)] = 0
    max_chars: Annotated[int, Field(ge=200, le=100_000)] = 8000


@tool("youtube_transcript", Effect.READS, "A video's captions, with timestamps. language is a code, such as en.")
async def transcript(call: Call, args: TranscriptArgs) -> Reply:
    job = partial(videos.transcript_page, _fetch_policy(call), args.url, args.language, args.cursor, args.max_chars)
    return await call.dispatcher.helper(MediaWorker).run(job, _SECONDS)


@tool("music_play", Effect.MOVES, "Play a URL's audio or video in a tab of its own, in place of the last one.")
async def music_play(call: Call, args: UrlArgs) -> Reply:
    media, tabs = call.dispatcher.kept(_Music), call.dispatcher.tabs
    # A tab that has been taken to another site is no longer ours to replace.
    if media.music_tab and not media.music_tab[0].lost and origin_of(media.music_tab[0].url) == media.music_tab[1]:
        tab = media.music_tab[0]
    else:
        tab = await tabs.open_tab(call.dispatcher.settings, current=False)
    try:
        opened = await tab.ask(Navigate(call=call, url=args.url))
    finally:
        media.music_tab = (tab, origin_of(tab.url))
    try:
        played = await tab.ask(Playback(call, "play", seconds=_PLAYER_SECONDS))
    except OrvimaError as error:
        if error.code not in ("not_found", "ambiguous"):
            raise
        played = {"verified": False, "note": f"Nothing is playing. {error}", **error.facts}
    # If nothing plays, the page's outline shows what is in the way.
    return {"tab": tab.id} | ({"url": tab.url} if played["verified"] else opened) | played


def _seconds(given: object) -> object:
    if isinstance(given, str) and re.fullmatch(r"\d{1,4}(:\d\d){1,2}", given.strip()):
        return reduce(lambda total, part: total * 60 + int(part), given.split(":"), 0)
    return given


class PlaybackArgs(Args):
    action: Command
    value: Annotated[float, Field(ge=0), BeforeValidator(_seconds)] | None = None
    player: Annotated[int, Field(ge=1)] | None = None
    tab: str | None = None

    @model_validator(mode="after")
    def _has_value(self) -> Self:
        if self.action == "seek" and self.value is None:
            raise ValueError("seek needs value, in seconds")
        if self.action == "volume" and (self.value is None or 0 < self.value < 1 or self.value > 100):
            raise ValueError("volume needs value, a percentage from 0 to 100")
        return self


@tool(
    "media_control",
    Effect.MOVES,
    "Control a tab's audio or video. value is seconds for seek, forward and back, and 0 to 100 for volume.",
)
async def media_control(call: Call, args: PlaybackArgs) -> Reply:
    control = Playback(call, args.action, _DEFAULT_SKIP if args.value is None else args.value, args.player)
    tab = await _pick_tab(call, args)
    return {"tab": tab.id} | await tab.ask(control)


async def _pick_tab(call: Call, args: PlaybackArgs) -> Tab:
    """The tab that was named, else the current tab, unless music_play's tab is more relevant."""
    tabs, music_tab = call.dispatcher.tabs, call.dispatcher.kept(_Music).music_tab
    if args.tab or not music_tab or music_tab[0].lost:
        return await tabs.pick_tab(call.dispatcher.settings, args.tab)
    if not any(each.get("current") for each in await tabs.list_tabs()):
        return music_tab[0]
    current, relevance = await tabs.pick_tab(call.dispatcher.settings, None), Relevance(args.action)
    return music_tab[0] if await music_tab[0].ask(relevance) > await current.ask(relevance) else current


TOOLS = (transcript, youtube_search, music_search, music_play, media_control)
