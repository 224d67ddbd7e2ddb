"""The Quart app: the routes, the dashboard's files, and failures as replies."""

import mimetypes

from quart import Response
from quart_trio import QuartTrio
from werkzeug.exceptions import HTTPException

from orvima.errors import OrvimaError, Reply
from orvima.web.context import AppState
from orvima.web.routes import gate, goals, history, sessions, watching

_STATUS = {"bad_argument": 400, "denied": 403, "not_found": 404, "unavailable": 503, "timeout": 504}
_CODES = {403: "denied", 404: "not_found", 500: "internal"}


def build_app(app_state: AppState) -> QuartTrio:
    # Windows' registry may call these plain text, and a browser then refuses them.
    for kind, suffix in (("text/javascript", ".js"), ("text/css", ".css"), ("image/svg+xml", ".svg")):
        mimetypes.add_type(kind, suffix)
    app = QuartTrio("orvima.web")
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.extensions["state"] = app_state
    for module in (sessions, watching, gate, goals, history):
        app.register_blueprint(module.routes, url_prefix="/api")

    @app.get("/")
    async def dashboard() -> Response:
        return await app.send_static_file("index.html")

    @app.errorhandler(OrvimaError)
    async def expected(error: OrvimaError) -> tuple[Reply, int]:
        return error.reply(), _STATUS.get(error.code, 409)

    @app.errorhandler(HTTPException)
    async def refused(error: HTTPException) -> tuple[Reply, int]:
        status = error.code or 500
        return {"ok": False, "code": _CODES.get(status, "bad_argument"), "error": error.description}, status

    return app
