"""Who a dispatcher works for. Only the MCP, HTTP or command-line interface sets this, and no tool argument can."""

from collections.abc import Awaitable, Callable

import attrs

from orvima.gate.action import ProposedAction, Verdict
from orvima.gate.ledger import Answer, Question

# Puts a question to the human. The answer is None if they could not be asked, or dismissed the question.
Asker = Callable[[Question], Awaitable[Answer | None]]


@attrs.frozen(kw_only=True)
class Caller:
    ask: Asker | None = None
    # A question suspends the client's call. Nothing is done, and no time counts, until `ask` returns.
    suspends: bool = False
    # No client is timing the call, so a held call waits until its question expires.
    patient: bool = False
    # Says whether the human's own goal asked for this outward action. It is never asked about a destructive one.
    preapproves: Callable[[ProposedAction, Verdict], bool] | None = None
    # What would be held is denied instead, and nobody is asked.
    reads_only: bool = False
    # The journal's id of the run that its steps belong to.
    run: int | None = None
