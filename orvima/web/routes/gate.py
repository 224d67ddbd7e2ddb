"""The hub's health, signing in, the gate's state and the approvals queue."""

import base64
from typing import Annotated

from pydantic import Field, StrictBool
from quart import Blueprint, Response, request

from orvima import __version__
from orvima.errors import OrvimaError, Reply
from orvima.gate.action import Tier
from orvima.gate.ledger import Answer
from orvima.gate.rules import Rule
from orvima.tools.declaration import Args
from orvima.web.context import app_state, body
from orvima.web.live.overview import approval_view, with_time_left

routes = Blueprint("gate", __name__)


class Decision(Args):
    id: str
    approve: StrictBool
    remember: StrictBool = False
    always: StrictBool = False


class NewRule(Args):
    site: Annotated[str, Field(max_length=2000)]


@routes.get("/health")
async def health() -> Reply:
    return {"ok": True, "name": "orvima", "version": __version__}


@routes.post("/sign-in")
async def sign_in() -> Reply:
    return {"ok": True, "token": app_state().host.tokens.trade_in(request.headers["Authorization"].split()[-1])}


@routes.get("/gate/stats")
async def stats() -> Reply:
    host = app_state().host
    gate = host.runtime.gate
    counts = dict.fromkeys([*(tier.word for tier in Tier), "approved", "denied"], 0) | gate.counts
    return {
        "ok": True,
        "gate": host.gate_state,
        "available": gate.available,
        "counts": counts | {"waiting": len(gate.waiting())},
        "ungated_sessions": sum(not each.settings.sentinel for each in host.runtime.sessions.values()),
    }


@routes.get("/approvals")
async def approvals() -> Reply:
    gate = app_state().host.runtime.gate
    return {
        "ok": True,
        "approvals": [with_time_left(approval_view(each)) for each in gate.waiting()],
        "approved": [with_time_left(approval_view(each)) for each in gate.approved()],
    }


@routes.get("/approvals/<request_id>/picture")
async def picture(request_id: str) -> Response:
    for each in app_state().host.runtime.gate.waiting():
        if each.id == request_id and each.picture:
            return Response(base64.b64decode(each.picture["data"]), mimetype=each.picture["mime_type"])
    raise OrvimaError("not_found", "That request has no picture, or is no longer waiting.")


@routes.post("/gate/approve")
async def approve() -> Reply:
    decision, gate = await body(Decision), app_state().host.runtime.gate
    rememberable = any(each.id == decision.id and each.question.rememberable for each in gate.waiting())
    await gate.answer(decision.id, Answer(decision.approve, decision.remember, decision.always))
    remembered = decision.approve and (decision.remember or decision.always) and rememberable
    return {"ok": True, "approved": decision.approve, "remembered": remembered}


@routes.get("/rules")
async def rules() -> Reply:
    gate = app_state().host.runtime.gate
    if refusal := gate.mailbox.refusal:  # As when the file of rules cannot be read.
        raise refusal
    return {"ok": True, "rules": [each.facts() for each in gate.rules.all]}


@routes.post("/rules")
async def add_rule() -> tuple[Reply, int]:
    rule = Rule.asking_on((await body(NewRule)).site)
    await app_state().host.runtime.gate.add_rule(rule)
    return {"ok": True} | rule.facts(), 201


@routes.delete("/rules/<rule_id>")
async def remove_rule(rule_id: str) -> Reply:
    await app_state().host.runtime.gate.remove_rule(rule_id)
    return {"ok": True}
