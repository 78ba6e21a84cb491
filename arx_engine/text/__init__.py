"""Text as people write it: encodings, dates, ids, globs, Markdown, words and secrets. Nothing here reads a file."""
