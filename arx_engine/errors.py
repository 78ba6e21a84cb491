"""The errors that callers see. Each message names the cause and can be shown as it is."""


class ArxError(Exception):
    """Base of every error that the engine raises on purpose."""


class InvalidInputError(ArxError):
    """An argument was refused. Nothing was written."""


class ProtectedError(InvalidInputError):
    """A journal that was opened with `propose_only` refused what is a person's to do."""


class SecretError(InvalidInputError):
    """A write held what is plainly a credential. The message names its kind, and never the text."""

    kind: str

    def __init__(self, kind: str, advice: str) -> None:
        self.kind = kind
        super().__init__(f"the text holds {kind}, so nothing was written. Say where it is kept instead. {advice}")


class UnknownEntryError(ArxError):
    """An id names no entry, or a short id names several."""


class StorageError(ArxError):
    """The disk, the lock or a damaged file stood in the way."""


class GitError(ArxError):
    """Git is missing, or refused what was asked."""


class TooOldError(ArxError):
    """Git or SQLite is older than arx supports. This is no `GitError`, after which much goes on as if without git."""


class UnreadableError(ValueError):
    """A file or line that cannot be read at all. The message is the cause. Callers see it only as a `Problem`."""

    def __init__(self, cause: str, line: int | None = None, fix: str | None = None) -> None:
        super().__init__(cause)
        self.line = line
        self.fix = fix
