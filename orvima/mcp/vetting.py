"""Reads each message before the SDK does, to say what is wrong with one that it would drop."""

from orvima.errors import OrvimaError
from orvima.jsonrpc import INVALID_REQUEST, PARSE_ERROR, Message, failure, request_in
from orvima.tools.decoding import decoded


def refusal_of(data: bytes) -> Message | None:
    try:
        message = decoded(data, "The message")
    except OrvimaError as error:
        return failure(request_in(data, data), error, PARSE_ERROR)
    match message:
        case {"id": int() | str(), "method": "tools/call", "params": {"arguments": str() | list() | int() | float()}}:
            reason = "A tool's arguments must be a JSON object, of names and values."
        case dict():
            return None
        case _:
            message, reason = {}, "A message must be one JSON object. Send those of a batch one by one."
    return failure(message, OrvimaError("bad_argument", reason), INVALID_REQUEST)
