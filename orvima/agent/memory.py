"""What a model is shown each turn, within its context however long the run. Pure.

The instructions and the goal come first and never change, so that a provider can cache them.
"""

import json
import re
from collections.abc import Sequence

import attrs

from orvima.agent.model.context import Window
from orvima.agent.model.prompt import ModelReply, Prompt, ToolCall
from orvima.errors import Reply
from orvima.redact import shorten

# In characters. A context with room for fewer than `_AMPLE_TOKENS` gets less of the last three.
_BESIDE_THE_PAGE = 7000
_NOTES_BUDGET = 2400
_REMARKS_BUDGET = 1000
_STEP_LOG_BUDGET = 1700
_ARGUMENTS_BUDGET = 1200
_AMPLE_TOKENS = 9000
_NOTES_SHARE = 0.15
# The least that is worth showing, in characters.
_SOME_PAGE, _LEAST_PAGE, _LEAST_RESULT, _VERDICT, _LEAST_REASONING = 1000, 400, 200, 60, 400
_CUT = "\n… cut to fit. Use browse_find, or ask for less at a time."
# Orvima's own lines about reading on. A page's lines are indented, so none can match.
_READING_ON = re.compile(r"^(?:cursor|more): .*\n?", re.MULTILINE)


@attrs.define
class Memory:
    instructions: str
    goal: str
    window: Window
    notes: list[str] = attrs.Factory(list)
    # Text that the model sent along with its calls.
    _remarks: list[str] = attrs.Factory(list)
    # A line for each step, and whether the step is irreversible.
    _step_log: list[tuple[str, bool]] = attrs.Factory(list)
    _last: ModelReply | None = None
    _results: Sequence[str] = ()

    def note(self, text: str, replace_all: bool = False) -> bool:
        """Add a note, or return False if the notes are full: the model decides what to drop."""
        notes = list(dict.fromkeys([*([] if replace_all else self.notes), " ".join(text.split())]))
        listed = "\n- ".join(notes)
        if len(listed) > _NOTES_BUDGET or self.window.tokens(listed) > self.window.room * _NOTES_SHARE:
            return False
        self.notes = notes
        return True

    def step(self, line: str, irreversible: bool = False) -> None:
        self._step_log.append((f"{len(self._step_log) + 1}. {shorten(' '.join(line.split()), 170)}", irreversible))

    def turn(self, model_reply: ModelReply, results: Sequence[str]) -> None:
        """Record a model turn. `results` has a reply for each call, or one for the text if there was no call."""
        self._last, self._results = model_reply, results
        remark = shorten(" ".join(model_reply.text.split()), 250)
        if model_reply.calls and remark not in ("", *self._remarks):
            self._remarks.append(remark)

    def prompt(self, tools: Sequence[Reply], page: str, picture: str | None, notice: str) -> tuple[Prompt, int]:
        """A prompt that fits if any can, and how many characters of the page it has."""
        last, results = self._last, list(self._results)
        history = min(self.window.room / _AMPLE_TOKENS, 1)
        most_chars = self.window.page_chars + _BESIDE_THE_PAGE + max(len(self.goal) - 500, 0)
        while True:
            state = self._state(page, history) + notice
            prompt = Prompt(
                self.instructions, self.goal, tools, last and _brief(last, history), results, state, picture
            )
            tokens = self.window.excess(prompt)
            chars = len(json.dumps(prompt.texts, ensure_ascii=False)) - most_chars
            if tokens <= 0 and chars <= 0:
                break
            longest = max(results, key=len, default="")
            if tokens > 0 and last and any(len(each) > _LEAST_REASONING for each in last.reasoning.values()):
                reasoning = {name: shorten(each, _LEAST_REASONING) for name, each in last.reasoning.items()}
                last = attrs.evolve(last, reasoning=reasoning)
            # What the model has just asked for matters more than the rest of the page.
            elif len(page) > _SOME_PAGE:
                page = self._cut(page, tokens, chars, _SOME_PAGE)
            elif len(longest) > _LEAST_RESULT:
                least = max(len(longest) * 3 // 4, _LEAST_RESULT)
                results[results.index(longest)] = self._cut(longest, tokens, chars, least)
            elif tokens > 0 and len(page) > _LEAST_PAGE:
                page = self._cut(page, tokens, chars, _LEAST_PAGE)
            elif tokens > 0 and history > 0.15:
                history /= 2
            elif tokens > 0 and len(longest) > _VERDICT:
                results[results.index(longest)] = shorten(longest.partition("\n")[0], _VERDICT)
            else:
                break
        return prompt, len(page)

    def _cut(self, text: str, tokens: float, chars: int, least: int) -> str:
        """`text`, shorter by that many tokens and characters. Its cursor goes, since that would skip what was cut."""
        surplus = max(chars, int(tokens * len(text) / self.window.tokens(text)) + 1)
        return _READING_ON.sub("", text.removesuffix(_CUT))[: max(len(text) - surplus, least) - len(_CUT)] + _CUT

    def _state(self, page: str, history: float) -> str:
        sections = {
            "Your notes": [f"- {each}" for each in self.notes],
            "You said earlier": [f"- {each}" for each in self._kept_remarks(_REMARKS_BUDGET * history)],
            "Steps so far": self._kept_steps(_STEP_LOG_BUDGET * history),
            "Current page": [page] if page else [],
        }
        return "".join("\n".join([f"\n\n# {title}", *lines]) for title, lines in sections.items() if lines)

    def _kept_remarks(self, room: float) -> list[str]:
        """The first remarks (the plan, early findings) and the latest ones, as many as fit."""
        count = len(self._remarks)
        return _within(self._remarks, [*range(min(count, 3)), *reversed(range(3, count))], room)

    def _kept_steps(self, room: float) -> list[str]:
        latest = [*reversed(range(len(self._step_log)))]
        order = dict.fromkeys([*latest[:3], *(at for at in latest if self._step_log[at][1]), *latest])
        return _within([line for line, _ in self._step_log], [*order], room)


def _within(lines: Sequence[str], preference: Sequence[int], room: float) -> list[str]:
    kept = [at for at in preference if (room := room - len(lines[at]) - 3) >= 0]
    return [lines[at] for at in sorted(kept)]


def _brief(said: ModelReply, history: float) -> ModelReply:
    room = max(int(_ARGUMENTS_BUDGET * history) // max(len(said.calls), 1), 60)

    def brief_call(call: ToolCall) -> ToolCall:
        fits = len(call.arguments) <= room
        return call if fits else attrs.evolve(call, args={"…": shorten(call.arguments, room // 2)})

    return attrs.evolve(said, text=shorten(said.text, 400), calls=[*map(brief_call, said.calls)])
