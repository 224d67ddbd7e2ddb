"""The browser contexts of isolated sessions. Each has cookies and storage of its own, which are kept in memory."""

from collections.abc import Callable

from orvima.cdp.connection import CdpError, CdpSession, Command, Json
from orvima.errors import OrvimaError


def in_context(context: str | None) -> Json:
    """The parameter that names a context. Without it a command applies to the profile."""
    return {"browserContextId": context} if context else {}


class IsolatedContexts:
    def __init__(self, root: CdpSession, prepare: Callable[[str], Command]) -> None:
        self._root = root
        self._prepare = prepare
        self._by_user: dict[str, Command] = {}
        self._prepared: set[str] = set()

    def __contains__(self, context: object) -> bool:
        return context in self._prepared

    async def of(self, user: str) -> str:
        """The session's context, which is made at first need."""
        if user not in self._by_user or self._by_user[user].error:
            # It then ends with the connection too, if the hub is killed.
            self._by_user[user] = self._root.post("Target.createBrowserContext", disposeOnDetach=True)
        try:
            context = str((await self._by_user[user].result())["browserContextId"])
            if context not in self._prepared:
                await self._prepare(context).result()
        except CdpError as error:
            raise OrvimaError(
                "unavailable",
                f"The browser gave this session no cookies of its own (“{error.reason}”), so no tab was opened. "
                "A policy may forbid private windows. Use --profile in place of --isolated.",
            ) from None
        self._prepared.add(context)
        return context

    def end(self, user: str) -> None:
        """Close the session's tabs, and delete its cookies and storage."""
        if not (creation := self._by_user.pop(user, None)):
            return

        def dispose() -> None:
            if context := creation.peek().get("browserContextId"):
                self._prepared.discard(context)
                self._root.post("Target.disposeBrowserContext", browserContextId=context)

        if creation.done:
            dispose()
        else:
            creation.on_done(dispose)
