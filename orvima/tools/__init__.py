"""Each tool is declared once. Schemas, validation, the command line and the reference derive from the declaration."""
