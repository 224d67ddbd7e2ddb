"""The record of every step, in SQLite."""

from orvima.journal.actor import Journal
from orvima.journal.store import Step

__all__ = ["Journal", "Step"]
