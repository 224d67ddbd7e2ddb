"""A controller's own answers to a client's first requests, which cannot wait for a hub to start and load the SDK.

They are the SDK's answers to well-formed requests of the revisions named here. Any other request goes to the hub.
"""

from orvima import __version__
from orvima.jsonrpc import Message
from orvima.mcp.listing import SERVER_NAME, instructions, tool_list
from orvima.settings import Settings

HANDSHAKE_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
# It has no handshake: each request carries the same facts in its `_meta`, under `_PREFIX`.
MODERN_REVISION = "2026-07-28"
_PREFIX = "io.modelcontextprotocol/"
_SERVER = {"name": SERVER_NAME, "version": __version__}
_MODERN_FIELDS = {
    "resultType": "complete",
    "cacheScope": "private",
    "ttlMs": 0,
    "_meta": {f"{_PREFIX}serverInfo": _SERVER},
}


class Opening:
    def __init__(self, settings: Settings) -> None:
        self._tools = {"tools": tool_list(settings)}
        self._about = {"capabilities": {"tools": {"listChanged": False}}, "instructions": instructions(settings)}
        self._first = True
        # Known only if the first request, which decides it, was answered here.
        self._revision: str | None = None

    def result_for(self, message: Message) -> Message | None:
        """None if the hub must answer. It is to be given every message, in order."""
        if "method" not in message or "id" not in message:
            return None
        first, self._first = self._first, False
        params = message.get("params") or {}
        if message.get("jsonrpc") != "2.0" or type(message["id"]) not in (int, str) or not isinstance(params, dict):
            return None
        if message["method"] == "initialize":
            return self._handshake(params) if first else None
        meta = params.get("_meta", {})
        if not isinstance(meta, dict) or params.get("cursor") is not None:
            return None
        if f"{_PREFIX}protocolVersion" in meta:
            return self._modern(message["method"], meta) if first or self._revision == MODERN_REVISION else None
        return self._tools if message["method"] == "tools/list" and self._revision in HANDSHAKE_REVISIONS else None

    def _handshake(self, params: Message) -> Message | None:
        revision = params.get("protocolVersion")
        if revision not in HANDSHAKE_REVISIONS or not _is_client(params.get("clientInfo"), params.get("capabilities")):
            return None
        self._revision = revision
        return self._about | {"protocolVersion": revision, "serverInfo": _SERVER}

    def _modern(self, method: object, meta: Message) -> Message | None:
        client = meta.get(f"{_PREFIX}clientInfo"), meta.get(f"{_PREFIX}clientCapabilities")
        if meta[f"{_PREFIX}protocolVersion"] != MODERN_REVISION or not _is_client(*client):
            return None
        self._revision = MODERN_REVISION
        if method == "server/discover":
            return self._about | {"supportedVersions": [MODERN_REVISION]} | _MODERN_FIELDS
        return self._tools | _MODERN_FIELDS if method == "tools/list" else None


def _is_client(info: object, capabilities: object) -> bool:
    named = isinstance(info, dict) and all(isinstance(info.get(key), str) for key in ("name", "version"))
    return named and isinstance(capabilities, dict) and all(isinstance(each, dict) for each in capabilities.values())
