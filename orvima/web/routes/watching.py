"""Event streams, the latest frame, and a person's input."""

import base64
from functools import partial

import trio
from quart import Blueprint, Response, abort, request

from orvima.errors import OrvimaError, Reply
from orvima.page.live import LiveTab
from orvima.session.dispatcher import Dispatcher
from orvima.web.context import app_state, body, number_in, role, session_named
from orvima.web.live.frames import may_see, send_frames, send_marks
from orvima.web.live.overview import active_tab
from orvima.web.live.stream import Source, event_stream
from orvima.web.live.transcript import send_transcript
from orvima.web.takeover import Input, deliver

routes = Blueprint("watching", __name__)
_FRAME_SECONDS = 5.0


def _sources(session: str | None) -> list[Source]:
    """The event sources for one session, which may have ended, or for all sessions, without a transcript."""
    runtime, wanted = app_state().host.runtime, request.args.get("frames", "all")
    sources: list[Source] = []
    if session:
        after = number_in(request.headers.get("Last-Event-ID") or request.args.get("after"), "The last event's id")
        sources.append(partial(send_transcript, runtime.journal, session, after))
    if wanted != "none":
        sources.append(partial(send_frames, app_state().overview, role(), session, wanted))
        if session and session in runtime.sessions:
            sources.append(partial(send_marks, runtime.sessions[session].session))
    return sources


@routes.get("/events")
async def everything() -> Response:
    """All that a dashboard needs on one connection, since a browser allows it only six."""
    return event_stream([app_state().overview.send_overview, *_sources(request.args.get("session") or None)])


@routes.get("/sessions/<session>/events")
async def events(session: str) -> Response:
    session_named(session)
    return event_stream([partial(app_state().overview.send_state, session), *_sources(session)])


def _live_tab(dispatcher: Dispatcher, tab_id: str | None) -> LiveTab:
    session = dispatcher.session
    tab = next((each for each in session.open_tabs()[0] if each.id == tab_id), None) if tab_id else active_tab(session)
    if not tab or not tab.live:
        raise OrvimaError("not_found", "The session has no such tab in a browser.")
    return tab.live


@routes.get("/sessions/<session>/frame")
async def frame(session: str) -> Response:
    if (dispatcher := session_named(session)).settings.demo:
        raise OrvimaError("not_found", "A demo session has no browser, and so no picture.")
    live = _live_tab(dispatcher, request.args.get("tab"))
    screencast = live.screencast
    with screencast.running("watching"), trio.move_on_after(_FRAME_SECONDS):
        await screencast.changed.until(lambda: screencast.picture)
        assert screencast.picture
        if not may_see(role(), dispatcher.session, live):
            abort(403, "The live picture could show your user's password. Use browse_screenshot, which masks it.")
        return Response(base64.b64decode(screencast.picture.data), mimetype="image/jpeg")
    raise OrvimaError("timeout", "The tab drew no picture. A dialog may be open, or its window minimised.")


@routes.post("/sessions/<session>/input")
async def take_over(session: str) -> Reply:
    dispatcher, given = session_named(session), await body(Input)
    control = dispatcher.session.control
    if control.paused_by != "human" or control.state != "paused":
        abort(409, "Pause the session first, and wait until its state is paused.")
    return {"ok": True} | await deliver(_live_tab(dispatcher, given.tab), given.events, control, app_state().nursery)
