"""`arx export` and `arx site`: the journal in forms that can be published."""
