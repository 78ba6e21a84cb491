"""`arx site`: the journal as static web pages."""
