"""`arx include`: fetching another journal, keeping a copy of it, and telling what an update changes."""
