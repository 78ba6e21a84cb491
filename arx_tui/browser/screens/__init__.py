"""The main screen, the review, the help and the difference between two entries."""
