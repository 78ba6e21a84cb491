"""Kubernetes enhancement proposals (KEPs), whose keys may be in a file beside their text."""

from pathlib import Path

from arx_engine import limits
from arx_engine.storage import disk
from arx_engine.text.clean import tidy_body
from arx_engine.text.encoding import decode

TEXT_FILE, KEYS_FILE = "README.md", "kep.yaml"


def with_keys(path: Path, text: str) -> str:
    """Return the text of the file at `path`. If it is a KEP's, its keys stand above it as front matter."""
    if path.name != TEXT_FILE:
        return text
    try:
        keys = decode(disk.read_file(path.with_name(KEYS_FILE), limits.FRONT_MATTER_BYTES)[0])
    except OSError:
        return text
    lines = [line for line in tidy_body(keys).split("\n") if line.rstrip() not in ("---", "...")]
    return "\n".join(["---", *lines, "---", "", text]).rstrip("\n")
