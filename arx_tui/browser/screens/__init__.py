"""The three views (the entries, the inbox and the code), the help and the difference between two entries."""
