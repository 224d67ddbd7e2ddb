"""The one process for each ORVIMA_HOME: finding it, starting it, and what runs in it."""
