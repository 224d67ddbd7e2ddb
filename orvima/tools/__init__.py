"""One declaration a tool. Schemas, validation, the command line and the reference all derive from it."""
