"""What a model is shown each turn, within a fixed size however long the run. Pure.

The instructions and the goal come first and never change, so that a provider can cache them.
"""

import json
from collections.abc import Sequence

import attrs

from orvima.agent.model import ModelReply
from orvima.errors import Reply
from orvima.redact import shorten

# Characters of all the messages as JSON. A long goal comes on top.
BUDGET = 14_000
NOTES_BUDGET = 2400
_REMARKS_BUDGET = 1000
_STEP_LOG_BUDGET = 1700
_ARGUMENTS_BUDGET = 1200
_CUT = "\n… cut to fit. Use browse_find, or ask for less at a time."


@attrs.define
class Memory:
    instructions: str
    goal: str
    notes: list[str] = attrs.Factory(list)
    # Text that the model sent along with its calls.
    _remarks: list[str] = attrs.Factory(list)
    # A line for each step, and whether the step is irreversible.
    _step_log: list[tuple[str, bool]] = attrs.Factory(list)
    _last: tuple[ModelReply, Sequence[str]] | None = None

    def note(self, text: str) -> bool:
        """Add a note, or return False if the notes are full: the model decides what to drop."""
        text = " ".join(text.split())
        if text not in self.notes:
            if sum(map(len, self.notes)) + 3 * len(self.notes) + len(text) > NOTES_BUDGET:
                return False
            self.notes.append(text)
        return True

    def step(self, line: str, irreversible: bool = False) -> None:
        self._step_log.append((f"{len(self._step_log) + 1}. {shorten(' '.join(line.split()), 170)}", irreversible))

    def turn(self, model_reply: ModelReply, results: Sequence[str]) -> None:
        """Record a model turn. `results` has a reply for each call, or one for the text if there was no call."""
        self._last = (model_reply, results)
        if model_reply.calls and (remark := shorten(" ".join(model_reply.text.split()), 250)) not in (
            "",
            *self._remarks,
        ):
            self._remarks.append(remark)

    def messages(self, page: str) -> list[Reply]:
        results = list(self._last[1]) if self._last else []
        limit = BUDGET + max(len(self.goal) - 500, 0)
        while (over := len(json.dumps(messages := self._compose(results, page), ensure_ascii=False)) - limit) > 0:
            longest = max(range(len(results)), key=lambda at: len(results[at]), default=None)
            # What the model has just asked for matters more than the rest of the page.
            if len(page) > 1000:
                page = _cut(page, max(len(page) - over, 1000))
            elif longest is not None and len(results[longest]) > 200:
                size = len(results[longest])
                results[longest] = _cut(results[longest], max(size - over, size * 3 // 4, 200))
            else:
                break
        return messages

    def _compose(self, results: Sequence[str], page: str) -> list[Reply]:
        messages: list[Reply] = [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": self.goal},
        ]
        if self._last:
            model_reply = self._last[0]
            messages.append(_as_message(model_reply))
            messages += [
                {"role": "tool", "tool_call_id": call.id, "content": result}
                for call, result in zip(model_reply.calls, results, strict=False)
            ] or [{"role": "user", "content": results[0]}]
        sections = {
            "Your notes": [f"- {each}" for each in self.notes],
            "You said earlier": [f"- {each}" for each in self._kept_remarks()],
            "Steps so far": self._kept_steps(),
            "Current page": [page] if page else [],
        }
        # Added to the last message, since some chat templates want the roles strictly in turn.
        for title, lines in sections.items():
            if lines:
                messages[-1]["content"] += "\n".join([f"\n\n# {title}", *lines])
        return messages

    def _kept_remarks(self) -> list[str]:
        """The first remarks (the plan, early findings) and the latest ones, as many as fit."""
        count = len(self._remarks)
        order = [*range(min(count, 3)), *reversed(range(3, count))]
        return _within(self._remarks, order, _REMARKS_BUDGET)

    def _kept_steps(self) -> list[str]:
        latest = [*reversed(range(len(self._step_log)))]
        order = dict.fromkeys([*latest[:3], *(at for at in latest if self._step_log[at][1]), *latest])
        return _within([line for line, _ in self._step_log], [*order], _STEP_LOG_BUDGET)


def _within(lines: Sequence[str], preference: Sequence[int], room: int) -> list[str]:
    kept = [at for at in preference if (room := room - len(lines[at]) - 3) >= 0]
    return [lines[at] for at in sorted(kept)]


def _cut(text: str, most: int) -> str:
    return text.removesuffix(_CUT)[: most - len(_CUT) - 1] + _CUT


def _as_message(model_reply: ModelReply) -> Reply:
    message: Reply = {
        "role": "assistant",
        "content": shorten(model_reply.text, 400) or ("" if model_reply.calls else "…"),
    }
    if model_reply.reasoning:
        message["reasoning_content"] = shorten(model_reply.reasoning, 400)
    calls = []
    for call in model_reply.calls:
        room = _ARGUMENTS_BUDGET // len(model_reply.calls)
        # Always valid JSON: a server that cannot parse its own model's call refuses the whole request.
        args = json.dumps(call.args or {}, ensure_ascii=False)
        if len(args) > room:
            args = json.dumps({"…": shorten(args, room // 2)}, ensure_ascii=False)
        calls.append(
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": args}} | call.extra
        )
    return message | ({"tool_calls": calls} if calls else {})
