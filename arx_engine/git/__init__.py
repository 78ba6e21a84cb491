"""Everything that arx asks of git. Only `commands.py` runs it, and only this package parses its output."""
