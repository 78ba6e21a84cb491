"""`arx-mcp hook CLIENT`, which answers a client's events. It runs at every read and edit, so it imports little."""
