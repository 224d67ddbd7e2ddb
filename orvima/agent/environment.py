"""What a planner works with: a desk's tools and page, and the two tools that every planner has."""

from collections.abc import Mapping
from typing import Annotated, Any, Protocol

import attrs
from pydantic import Field

from orvima.agent.run import Ending
from orvima.errors import Reply
from orvima.tools.call import Call
from orvima.tools.declaration import A, Args, Effect, Tool


def own_tool(name: str, description: str, args: type[A]) -> Tool[A]:
    """A tool that only a model is offered. The planner or its desk answers it, and no dispatcher has it."""

    async def handler(call: Call, args: A) -> Reply:
        raise NotImplementedError(name)

    return Tool(name, description, Effect.READS, args, handler)


class FinishArgs(Args):
    answer: str
    success: bool = True


class NoteArgs(Args):
    text: Annotated[str, Field(min_length=1, max_length=2400)]
    replace_all: bool = False


FINISH = own_tool(
    "finish", "End the task, with the answer for your user. success is false if it is not done.", FinishArgs
)
NOTE = own_tool("note", "Keep a fact for later turns, which will not show this page or this reply.", NoteArgs)


@attrs.frozen
class StepResult:
    """One step that a desk has taken."""

    what: str
    reply: Reply
    # It cannot be undone, so the model is never allowed to forget it.
    lasting: bool = False


class Environment(Protocol):
    @property
    def tools(self) -> Mapping[str, Tool[Any]]: ...

    async def look(self) -> str:
        """The current page, for the model."""

    async def do(self, tool: str, args: Reply) -> StepResult:
        """An `OrvimaError` ends the planner's work; a failure that the model may recover from is a reply."""

    def judge(self, ending: Ending) -> Ending | str:
        """The ending to report, or why the model must think again."""
