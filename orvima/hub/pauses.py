"""Keeps the human's pauses in a file, so that a client that outlives its session or hub is still paused."""

import json
import logging
from functools import partial
from pathlib import Path

from orvima.session.control import Control

log = logging.getLogger(__name__)
# Some clients never come back, so the oldest are forgotten.
_MOST_INHERITED = 1000


class Pauses:
    """A client is named by a text that it keeps from one hub to the next."""

    def __init__(self, home: Path) -> None:
        self._path = home / "paused.json"
        # The clients whose session ended while it was paused, and that the human has not resumed since. Oldest first.
        self._inherited = self._read()
        # The client of each of this hub's paused sessions.
        self._sessions: dict[str, str] = {}

    def control_for(self, session: str, client: str | None) -> Control:
        if client is None:
            return Control()
        control = Control(partial(self._set, session, client))
        if client in self._inherited:
            control.set_paused(True, by_human=True)
        return control

    def note_ended(self, session: str) -> None:
        """Its pause passes to the client's next session."""
        if client := self._sessions.pop(session, None):
            self._inherited = [*(each for each in self._inherited if each != client), client][-_MOST_INHERITED:]

    def _set(self, session: str, client: str, paused: bool) -> None:
        if paused:
            self._sessions[session] = client
        elif self._sessions.pop(session, None):
            self._inherited = [each for each in self._inherited if each != client]
        self._write()

    def _write(self) -> None:
        # Written at once and not in a thread, so that a pause that the human has seen is already in the file.
        draft = self._path.with_suffix(".tmp")
        clients = dict.fromkeys([*self._inherited, *self._sessions.values()])
        try:
            draft.write_text(json.dumps(list(clients)), encoding="utf-8")
            draft.replace(self._path)
        except OSError as error:
            log.warning("A pause would not outlast this hub, since %s cannot be written: %s", self._path, error)

    def _read(self) -> list[str]:
        try:
            return [str(each) for each in json.loads(self._path.read_bytes())][-_MOST_INHERITED:]
        except FileNotFoundError:
            return []
        except (OSError, ValueError, TypeError) as error:
            log.warning("Earlier pauses are lost, since %s cannot be read: %s", self._path, error)
            return []
