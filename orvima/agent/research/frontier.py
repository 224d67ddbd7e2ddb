"""What the workers share: the queue of parts, the pages already claimed, and each host's rate limit."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import attrs
import trio

from orvima.actors import Signal
from orvima.urls import site_of

MAX_PARTS = 100
LOADS_A_HOST = 2
GAP_SECONDS = 0.25
# After a host has said that it is overloaded.
_BACK_OFF_SECONDS = 5.0


@attrs.define(eq=False)
class Part:
    """A page to read, or a narrower question to search for."""

    url: str = ""
    query: str = ""
    # Why the part was not finished, if it was not.
    problem: str = ""

    @property
    def title(self) -> str:
        return self.url or self.query


@attrs.define
class _Host:
    loads: trio.Semaphore = attrs.Factory(lambda: trio.Semaphore(LOADS_A_HOST))
    next_start: float = 0.0


def page_key(url: str) -> tuple[str, ...]:
    """A page's identity. The fragment counts only when it looks like an app's route."""
    parts = urlsplit(url)
    return (site_of(url), parts.path.rstrip("/"), parts.query, parts.fragment * parts.fragment.startswith(("/", "!")))


class Frontier:
    def __init__(self) -> None:
        self.parts: list[Part] = []
        # What to tell the user, once the search engine has blocked a search. It is then asked no more.
        self.search_block = ""
        self._waiting: list[Part] = []
        self._active: list[Part] = []
        self._owners: dict[tuple[str, ...], Part] = {}
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._changed = Signal()

    def claim(self, url: str, part: Part) -> bool:
        """Claim a page for `part`. Returns False if another part has it."""
        return self._owners.setdefault(page_key(url), part) is part

    def add(self, part: Part) -> bool:
        if len(self.parts) >= MAX_PARTS or (part.url and not self.claim(part.url, part)):
            return False
        self.parts.append(part)
        self._waiting.append(part)
        self._changed.notify()
        return True

    async def take(self) -> Part | None:
        """The next part, from the least busy host. None once no part is left and none can be added."""
        await self._changed.until(lambda: self._waiting or not self._active)
        if not self._waiting:
            return None
        busy = Counter(site_of(each.url) for each in self._active)
        part = min(self._waiting, key=lambda each: busy[site_of(each.url)])
        self._waiting.remove(part)
        self._active.append(part)
        return part

    def done(self, part: Part) -> None:
        self._active.remove(part)
        self._changed.notify()

    @asynccontextmanager
    async def load_slot(self, url: str) -> AsyncIterator[None]:
        """Wait until the host's rate limit allows another load."""
        host = self._hosts[site_of(url)]
        async with host.loads:
            start = max(trio.current_time(), host.next_start)
            host.next_start = start + GAP_SECONDS
            await trio.sleep_until(start)
            yield

    def back_off(self, url: str) -> None:
        self._hosts[site_of(url)].next_start = trio.current_time() + _BACK_OFF_SECONDS
