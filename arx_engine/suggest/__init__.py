"""`arx suggest`, `accept` and `dismiss`: gathering the suggestions of a whole repository, and answering them."""
