"""The life of a hold, as one table from (state, event, pause) to (new state, effects). Pure.

A hold is a group of network requests that an allowed call set off, and that wait for the human's answer.
`session/held_requests.py` owns the holds: it reports each event here, and carries out the effects.
"""

import enum


class State(enum.Enum):
    """Each value finishes the sentence "The request …" in a reply."""

    # Requests that leave together are collected for a moment, so that they share one question.
    GATHERING = "is about to be put to your user for approval"
    ASKING = "is held for your user's approval"
    APPROVED = "is approved, and leaves when the session is resumed"
    SENT = "was approved and sent"
    DENIED = "was denied, and never left"
    DROPPED = "was held and then dropped, and never left"
    LOST = "was held when Orvima lost its tab, and the browser may then have sent it"

    @property
    def awaits_answer(self) -> bool:
        return self in (State.GATHERING, State.ASKING)

    @property
    def is_final(self) -> bool:
        return not (self.awaits_answer or self is State.APPROVED)


class Event(enum.Enum):
    # The page has made another request of the same kind.
    REQUEST = enum.auto()
    GATHERED = enum.auto()
    APPROVED = enum.auto()
    # The human said no, or revoked their approval.
    DENIED = enum.auto()
    # The approval has been taken from the ledger, so it can no longer be revoked.
    RELEASED = enum.auto()
    # The question expired or was withdrawn, the gate or the session stopped, or the page gave up.
    ABANDONED = enum.auto()
    # The debugger has left the tab, and a browser then sends what was paused.
    DISCONNECTED = enum.auto()


class HoldEffect(enum.Enum):
    SEND = enum.auto()
    DROP = enum.auto()
    # The new request needs a hold of its own.
    HOLD_APART = enum.auto()
    # Withdraw the question, record the outcome, and tell the agent in its next reply.
    FINISH = enum.auto()


Transition = tuple[State, tuple[HoldEffect, ...]]
_DROP_AND_FINISH = (HoldEffect.DROP, HoldEffect.FINISH)
_TRANSITIONS: dict[tuple[State, Event], Transition] = {
    (State.GATHERING, Event.GATHERED): (State.ASKING, ()),
    (State.GATHERING, Event.ABANDONED): (State.DROPPED, _DROP_AND_FINISH),
    (State.GATHERING, Event.DISCONNECTED): (State.LOST, _DROP_AND_FINISH),
    (State.ASKING, Event.APPROVED): (State.APPROVED, ()),
    (State.ASKING, Event.DENIED): (State.DENIED, _DROP_AND_FINISH),
    (State.ASKING, Event.ABANDONED): (State.DROPPED, _DROP_AND_FINISH),
    (State.ASKING, Event.DISCONNECTED): (State.LOST, _DROP_AND_FINISH),
    (State.APPROVED, Event.RELEASED): (State.SENT, (HoldEffect.SEND, HoldEffect.FINISH)),
    (State.APPROVED, Event.DENIED): (State.DENIED, _DROP_AND_FINISH),
    (State.APPROVED, Event.ABANDONED): (State.DROPPED, _DROP_AND_FINISH),
    (State.APPROVED, Event.DISCONNECTED): (State.LOST, _DROP_AND_FINISH),
    # The outcome also applies to requests that follow, such as the page's retries.
    (State.SENT, Event.REQUEST): (State.SENT, (HoldEffect.SEND,)),
    (State.DENIED, Event.REQUEST): (State.DENIED, (HoldEffect.DROP,)),
    (State.DROPPED, Event.REQUEST): (State.DROPPED, (HoldEffect.DROP,)),
    (State.LOST, Event.REQUEST): (State.LOST, (HoldEffect.DROP,)),
}
# Nothing leaves while the session is paused.
_WHILE_PAUSED = _TRANSITIONS | {
    (State.APPROVED, Event.RELEASED): (State.APPROVED, ()),
    (State.SENT, Event.REQUEST): (State.SENT, (HoldEffect.HOLD_APART,)),
}


def transition(state: State, event: Event, *, paused: bool) -> Transition:
    """A pair that is not in the table changes nothing, so its requests go on waiting."""
    return (_WHILE_PAUSED if paused else _TRANSITIONS).get((state, event), (state, ()))
