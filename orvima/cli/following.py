"""Follows an errand that the hub runs: its progress on stderr, and then its answer on stdout."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from orvima.cli.asking import Message, messages
from orvima.cli.words import one_line, printable
from orvima.errors import OrvimaError
from orvima.settings import Inputs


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
    """Returns the exit status."""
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
