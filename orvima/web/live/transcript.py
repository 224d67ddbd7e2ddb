"""Sends a viewer a session's steps, questions and last run from the journal, so that it can resume anywhere."""

from collections.abc import Sequence
from functools import partial

import attrs
import trio

from orvima.errors import Reply
from orvima.journal import Journal, Step, questions, reading
from orvima.journal.store import Store
from orvima.web.live.stream import Viewer

BACKLOG = 200
# A pause between reads, since they share the journal's one queue with the agent's writes.
_REST_SECONDS = 0.1


def step_view(step: Step) -> Reply:
    return attrs.asdict(step, filter=lambda field, _: field.name != "elements")


def question_view(question: Reply) -> Reply:
    return question | {"picture": f"/api/history/pictures/{question['id']}" if question["picture"] else None}


async def send_transcript(journal: Journal, session: str, after: int | None, viewer: Viewer) -> None:
    """A step comes as `begin` if it is found under way, and always as `step` once it has ended.

    An event's id is the last step before any that is still under way, since steps end in any order.
    """
    newest = after
    if newest is None:
        newest = await journal.read(partial(reading.before_last, session, BACKLOG))
    under_way: set[int] = set()
    sent_runs: list[Reply] = []
    revision = 0

    def read_new(after: int, also: Sequence[int], store: Store) -> tuple[list[Step], list[Reply], list[Reply]]:
        steps = reading.steps_after(session, after, also, BACKLOG, store)
        return steps, questions.of_session(session, revision, BACKLOG, store), reading.runs(session, None, 1, store)

    while True:
        writes = journal.writes
        steps, asked, runs = await journal.read(partial(read_new, newest, tuple(under_way)))
        for question in asked:
            revision = question["revision"]
            await viewer.send("question", question_view(question))
        for step in steps:
            newest = max(newest, step.id)
            if step.outcome is not None:
                under_way.discard(step.id)
                await viewer.send("step", step_view(step), min(under_way, default=newest + 1) - 1)
            elif step.id not in under_way:
                under_way.add(step.id)
                await viewer.send("begin", step_view(step), min(under_way) - 1)
        if len(steps) < BACKLOG:
            if runs and runs != sent_runs:
                await viewer.send("run", (sent_runs := runs)[0])
            await trio.sleep(_REST_SECONDS)
            await journal.changed.until(lambda: journal.writes != writes)  # noqa: B023
