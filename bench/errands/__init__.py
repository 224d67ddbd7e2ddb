"""Whole errands on real apps, for Orvima and its peers: calls, characters and time."""
