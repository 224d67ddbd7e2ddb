"""The planner actor: it prompts a model, runs the model's calls in an `Environment`, and decides when to stop."""

import json
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Annotated, Any, Protocol

import attrs
from pydantic import Field

from orvima.actors import Actor, open_supervisor
from orvima.agent.memory import Memory
from orvima.agent.model.client import Model
from orvima.agent.model.prompt import ModelReply, Prompt, ToolCall
from orvima.agent.run import Ending, Run
from orvima.agent.toolbox import LOAD_TOOL, shown_tools
from orvima.errors import OrvimaError, Reply
from orvima.tools.browse.batch import BatchArgs
from orvima.tools.call import Call
from orvima.tools.declaration import A, Args, Effect, Tool
from orvima.tools.render import as_text, finished


def planner_tool(name: str, description: str, args: type[A]) -> Tool[A]:
    """Declare a tool that the planner or its environment answers itself. No dispatcher has it."""

    async def handler(call: Call, args: A) -> Reply:
        raise NotImplementedError(name)

    return Tool(name, description, Effect.READS, args, handler)


class FinishArgs(Args):
    answer: str
    success: bool = True


class NoteArgs(Args):
    text: Annotated[str, Field(min_length=1, max_length=2400)]
    replace_all: bool = False


class _LoadArgs(Args):
    name: str


_LOAD = planner_tool(LOAD_TOOL, "", _LoadArgs)
FINISH = planner_tool(
    "finish", "End the task, with the answer for your user. success is false if it is not done.", FinishArgs
)
NOTE = planner_tool("note", "Keep a fact for later turns, which will not show this page or this reply.", NoteArgs)


@attrs.frozen
class StepResult:
    """The description and reply of one step."""

    what: str
    reply: Reply
    # An irreversible step has priority in the model's memory.
    irreversible: bool = False


class Environment(Protocol):
    @property
    def tools(self) -> Mapping[str, Tool[Any]]: ...

    async def look(self) -> str:
        """The current page, for the model."""

    async def look_at_less(self, chars: int) -> str:
        """The same part of the page, read again in at most `chars` characters, so that its cursor is true."""

    async def do(self, tool: str, args: Reply) -> StepResult:
        """Run one step. An `OrvimaError` ends the run; a failure that the model may recover from is a reply."""

    def check_ending(self, ending: Ending) -> Ending | str:
        """Return the ending to report, or a message that tells the model why it cannot finish yet."""


_MOST_CALLS = 16
_MOST_FRUITLESS_TURNS = 6
_MOST_MALFORMED_TURNS = 4
_REF = re.compile(r"\b(?:f\d+:)?e\d+\b")
_NO_CALL = "That was not a tool call, so nothing was done. Call a tool as a function; to end, call finish."
_NO_PICTURE = "\n\nThe screenshot cannot be shown to you. Work from the outline."
# The lines above a page's text: its address, its title and how to read on.
_PAGE_HEAD_CHARS = 300
_LOOPING = "\nYou are repeating yourself, and nothing new comes of it. Try another way, or finish with success false."


@attrs.define
class _PlannerState:
    model: Model
    run: Run
    environment: Environment
    memory: Memory
    max_steps: int
    _turns: int = 0
    _steps: int = 0
    _seen: set[int] = attrs.Factory(set)
    _fruitless: int = 0
    _malformed: int = 0
    _picture: Reply | None = None
    # The tools that the model has asked to be shown, the latest first.
    _loaded: list[str] = attrs.Factory(list)

    @property
    def _tools(self) -> dict[str, Tool[Any]]:
        return {**self.environment.tools, NOTE.name: NOTE, FINISH.name: FINISH}

    async def take_turn(self) -> Ending | None:
        """Ask the model once and run its calls. Returns None if the work goes on."""
        self._turns += 1
        if self._turns > 2 * self.max_steps + _MOST_MALFORMED_TURNS:
            return self._out_of_steps()
        control = self.run.dispatcher.session.control
        await self.run.unpaused()
        touches = control.touches
        model_reply = await self._think(await self.environment.look())
        await self.run.unpaused()
        if touches != control.touches:  # A person has used the page, so the decision is out of date.
            return None
        return await self._run_calls(attrs.evolve(model_reply, calls=model_reply.calls[:_MOST_CALLS]))

    async def _think(self, page: str) -> ModelReply:
        await self.run.progress({"doing": "Thinking"})
        image, self._picture = self._picture, None

        async def compose(with_picture: bool) -> Prompt:
            tools = shown_tools(self._tools, self._loaded, self.model.window)
            picture = f"data:{image['mime_type']};base64,{image['data']}" if image and with_picture else None
            notice = _NO_PICTURE if image and not picture else ""
            shown = page
            prompt, kept = self.memory.prompt(tools, shown, picture, notice)
            for _ in range(2):
                if kept == len(shown):
                    break
                shown = await self.environment.look_at_less(max(kept * 9 // 10 - _PAGE_HEAD_CHARS, 100))
                prompt, kept = self.memory.prompt(tools, shown, picture, notice)
            return prompt

        return await self.model.ask(compose)

    async def _run_calls(self, model_reply: ModelReply) -> Ending | None:
        results: list[str] = []
        known = len(self._seen)
        halted = doubtful = well_formed = False
        for call in model_reply.calls:
            if halted:
                results.append("Not run, because a call before it failed.")
                continue
            try:
                args = self._parsed(call)
            except OrvimaError as error:
                results.append(as_text(error.reply()))
                halted = True
                continue
            well_formed = True
            if isinstance(args, FinishArgs):
                ending = Ending(args.success, args.answer)
                checked = (
                    "Read the replies above, then finish."
                    if doubtful and args.success
                    else self.environment.check_ending(ending)
                )
                if isinstance(checked, Ending):
                    return checked
                results.append(checked)
            elif isinstance(args, NoteArgs):
                results.append(self._note(args))
            elif isinstance(args, _LoadArgs):
                self._loaded = [*dict.fromkeys([args.name, *self._loaded])]
                self._seen.add(hash((LOAD_TOOL, args.name)))
                results.append("ok")
            else:
                told = []
                for step in _steps_of(call, args, list(self._tools)):
                    if self._steps >= self.max_steps:
                        return self._out_of_steps()
                    reply = await self._step(step)
                    told.append(as_text(reply) if step is call else f"{step.name}: {as_text(reply)}")
                    halted, doubtful = not reply["ok"], doubtful or reply.get("verified") is False
                    if halted:
                        break
                results.append("\n".join(told))
        problem = f" The server reported: {model_reply.problem}." if model_reply.problem else ""
        results = results or [_NO_CALL + problem]
        self._malformed = 0 if well_formed else self._malformed + 1
        self._fruitless = 0 if len(self._seen) > known else self._fruitless + 1
        if self._malformed >= _MOST_MALFORMED_TURNS:
            said = f" It last said: {model_reply.text[:1000]}" if model_reply.text else ""
            return Ending(
                False, f"The model made no valid tool call in {self._malformed} turns. Try a larger one.{problem}{said}"
            )
        if self._fruitless >= _MOST_FRUITLESS_TURNS:
            return Ending(
                False, f"The model was going in circles: its last {self._fruitless} turns led to nothing new."
            )
        if self._fruitless >= 2 and well_formed:
            results[-1] += _LOOPING
        self.memory.turn(model_reply, results)
        return None

    def _parsed(self, call: ToolCall) -> Args:
        if call.name == LOAD_TOOL:
            wanted = _LOAD.parse(call.args)
            if wanted.name not in self._tools:
                raise OrvimaError("bad_argument", f"There is no tool {wanted.name!r} to load.")
            return wanted
        if call.name not in self._tools:
            raise OrvimaError("bad_argument", f"There is no tool {call.name!r}. Call one of: {', '.join(self._tools)}.")
        if call.args is None:
            takes = json.dumps(self._tools[call.name].schema["properties"])
            raise OrvimaError("bad_argument", f"The arguments were not a valid JSON object. {call.name} takes: {takes}")
        args: Args = self._tools[call.name].parse(call.args)
        if isinstance(args, BatchArgs):
            for step in _steps_of(call, args, list(self._tools)):
                if step.name in (call.name, NOTE.name, FINISH.name, LOAD_TOOL):
                    raise OrvimaError("bad_argument", f"{step.name} cannot be part of a batch. Nothing ran.")
                self._parsed(step)
        return args

    def _note(self, args: NoteArgs) -> str:
        if not self.memory.note(args.text, args.replace_all):
            return "Not kept: your notes are full. Write a shorter summary of them all, with replace_all."
        self._seen.add(hash(args.text))
        return "ok"

    async def _step(self, call: ToolCall) -> Reply:
        done = await self.environment.do(call.name, call.args or {})
        reply = finished(done.reply)
        self._steps += 1
        self._picture = reply.pop("image", self._picture)
        await self.run.report(call.name, done.what, reply)
        if reply["ok"]:
            # Refs change with each load, and `meanwhile` with the clock, and neither is progress.
            news = as_text({key: value for key, value in reply.items() if key != "meanwhile"})
            self._seen.add(hash(_REF.sub("", f"{done.what}\n{news}")))
        result = as_text(reply).partition("\n")[0] + (f", now at {reply['url']}" if "url" in reply else "")
        self.memory.step(
            f"{done.what[:90]}: {'done for good, ' * done.irreversible * reply['ok']}{result}", done.irreversible
        )
        return {key: value for key, value in reply.items() if key != "page"}

    def _out_of_steps(self) -> Ending:
        notes = f" Its notes: {'; '.join(self.memory.notes)}" if self.memory.notes else ""
        return Ending(False, f"It stopped at the limit of {self.max_steps} steps (--max-steps).{notes}")


def _steps_of(call: ToolCall, args: Args, tools: list[str]) -> list[ToolCall]:
    """Split a batch into single calls, so that the environment checks each one."""
    if not isinstance(args, BatchArgs):
        return [call]
    return [attrs.evolve(call, name=step.among(tools).tool, args=step.args) for step in args.steps]


class _TakeTurn:
    async def handle(self, state: _PlannerState) -> Ending | None:
        return await state.take_turn()


class Planner(Actor[_PlannerState]):
    """Owns the model's memory and the progress of one task. Each message is one turn of the model."""

    def __init__(self, model: Model, run: Run, environment: Environment, memory: Memory, max_steps: int) -> None:
        super().__init__("planner")
        self._state = _PlannerState(model, run, environment, memory, max_steps)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[_PlannerState]:
        yield self._state

    async def work(self) -> Ending:
        """Take turns until the task ends. A crash raises `crashed`, and no turn is taken again."""
        async with open_supervisor() as supervisor:
            supervisor.start(self)
            try:
                while not (ending := await self.ask(_TakeTurn())):
                    pass
                return ending
            except OrvimaError as error:  # Raised inside the supervisor, it would be wrapped in an exception group.
                failure = error
        raise failure
