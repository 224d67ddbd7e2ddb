"""Sentinel, the safety gate. Pure judges give each action a risk tier, and an actor keeps risky ones for a human."""
