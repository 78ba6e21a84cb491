"""Turning the story in `history.toml` into files and a git repository."""

import os
import re
import subprocess
import tomllib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from arx_engine import GitError, git_program

Table = dict[str, Any]


def replay(text: str, root: Path) -> None:
    """Write the story's files in `root`, and commit them along with the journal that is there, if any."""
    story = tomllib.loads(text)
    commits = story["commit"] + (list(_journal_commits(story["journal"], root)) if (root / ".arx").exists() else [])
    files: dict[str, str] = {}
    stream = ""
    for number, commit in enumerate(sorted(commits, key=lambda commit: commit["date"]), 1):
        signature = f"{story['authors'][commit['author']]} {commit['date'].timestamp():.0f} +0000"
        message = commit["message"].strip().replace("(#)", f"(#{number})") + "\n"
        stream += f"commit refs/heads/main\ncommitter {signature}\n{_data(message)}"
        for path in _apply(commit, files):
            stream += f"M 644 inline {path}\n{_data(files[path])}" if path in files else f"D {path}\n"
    _apply(story["uncommitted"], files)
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content.encode())
    _import(stream, root)


def _journal_commits(journal: Table, root: Path) -> Iterator[Table]:
    for commit in journal["commit"]:
        yield commit | {"write": {path: (root / path).read_text(encoding="utf-8") for path in commit["add"]}}
    for file in sorted((root / ".arx/journal").glob("*.md")):
        text = file.read_text(encoding="utf-8")
        keys = dict(re.findall(r"(?m)^(\w+): (.+)", text.partition("\n---\n")[0]))
        yield {
            "date": datetime.fromisoformat(keys["date"]).replace(microsecond=0),
            "author": journal["author_of_scope"][keys["scope"].partition("/")[0]],
            "message": f"Record “{keys['title']}”" + (" (#)" if keys["type"] == "decision" else ""),
            "write": {file.relative_to(root).as_posix(): text},
        }


def _apply(change: Table, files: dict[str, str]) -> list[str]:
    """Make a change to `files`, and return the paths that it touched."""
    moved, deleted = change.get("move", {}), change.get("delete", [])
    written = change.get("write", {}) | {new: files[old] for old, new in moved.items()}
    written |= {path: files[path] + more for path, more in change.get("append", {}).items()}
    files.update(written)
    for path in (*moved, *deleted):
        del files[path]
    return [*written, *moved, *deleted]


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def _import(stream: str, root: Path) -> None:
    try:
        program = git_program()
    except GitError:
        return
    # Git 2.31 has no GIT_CONFIG_GLOBAL, so only another home keeps the user's settings out.
    home = str(root.absolute())
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"HOME": home, "XDG_CONFIG_HOME": home, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}

    def git(*arguments: str, stdin: str = "", check: bool = True) -> bool:
        command = [program, *arguments]
        done = subprocess.run(
            command, cwd=root, env=environment, input=stdin.encode(), capture_output=True, check=check
        )
        return done.returncode == 0

    # A git that cannot do this is too old for arx, or is the stub that macOS has in its place.
    if git("init", "--template=", "--initial-branch=main", "--object-format=sha1", check=False):
        git("fast-import", "--quiet", stdin=stream)
        git("reset", "--quiet")
