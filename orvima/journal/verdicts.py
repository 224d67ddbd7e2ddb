"""A verdict that comes after its step has ended: a held request is answered in its own time."""

import json

from orvima.errors import Reply
from orvima.journal.store import Store


def amend_verdict(store: Store, step: int, verdict: Reply) -> None:
    store.db.execute("UPDATE steps SET verdict = ? WHERE id = ?", (json.dumps(verdict), step))
