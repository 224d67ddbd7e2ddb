"""One file a command. Imports stay light, since a client waits on them at every start."""
