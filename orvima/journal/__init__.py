"""The record of every step, in SQLite."""

from orvima.journal.actor import Journal
from orvima.journal.store import Intent, Step

__all__ = ["Intent", "Journal", "Step"]
