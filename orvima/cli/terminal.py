"""What commands share: parsing arguments, printing safely, asking the hub's questions, and showing a run's progress."""

import argparse
import json
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from typing import Any

from orvima import system
from orvima.errors import OrvimaError
from orvima.hub.controller import Link, connect
from orvima.hub.protocol import encode
from orvima.settings import Inputs

# Control characters except tab and line feed, and bidirectional overrides.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def assignments(words: Sequence[str], name_of: Callable[[str], str] = str) -> dict[str, str]:
    """Parse KEY=VALUE arguments. An error never quotes a value, which may be part of a password."""
    values = {}
    for number, word in enumerate(words, 1):
        key, equals, value = word.partition("=")
        if not equals or name_of(key) in values:
            problem = f"gives {key} again" if equals else "is not KEY=VALUE (quote a value that has spaces)"
            raise OrvimaError("bad_argument", f"Argument {number} {problem}.")
        values[name_of(key)] = value
    return values


def count_up_to(most: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not text.isdecimal() or not 1 <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {most:,}")
        return int(text)

    return count


def printable(text: str) -> str:
    """Blank out control characters, so that text from a page or a model cannot act on the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


Message = dict[str, Any]


class _Keyboard:
    """Reads answers in a thread, since a question can lapse or be answered elsewhere. Typeahead is discarded."""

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
    """Yield the hub's messages, and put its questions to the user. `aside` hides a live display meanwhile."""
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


class _Display:
    def __init__(self) -> None:
        from rich.console import Console

        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self._status = self._console.status("")
        self._tokens = 0

    def start(self) -> None:
        if self._console.is_interactive:
            self._status.start()

    def stop(self) -> None:
        self._status.stop()

    @contextmanager
    def aside(self) -> Iterator[None]:
        self.stop()
        try:
            yield
        finally:
            self.start()

    def show(self, event: Message) -> None:
        from rich.text import Text

        if step := event.get("step"):
            self._tokens = event["tokens"]
            mark, style = ("ok", "green") if step["ok"] else ("no", "red")
            mark, style = ("? ", "yellow") if step["ok"] and step.get("verified") is False else (mark, style)
            words = step["what"] + (f": {step['error']}" if "error" in step else "")
            self._console.print(Text.assemble(f"{event['number']:>3} ", (mark, style), " ", one_line(words)))
        elif notice := event.get("notice"):
            self._console.print(one_line(notice), style="yellow")
        else:
            tokens = f"  {self._tokens:,} tokens" if self._tokens else ""
            self._status.update(Text.assemble(one_line(event["doing"]), (tokens, "dim")))

    def close(self, outcome: Message) -> None:
        steps = len(outcome["steps"])
        parts = ["Done" if outcome["ok"] else "Not done", f"{steps} step{'s' * (steps != 1)}"]
        parts += [outcome["brain"]] * (outcome["brain"] != "none")
        if outcome["tokens_in"] or outcome["tokens_out"]:
            parts.append(f"{outcome['tokens_in']:,} tokens in and {outcome['tokens_out']:,} out")
        self._console.print(one_line(", ".join([*parts, f"run {outcome['run']}"])), style="dim")


def follow(inputs: Inputs, as_json: bool, **errand: Any) -> int:
    """Have the hub do a run: print progress on stderr and the answer on stdout, and return the exit status."""
    display = _Display()
    steps = []
    display.start()
    try:
        for message in messages(inputs, display.aside, kind="run", **errand):
            if outcome := message.get("outcome", {}):
                break
            if refusal := message.get("refused"):
                raise OrvimaError(refusal["code"], refusal["error"])
            steps += [message["step"]] if "step" in message else []
            display.show(message)
    except (KeyboardInterrupt, OrvimaError) as error:
        display.stop()
        interrupted = "Interrupted. A step that was under way may have taken effect."
        code, answer = (error.code, str(error)) if isinstance(error, OrvimaError) else ("cancelled", interrupted)
        if as_json:
            print(json.dumps({"ok": False, "answer": answer, "code": code, "steps": steps}, ensure_ascii=False))
        elif code == "cancelled":
            print(f"\n{answer}", file=sys.stderr)
        raise
    display.stop()
    display.close(outcome)
    print(json.dumps(outcome, ensure_ascii=False) if as_json else printable(outcome["answer"]))
    return 0 if outcome["ok"] else 2 if outcome.get("code") == "bad_argument" else 1
