"""MCP clients' configuration files, and editing them so that all else stays as the user wrote it."""
