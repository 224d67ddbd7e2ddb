"""Keeps the human's pauses in a file, so that a client that outlives its hub finds its new session paused."""

import json
import logging
from functools import partial
from pathlib import Path

from orvima.actors import Signal
from orvima.session.control import Control

log = logging.getLogger(__name__)


class Pauses:
    """A client is named by a text that it keeps from one hub to the next."""

    def __init__(self, home: Path) -> None:
        self._path = home / "paused.json"
        # The clients that an earlier hub left paused, and that the human has not resumed since.
        self._inherited = self._read()
        # The client of each of this hub's paused sessions.
        self._sessions: dict[str, str] = {}
        self._ended: set[str] = set()
        self._changed = Signal()

    def control_for(self, session: str, client: str | None) -> Control:
        if client is None:
            return Control()
        control = Control(partial(self._set, session, client))
        if client in self._inherited:
            control.set_paused(True, by_human=True)
        return control

    def note_ended(self, session: str) -> None:
        if session in self._sessions:
            self._ended.add(session)
            self._changed.notify()

    async def forget_ended_sessions(self) -> None:
        """The hub cancels this as it stops, so only the sessions that end with the hub keep their pauses."""
        while True:
            await self._changed.until(lambda: self._ended)
            self._sessions.pop(self._ended.pop(), None)
            self._write()

    def _set(self, session: str, client: str, paused: bool) -> None:
        if paused:
            self._sessions[session] = client
        elif self._sessions.pop(session, None):
            self._inherited.discard(client)
        self._write()

    def _write(self) -> None:
        # Written at once and not in a thread, so that a pause that the human has seen is already in the file.
        draft = self._path.with_suffix(".tmp")
        try:
            draft.write_text(json.dumps(sorted({*self._inherited, *self._sessions.values()})), encoding="utf-8")
            draft.replace(self._path)
        except OSError as error:
            log.warning("A pause would not outlast this hub, since %s cannot be written: %s", self._path, error)

    def _read(self) -> set[str]:
        try:
            return set(json.loads(self._path.read_bytes()))
        except FileNotFoundError:
            return set()
        except (OSError, ValueError, TypeError) as error:
            log.warning("Earlier pauses are lost, since %s cannot be read: %s", self._path, error)
            return set()
