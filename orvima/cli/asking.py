"""The controller's side of a command that the hub runs: its messages, with its questions put to the person."""

import json
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from typing import Any

from orvima import system
from orvima.errors import OrvimaError
from orvima.hub.link import Link, connect
from orvima.hub.protocol import encode
from orvima.settings import Inputs

Message = dict[str, Any]


class _Keyboard:
    """Reads in a thread, since a question can be answered elsewhere or lapse. A line typed ahead answers nothing."""

    def __init__(self, link: Link) -> None:
        self.question: int | None = None
        self._link = link
        self._thread = threading.Thread(target=self._read, daemon=True)

    def ask(self, message: Message) -> None:
        choices = "[y]es, [a]lways in this session, [N]o" if message["rememberable"] else "[y]es, [N]o"
        system.discard_typeahead()
        self.question = message["question"]
        print(f"\n{message['text']}\n{message['prompt']} {choices}: ", end="", file=sys.stderr, flush=True)
        if self._thread.ident is None:
            self._thread.start()

    def _read(self) -> None:
        # Unbuffered: Python aborts at exit if a daemon thread holds the lock of `sys.stdin`.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys, suppress(OSError):
            for line in keys:
                word = line.strip().lower()
                number, self.question = self.question, None
                if number:
                    always = word in (b"a", b"always")
                    answer = {"approve": always or word in (b"y", b"yes"), "remember": always}
                    self._link.send(encode({"question": number} | answer))


def messages(
    inputs: Inputs, aside: Callable[[], AbstractContextManager[object]] = nullcontext, **purpose: Any
) -> Iterator[Message]:
    """What the hub says, until the caller stops reading. `aside` hides a live display around each question."""
    terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    with closing(connect(inputs, terminal=terminal, **purpose)) as link, ExitStack() as asking:
        keyboard = _Keyboard(link)
        while line := link.receive():
            message = json.loads(line)
            if "question" not in message:
                yield message
            elif "text" in message:
                asking.enter_context(aside())
                keyboard.ask(message)
            else:
                if keyboard.question:
                    print("(no longer asked here)", file=sys.stderr)
                keyboard.question = None
                asking.close()
    raise OrvimaError("outcome_unknown", "The hub stopped during the call, which may have taken effect.")
