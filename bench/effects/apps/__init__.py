"""Real apps on loopback. `with gitea.running() as app:` gives an `App`, and so does each of the others."""
