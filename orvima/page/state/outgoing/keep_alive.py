"""Recognises the messages that only keep a socket open. Pure."""

import re

_LONGEST = 300
_WORDS = re.compile(r"[^\W\d_]+")
_SIGNS = {"ping", "pong", "heartbeat", "keepalive", "alive", "hb", "ka", "noop"}
# What a protocol wraps any message in.
_ENVELOPE = (
    "action args client cmd command data event id join jsonrpc keep kind message method msg name null op params "
    "payload phoenix primus pusher ref seq t time timestamp topic ts type"
)
# The wordless ones of STOMP, MQTT and SignalR, and a heartbeat that is numbered as operation 1.
_WORDLESS = re.compile(r'|\n|\{\}|\ufffd\x00|\{"type":6\}\x1e|\{"op":1,"d":(?:\d+|null)\}')


def is_keep_alive(url: str, body: str) -> bool:
    """True only if the message says nothing else, since a keep-alive is not judged and may pass a held message."""
    if len(body) > _LONGEST:
        return False
    if _WORDLESS.fullmatch(body) or (body in ("2", "3") and "EIO=" in url):  # Socket.IO
        return True
    words = {each.lower() for each in _WORDS.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", body))}
    return bool(words & _SIGNS) and words <= _SIGNS.union(_ENVELOPE.split())
