"""Sentinel: pure judges of what an action does, and the actor that holds the risky ones for a human."""
