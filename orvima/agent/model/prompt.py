"""What a model is sent and what it answers, in a form that belongs to neither API. Pure."""

import json
from collections.abc import Sequence
from typing import Any

import attrs

from orvima.errors import Reply
from orvima.tools.declaration import Tool


@attrs.frozen
class ToolCall:
    id: str
    name: str
    # None if the arguments were not a JSON object.
    args: Reply | None
    # What a provider adds to a call and wants back, such as a signature.
    echo: Reply = attrs.Factory(dict)

    @classmethod
    def read(cls, call_id: object, name: object, arguments: object, echo: Reply) -> "ToolCall":
        try:
            args = json.loads(arguments) if isinstance(arguments, str) and arguments.strip() else arguments or {}
        except (ValueError, RecursionError):
            args = None
        return cls(str(call_id or ""), str(name or "unnamed")[:64], args if isinstance(args, dict) else None, echo)

    @property
    def arguments(self) -> str:
        """Always valid JSON: a server that cannot parse its own model's call refuses the whole request."""
        return json.dumps(self.args or {}, ensure_ascii=False)


@attrs.frozen
class ModelReply:
    text: str
    calls: Sequence[ToolCall] = ()
    # Reasoning in plain text, by the name of its field. It takes up context when it is sent back, and may be cut.
    reasoning: dict[str, str] = attrs.Factory(dict)
    # Signed or encrypted reasoning, by the name of its field. It goes back whole, and is never counted as text.
    echo: Reply = attrs.Factory(dict)
    # Why the answer is not whole, if the server said so.
    problem: str = ""
    tokens_in: int = 0
    tokens_out: int = 0


@attrs.frozen
class Prompt:
    instructions: str
    goal: str
    # Each has `name`, `description` and `parameters`.
    tools: Sequence[Reply]
    last: ModelReply | None = None
    # A reply for each call of `last`, or one for its text if it made no call.
    results: Sequence[str] = ()
    # Notes, steps and the page. It joins the last message, since some chat templates want the roles strictly in turn.
    state: str = ""
    # A data URL.
    picture: str | None = None

    @property
    def texts(self) -> list[str]:
        """The text of every message, without the tools and the reasoning."""
        said = [self.last.text, *(f"{each.name} {each.arguments}" for each in self.last.calls)] if self.last else []
        return [self.instructions, self.goal, *said, *self.results, self.state]

    @property
    def has_hidden_tokens(self) -> bool:
        """Whether the server counts tokens for something that is not text."""
        return bool(self.picture or (self.last and (self.last.echo or any(each.echo for each in self.last.calls))))

    def as_one_message(self) -> "Prompt":
        """The same, with the last turn told in the user's message, for a server that refuses its own model's turn."""
        if not self.last:
            return self
        said = [f"{each.name} {each.arguments}" for each in self.last.calls] or [self.last.text]
        turn = "\n".join(f"{each}\n{result}" for each, result in zip(said, self.results, strict=True))
        return attrs.evolve(self, last=None, results=(), state=f"\n\n# Your last turn\n{turn}{self.state}")


def declaration(tool: Tool[Any]) -> Reply:
    return {"name": tool.name, "description": tool.description, "parameters": tool.offered_schema}
