"""The record of every step, in SQLite."""

from orvima.journal.store import Intent, Journal, Step

__all__ = ["Intent", "Journal", "Step"]
