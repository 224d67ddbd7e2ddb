"""Opening and ending sessions, and working in them."""

from typing import Annotated, Any, Literal

import trio
from pydantic import Field
from quart import Blueprint, abort

from orvima.errors import OrvimaError, Reply
from orvima.session.dispatcher import Dispatcher
from orvima.tools.catalog import tools_of
from orvima.tools.declaration import Args
from orvima.web.context import app_state, body, role, session_named
from orvima.web.host import Host, Role
from orvima.web.live.overview import refresh_titles, session_view

routes = Blueprint("sessions", __name__)


class NewSession(Args):
    label: Annotated[str, Field(max_length=80)] = "HTTP API"
    isolated: bool = False
    profile: str | None = None


class ToolCallBody(Args):
    tool: str
    args: dict[str, Any] = Field(default_factory=dict)


class ControlBody(Args):
    action: Literal["pause", "resume", "cancel", "status"]


def _described(dispatcher: Dispatcher) -> Reply:
    return session_view(dispatcher, app_state().host)


@routes.get("/tools")
async def tools() -> Reply:
    found = tools_of(app_state().host.settings.toolsets).values()
    views = [{"name": each.name, "description": each.description, "input_schema": each.schema} for each in found]
    return {"ok": True, "tools": views}


@routes.get("/sessions")
async def listed() -> Reply:
    host = app_state().host
    mine = [each for name, each in host.runtime.sessions.items() if host.allows(role(), name)]
    await refresh_titles(mine)
    return {"ok": True, "sessions": list(map(_described, mine))}


@routes.post("/sessions")
async def opened() -> tuple[Reply, int]:
    wanted = await body(NewSession)
    dispatcher = await app_state().nursery.start(_keep, app_state().host, role(), wanted)
    assert isinstance(dispatcher, Dispatcher)
    return {"ok": True} | _described(dispatcher), 201


async def _keep(host: Host, by: Role, wanted: NewSession, task_status: trio.TaskStatus[Dispatcher]) -> None:
    async with host.session(by, wanted.label, wanted.isolated, wanted.profile) as dispatcher:
        task_status.started(dispatcher)
        await trio.sleep_forever()


@routes.get("/sessions/<session>")
async def one(session: str) -> Reply:
    await refresh_titles([dispatcher := session_named(session)])
    return {"ok": True} | _described(dispatcher)


@routes.delete("/sessions/<session>")
async def ended(session: str) -> Reply:
    control, host = session_named(session).session.control, app_state().host
    if session not in host.opened:
        abort(409, "This session ends when its client leaves. Pause it, or cancel its calls.")
    if control.paused_by == "human":
        if role() != "human":
            abort(403, "Your user has paused the session, and may be using its page.")
        control.forget_pause()
    control.cancel()
    host.opened[session].scope.cancel()
    await host.runtime.changed.until(lambda: session not in host.runtime.sessions)
    return {"ok": True}


@routes.post("/sessions/<session>/tools")
async def call(session: str) -> Reply:
    dispatcher, wanted = session_named(session), await body(ToolCallBody)
    return await dispatcher.call(wanted.tool, wanted.args)


@routes.post("/sessions/<session>/control")
async def control_session(session: str) -> Reply:
    dispatcher, action = session_named(session), (await body(ControlBody)).action
    control, human = dispatcher.session.control, role() == "human"
    cancelled = {}
    if action == "cancel":
        cancelled["cancelled"] = dispatcher.cancel()
    elif action != "status":
        try:
            control.set_paused(action == "pause", by_human=human)
        except OrvimaError as error:
            abort(403, str(error))
    return {"ok": True, "state": control.state, "paused_by": control.paused_by} | cancelled
