"""Error responses to unusable messages. The SDK's own omit the cause or the request id, which leaves a client waiting.

The pipe uses this too, so it stays light to import.
"""

import json
import re
from typing import Any

from orvima.errors import OrvimaError

Message = dict[str, Any]
# Where a tool result's `_meta` holds the reply. A client that finds `structuredContent` drops the text for it.
REPLY_KEY = "orvima/reply"
# How much of each end of a message `request_in` needs.
END_BYTES = 300
PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR = -32700, -32600, -32603
# A request's own fields stand before or after `params`, which may hold the same names.
_FIELD = rb'\s*"(jsonrpc|id|method)"\s*:\s*(-?(?:0|[1-9]\d*)|"[ !#-\[\]-~]*")\s*'
_OPENING = re.compile(rb"\s*\{((?:%b,)*)" % _FIELD)
_CLOSING = re.compile(rb"((?:,%b)+)\}\s*$" % _FIELD)


def request_in(start: bytes, end: bytes) -> Message:
    """The id and method of a message that cannot be parsed, from its two ends."""
    runs = [found[1] for found in (_CLOSING.search(end[-END_BYTES:]), _OPENING.match(start[:END_BYTES])) if found]
    fields = {name.decode(): json.loads(value) for run in runs for name, value in re.findall(_FIELD, run)}
    return fields if "method" in fields else {}


def failure(request: Message, error: OrvimaError, code: int) -> Message:
    """The error response to `request`. A tool call gets a tool result, which is what a client shows its model."""
    answer: Message = {"error": {"code": code, "message": str(error)}}
    if request.get("method") == "tools/call" and "id" in request:
        content = [{"type": "text", "text": f"error {error.code}: {error}"}]
        result = {"content": content, "_meta": {REPLY_KEY: error.reply()}, "isError": True}
        answer = {"result": result | {"resultType": "complete"}}
    return {"jsonrpc": "2.0", "id": request.get("id"), **answer}
