"""The sizes past which input is refused, so that no file can exhaust time or memory, and other bounds."""

ENTRY_BYTES = 4 * 1024 * 1024
FRONT_MATTER_BYTES = 64 * 1024
FRONT_MATTER_DEPTH = 20
TITLE_CHARS = 1000
QUERY_CHARS = 2000
# An archive line can hold an entry twice (`content` and `raw`), with JSON's escapes on top.
ARCHIVE_LINE_BYTES = 8 * ENTRY_BYTES
CHECKPOINT_BYTES = 64 * 1024
INCLUDED_BYTES = 64 * 1024 * 1024

ENTRY_TOO_LARGE = "the entry is over the limit of 4 MiB"
INCLUDED_TOO_LARGE = "the journal to include is over the limit of 64 MiB"
FRONT_MATTER_TOO_LARGE = "the front matter is over the limit of 64 KiB"
FRONT_MATTER_TOO_DEEP = f"the front matter is nested over the limit of {FRONT_MATTER_DEPTH} deep"

CURRENT_ENTRIES = 100
"""Of more current entries than this, an entry names the newest."""
NOTE_CHARS = 2000
COMPACT_DAYS = 30
"""How old an inactive entry is before compaction moves it, unless told otherwise."""
SUGGESTIONS = 20
"""How many suggestions are listed, unless told otherwise."""
RESUME_BUDGET = 9000
"""How many characters the resume text has at most, unless told otherwise."""
