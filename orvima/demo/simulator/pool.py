"""A browser pool that gives sessions the simulator. The hub imports this module, so the rest loads on first use."""

from pathlib import Path
from typing import Protocol

import attrs
import trio

from orvima.cdp.browser import Browser
from orvima.cdp.pool import BrowserPool
from orvima.demo.site.exchange import Server
from orvima.settings import Launch


class _PoolState(Protocol):
    nursery: trio.Nursery


@attrs.frozen
class _Acquire:
    simulator: "Simulator"

    async def handle(self, pool: _PoolState) -> Browser:
        from orvima.demo.simulator.browser import SimulatedBrowser

        simulator = self.simulator
        if not simulator.browser or not simulator.browser.alive:
            simulator.browser = SimulatedBrowser(simulator.site(), pool.nursery)
        return simulator.browser


class Simulator(BrowserPool):
    def __init__(self, home: Path, site: Server | None = None) -> None:
        super().__init__(home)
        self.browser: Browser | None = None
        self._site = site

    def site(self) -> Server:
        """The site passed to the constructor, or else the Acme shop stored in the home folder."""
        from orvima.demo.site.shop import Shop

        self._site = self._site or Shop.kept_in(self._home).answer
        return self._site

    async def acquire(self, launch: Launch, user: str) -> Browser:
        """Return the simulated browser, ignoring `launch`."""
        return await self.ask(_Acquire(self))
