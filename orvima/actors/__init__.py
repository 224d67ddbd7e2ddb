"""Mailboxes, request and reply, and supervision. Knows nothing of browsers."""

from orvima.actors.actor import Actor
from orvima.actors.importing import import_in_thread
from orvima.actors.mailbox import Broken, Message, Restart
from orvima.actors.signal import Signal, any_of
from orvima.actors.supervisor import GaveUp, RestartLimit, Supervisor, open_supervisor

__all__ = [
    "Actor",
    "Broken",
    "GaveUp",
    "Message",
    "Restart",
    "RestartLimit",
    "Signal",
    "Supervisor",
    "any_of",
    "import_in_thread",
    "open_supervisor",
]
