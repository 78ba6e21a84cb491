"""What `arx check` and provenance cost, as ratios: `python -m tests.bench.checking`."""

import random
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.bench.journals import WORDS, generate
from tests.bench.processes import in_turn, timed
from tests.check.repositories import write
from tests.support import BIN, commit, git, write_entry

ARX = str(BIN / "arx")
BARE = [sys.executable, "-c", "pass"]
# Of 100 rules: 40 texts, 30 imports, 15 patterns, and 5 of each other kind. Some imports and texts are common ones.
COMMON = "ctypes sqlite3 pickle asyncio threading".split()
NAMES = WORDS[5000:5100]
TEXTS = [(f"import {word}", f"{word}(", word, f"{word}.load")[at % 4] for at, word in enumerate(NAMES[:39])] + ["eval("]
RULES = [
    *(("forbids", text, text) for text in TEXTS),
    *(("rules", f"no-import {word}", word) for word in (*NAMES[40:65], *COMMON)),
    *(("rules", f"no-pattern {word}_[A-Z0-9]{{8}}", f"{word}_") for word in NAMES[70:85]),
    *(("rules", f"no-command {word} --force", word) for word in NAMES[85:90]),
    *[("rules", "must-have import", "import os")] * 5,
    *[("rules", "no-edit", NAMES[99])] * 5,
]
"""Each with its key, and the text that ripgrep searches for in its place."""


def build(root, files, rules=RULES):
    """1,000 entries and 100 rules. Each file is 100 lines of Python's own library."""
    generate(root, 1000)
    for number, (key, text, _) in enumerate(rules):
        paths = {"paths": f"src/part{number}/"} if number % 2 or text == "no-edit" else {}
        write_entry(
            root, f"decision-2026-01-01-{number:06x}", "A reason.", severity="note", **{key: f"'{text}'"}, **paths
        )
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    lines = [line for path in library for line in path.read_bytes().splitlines(keepends=True)]
    starts = random.Random(1).choices(range(len(lines) - 100), k=files)
    write(
        root,
        {f"src/part{at % 100}/file{at}.py": b"".join(lines[start : start + 100]) for at, start in enumerate(starts)},
    )
    time.sleep(1.1)  # Git hashes a file at every look for as long as it is no older than git's index.
    git(root, "init", "-q")
    commit(root)


def compare(root, name, command, other_name, other, limit=None, rounds=41):
    timed(command, root)
    took = in_turn({"ours": lambda _: timed(command, root), "other": lambda _: timed(other, root)}, rounds)
    ratio = f"{took['ours'] / took['other']:.1f} x {other_name} ({took['other'] * 1000:.0f} ms)"
    print(f"{name:58} {took['ours'] * 1000:5.0f} ms  {ratio}" + (f", limit {limit} x" if limit else ""))


def change_twenty_files(root):
    for number in range(20):
        with (root / f"src/part{number}/file{number}.py").open("a") as file:
            file.write("a_new_line = 1\n")


def a_change(root):
    build(root, 1000)
    first = next((root / ".arx/journal").iterdir()).stem
    compare(root, "arx show, with provenance", [ARX, "show", first], "bare Python", BARE)
    change_twenty_files(root)
    compare(root, "arx check, 20 files at 1,000 entries", [ARX, "check"], "bare Python", BARE, 8)
    git(root, "add", "-A")
    compare(root, "  --staged", [ARX, "check", "--staged"], "bare Python", BARE, 8)
    subprocess.run([ARX, "add", "decision", "A new one"], cwd=root, check=True, capture_output=True)
    compare(root, "  with a new entry too", [ARX, "check"], "bare Python", BARE, 8)


def a_change_under_texts(root):
    build(root, 1000, [("forbids", word, word) for word in NAMES])
    change_twenty_files(root)
    compare(root, "  with 100 forbidden texts for rules", [ARX, "check"], "bare Python", BARE, 8)


def everything(root):
    build(root, 20_000)
    # The entries hold the texts too, so that rg finds something and exits 0.
    rg = ["rg", "-F", *(f"-e{text}" for _, _, text in RULES), ".", ".arx/journal/decision-2026-01-01-000000.md"]
    compare(root, "arx check --all, 100 mixed rules, 20,000 files", [ARX, "check", "--all"], "rg -F", rg, 15, rounds=5)


def main():
    for measure in (a_change, a_change_under_texts, everything):
        if measure is everything and not shutil.which("rg"):
            print("arx check --all: skipped, since ripgrep is not installed")
            continue
        with TemporaryDirectory() as folder:
            measure(Path(folder))


if __name__ == "__main__":
    main()
