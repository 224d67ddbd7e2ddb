"""What a route is given: the web app's state, who is asking, and what they sent."""

from typing import Any, TypeVar, cast

import attrs
import pydantic
import trio
from quart import abort, current_app, request

from orvima.errors import OrvimaError
from orvima.session.dispatcher import Dispatcher
from orvima.tools.declaration import Args
from orvima.tools.decoding import decoded
from orvima.web.goals import Goals
from orvima.web.host import Host, Role
from orvima.web.live.overview import Overview

A = TypeVar("A", bound=Args)


@attrs.define
class AppState:
    host: Host
    # For work that outlasts its request.
    nursery: trio.Nursery
    goals: Goals = attrs.Factory(lambda self: Goals(self.host.runtime, self.nursery), takes_self=True)
    overview: Overview = attrs.Factory(lambda self: Overview(self.host), takes_self=True)
    # Taken while a passphrase is checked, so that guesses cannot be made in parallel.
    passphrase_lock: trio.Lock = attrs.Factory(trio.Lock)


def app_state() -> AppState:
    return cast(AppState, current_app.extensions["state"])


def role() -> Role:
    return cast(Role, cast(Any, request.scope)["role"])


def session_named(session: str) -> Dispatcher:
    host = app_state().host
    if session not in host.runtime.sessions:
        raise OrvimaError("not_found", "There is no such session. GET /api/sessions lists them.")
    if not host.allows(role(), session):
        abort(403, "This token reaches only the sessions that were opened with it.")
    return host.runtime.sessions[session]


async def body(shape: type[A]) -> A:
    sent = decoded(cast(Any, request.scope)["body"] or b"{}", "The body")
    try:
        return shape.model_validate(sent)
    except pydantic.ValidationError as error:
        # What was sent is left out: it may be a person's keystrokes.
        first = error.errors(include_input=False)[0]
        where = ".".join(str(step)[:40] for step in first["loc"]) or "The body"
        fault = "Input should be an object" if first["type"] in ("model_type", "dict_type") else first["msg"]
        takes = ", ".join(shape.model_fields) or "no fields"
        raise OrvimaError("bad_argument", f"{where}: {fault}. Send a JSON object with: {takes}.") from None


def number_in(text: str | None, name: str) -> int | None:
    if text and not (text.isdecimal() and len(text) < 18):
        raise OrvimaError("bad_argument", f"{name} must be a whole number.")
    return int(text) if text else None
