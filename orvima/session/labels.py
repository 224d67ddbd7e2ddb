"""What the dashboard calls each session. No two that are open have the same label."""

import itertools


class Labels:
    def __init__(self) -> None:
        # Each session's name, and its label.
        self._given: dict[str, tuple[str, str]] = {}

    def give(self, session: str, name: str) -> str:
        """The session's label: `name`, with a number if another session has that. It stays while the name does."""
        if self._given.get(session, (None,))[0] != name:
            self.release(session)
            taken = {label for _, label in self._given.values()}
            labels = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
            self._given[session] = name, next(label for label in labels if label not in taken)
        return self._given[session][1]

    def release(self, session: str) -> None:
        self._given.pop(session, None)
