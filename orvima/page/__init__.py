"""One tab: its actor, and the messages that read it and act on it. In-page code is under `script/`."""
