"""The disposable SQLite index, and how it is kept true to the files."""
