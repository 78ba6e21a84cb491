"""Importing architecture decision records: `sources`, `reading`, `pairing`, `planning`, then `importing`."""
