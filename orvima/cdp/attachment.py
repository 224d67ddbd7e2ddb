"""One connection to a browser of the user's, from the first attempt until Orvima leaves.

It runs in a task of its own, so that an endpoint that stalls holds up only the sessions that named it.
"""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

import trio

from orvima.cdp.attach import AWAITING_ALLOW, OpenedTransport, Stage
from orvima.cdp.borrowed import BorrowedBrowser
from orvima.cdp.connection import Connection
from orvima.errors import OrvimaError, expected, leaves

log = logging.getLogger(__name__)
Opener = Callable[[trio.Nursery, Stage], Awaitable[OpenedTransport]]
# The browser's question stays up this long, however soon the call that raised it gives up.
_QUESTION_SECONDS = 600
_LEAVE_SECONDS = 2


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
                # Shielded, so that what leaving sends still arrives.
                carrier = trio.CancelScope(shield=True)
                nursery.start_soon(self._carry, carrier)
                try:
                    with self._scope:
                        await trio.sleep_forever()
                finally:
                    self._scope.cancel()
                    if self.browser:
                        with trio.move_on_after(_LEAVE_SECONDS, shield=True), suppress(OrvimaError):
                            await self.browser.root.send("Browser.getVersion")
                    carrier.cancel()
        finally:
            self._settled.set()

    async def _carry(self, carrier: trio.CancelScope) -> None:
        try:
            with carrier:
                async with trio.open_nursery() as nursery:
                    with trio.fail_after(_QUESTION_SECONDS):
                        opened = await self._opener(nursery, self._enter)
                    try:
                        await self._stay(nursery, opened)
                    finally:
                        await opened.transport.close()
                    nursery.cancel_scope.cancel()
        except Exception as error:  # Whatever is at the other end, it costs only this visit.
            cause = type(leaves(error)[0]).__name__
            self._failure = expected(error) or OrvimaError(
                "unavailable", f"Orvima could not attach to {self._name}, which does not answer as a browser ({cause})."
            )
            if self.browser:
                log.exception("The connection to %s failed", self._name)
        finally:
            self._scope.cancel()

    async def _stay(self, nursery: trio.Nursery, opened: OpenedTransport) -> None:
        connection = Connection(opened.transport, connection_lost)
        nursery.start_soon(connection.run)
        self._enter("it took the connection, but did not answer the first command")
        version = await connection.root.post("Browser.getVersion").result()
        visible = "Headless" not in version["userAgent"]
        browser = BorrowedBrowser(
            connection, nursery, visible=visible, remote=opened.remote, consented=opened.consented
        )
        self._enter("it did not list its tabs")
        await browser.discovered.result()
        self.browser = browser
        self._settled.set()
        await browser.changed.until(lambda: not browser.alive)

    def _enter(self, stage: str) -> None:
        self._stage = stage


def stalled(where: str, seconds: float, stage: str) -> OrvimaError:
    return OrvimaError("timeout", f"Orvima did not attach {where} in {seconds:g} s (ORVIMA_ATTACH_TIMEOUT): {stage}.")
