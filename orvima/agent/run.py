"""One run: the calls that a brain makes for a goal, what they cost, and how it ended."""

import logging
import re
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Protocol

import attrs
import trio

from orvima.errors import OrvimaError, Reply, expected
from orvima.journal import runs
from orvima.known_secrets import Reader
from orvima.recipes.patterns import SECRET
from orvima.recipes.phrases import QUOTED
from orvima.recipes.router import MAX_GOAL
from orvima.recipes.store import quoted
from orvima.redact import MASK, mask_credentials, shorten
from orvima.session.control import Activity
from orvima.session.dispatcher import CallResult, Dispatcher
from orvima.session.secrets import masked

log = logging.getLogger(__name__)
_SPELLED_PASSWORD = re.compile(
    rf"(\bpass(?:word|phrase|code)\s+(?:is\s+|to\s+)?)(?:{QUOTED}|\S*[^\sa-z.,;]\S*)", re.IGNORECASE
)
# Called with `{"step": …}` after each step, and `{"doing": "…"}` before a wait.
Progress = Callable[[Reply], Awaitable[None]]


async def no_progress(event: Reply) -> None:
    pass


@attrs.frozen
class Ending:
    ok: bool
    answer: str


class Brain(Protocol):
    @property
    def name(self) -> str: ...

    async def work(self, run: "Run") -> Ending:
        """May raise `OrvimaError`, which ends the run as not done."""


@attrs.frozen(kw_only=True)
class Outcome:
    ok: bool
    answer: str
    # The code of the error that ended the run, if any.
    code: str | None
    # Each has `tool`, `what` and `ok`, and `verified` or `code` and `error`.
    steps: list[Reply]
    brain: str
    # How many times a model answered.
    turns: int
    tokens_in: int
    tokens_out: int
    run: int
    # The values of a recipe's slots, if one ran.
    values: dict[str, str] | None = None

    def facts(self) -> Reply:
        return {key: value for key, value in attrs.asdict(self).items() if value is not None}


@attrs.define
class Run:
    goal: str
    dispatcher: Dispatcher
    progress: Progress = no_progress
    brain: str = "none"
    # Why the goal did not pre-approve an outward action.
    not_preapproved_because: str = ""
    steps: list[Reply] = attrs.Factory(list)
    turns: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    # The values of a recipe's slots, if one ran.
    values: dict[str, str] | None = None

    async def unpaused(self) -> None:
        control = self.dispatcher.session.control
        if control.paused:
            await self.progress({"doing": "Paused"})
            await control.changed.until(lambda: not control.paused)

    async def call(self, name: str, args: object = None) -> Reply:
        return (await self.perform(name, args)).reply

    async def perform(self, name: str, args: object = None) -> CallResult:
        """Make a call, waiting out any pause. The call counts as a step only once it is passed to `report`."""
        control = self.dispatcher.session.control
        while True:
            touches = control.touches
            await self.unpaused()
            result = await self.dispatcher.perform(name, args)
            reply = result.reply
            reads_only = self.dispatcher.caller.reads_only or self.dispatcher.settings.read_only
            if "tier" in reply and reply.get("code") in ("denied", "held") and not reads_only:
                return attrs.evolve(result, reply=reply | {"error": await self._refusal_for_user(name, reply)})
            if not reply.get("nothing_sent") or touches != control.touches:
                return result

    async def _refusal_for_user(self, tool: str, refusal: Reply) -> str:
        """Reword the gate's refusal for the user: it ends the run, and the gate's own advice is meant for a model."""
        if refusal["code"] == "denied":
            return "You refused it."
        words = [f"It was held as {refusal['tier']}, and no approval came."]
        words += [(step.verdict or {}).get("reason", "") for step in await self.dispatcher.history(tool, 1)]
        words.append(
            self.not_preapproved_because
            if refusal["tier"] == "outward"
            else "Destructive actions always need your approval, even when the goal asks for them."
        )
        if not self.dispatcher.caller.patient:
            words.append("Run it on a terminal to be asked, or approve it in `orvima dashboard` while it waits.")
        return " ".join(filter(None, words))

    async def identify(self, ref: str) -> Reply:
        return await self.dispatcher.identify(ref)

    async def report(self, tool: str, what: str, reply: Reply) -> None:
        step = {"tool": tool, "what": shorten(what, 200)}
        step |= {key: reply[key] for key in ("ok", "verified", "code", "error") if key in reply}
        self.steps.append(step := masked(step, self.dispatcher.session.services.secrets))
        if run_id := self.dispatcher.caller.run:  # So that the record stands if the hub is killed.
            so_far = self._goal_to_keep(), self.brain, self.tokens_in, self.tokens_out
            self.dispatcher.journal.note(partial(runs.note_progress, run_id, *so_far))
        await self.progress({"step": step, "number": len(self.steps), "tokens": self.tokens_in + self.tokens_out})

    async def execute(self, kind: str, work: Callable[["Run"], Awaitable[Ending]]) -> Outcome:
        """Do `work` as one run of the journal, which the session's cancel ends."""
        if not self.goal.strip() or len(self.goal) > MAX_GOAL:
            raise OrvimaError("bad_argument", f"Say what to do, in up to {MAX_GOAL:,} characters.")
        dispatcher, session = self.dispatcher, self.dispatcher.session
        ending, run_id = None, None
        code: str | None = "cancelled"
        with session.control.tracking(activity := Activity()):
            try:
                with trio.CancelScope(shield=True):
                    run_id = await dispatcher.journal.write(partial(runs.begin, session.id, kind, self._goal_to_keep()))
                self.dispatcher = dispatcher.acting_for(attrs.evolve(dispatcher.caller, run=run_id))
                with activity.scope:
                    ending, code = await self._outcome_of(work)
            finally:
                sent = activity.sent_when_cancelled
                ending = ending or Ending(False, f"It was cancelled. {sent.sentence}" if sent else "It was cancelled.")
                ending = self._with_values(ending)
                if run_id:
                    await self._record(run_id, ending)
        assert run_id
        return Outcome(
            ok=ending.ok,
            answer=masked({"answer": ending.answer}, session.services.secrets)["answer"],
            code=code,
            steps=self.steps,
            brain=self.brain,
            turns=self.turns,
            tokens_in=self.tokens_in,
            tokens_out=self.tokens_out,
            run=run_id,
            values=self.values,
        )

    def note_values(self, values: Mapping[str, str]) -> None:
        secrets = self.dispatcher.session.services.secrets
        self.values = {name: secrets.mask(value, Reader.JOURNAL) for name, value in values.items()}

    def _with_values(self, ending: Ending) -> Ending:
        """The answer is all that History and a terminal show of a run's result, so it names the values."""
        used = ", ".join(f"{name} = {quoted(shorten(value, 200))}" for name, value in (self.values or {}).items())
        return attrs.evolve(ending, answer=f"{ending.answer}\nValues used: {used}") if used else ending

    async def _outcome_of(self, work: Callable[["Run"], Awaitable[Ending]]) -> tuple[Ending, str | None]:
        try:
            return await work(self), None
        except Exception as error:
            if failure := expected(error):
                return Ending(False, str(failure)), failure.code
            log.exception("A run failed")
            return Ending(False, "The run hit a fault in Orvima; hub.log has the details."), "internal"

    def _without_passwords(self, text: str) -> str:
        return self.dispatcher.session.services.secrets.mask(text, Reader.JOURNAL).encode(errors="replace").decode()

    def _goal_to_keep(self) -> str:
        # The odd pieces are `{{secret:NAME}}` placeholders, which need no masking.
        pieces = re.split(f"({SECRET.pattern})", self._without_passwords(self.goal))
        pieces[::2] = [mask_credentials(_SPELLED_PASSWORD.sub(rf"\1{MASK}", each)) for each in pieces[::2]]
        return "".join(pieces)

    async def _record(self, run_id: int, ending: Ending) -> None:
        row = runs.RunRecord(
            goal=self._goal_to_keep(),
            brain=self.brain,
            ok=ending.ok,
            answer=self._without_passwords(ending.answer),
            steps=len(self.steps),
            tokens_in=self.tokens_in,
            tokens_out=self.tokens_out,
        )
        with trio.move_on_after(5, shield=True):
            try:
                await self.dispatcher.journal.write(partial(runs.finish, run_id, row))
            except OrvimaError as error:  # The caller must still hear what happened.
                log.warning("A run's outcome was not recorded: %s", error)
