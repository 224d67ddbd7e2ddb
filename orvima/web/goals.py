"""Goals given over HTTP. Each is worked on in the background, one at a time in a session."""

import attrs
import trio

from orvima.web.host import Runtime


@attrs.define
class Goals:
    runtime: Runtime
    nursery: trio.Nursery
    _running: dict[str, str] = attrs.Factory(dict)

    def of(self, session: str) -> str | None:
        return self._running.get(session)
