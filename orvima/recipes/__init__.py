"""Errands that repeat with no model: their file, its review, the router, recording and replay."""
