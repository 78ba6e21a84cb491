"""Finding decisions in what a repository holds. Each module reads one kind of evidence, and makes suggestions of it."""
