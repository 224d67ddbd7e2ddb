"""The HTTP API and the dashboard. Only `host.py` is light; the hub imports the rest at the first request."""
