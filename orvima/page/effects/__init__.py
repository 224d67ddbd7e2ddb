"""Watches what an action sets off, waits for it to finish, and decides whether the page confirmed it."""
