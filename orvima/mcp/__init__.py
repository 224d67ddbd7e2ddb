"""The MCP interface. Importing `server` loads the SDK, which is slow: the hub does so on first use."""
