"""Recording entries: what each kind of write drafts, what follows from it, and its file."""
