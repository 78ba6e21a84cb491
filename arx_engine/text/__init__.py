"""Text as people write it: encodings, dates, ids, globs, Markdown and words. Nothing here reads a file."""
