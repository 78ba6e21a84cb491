"""The view of the code on large repositories, as ratios: `python -m tests.bench.browsing`."""

import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.bench.checking import ARX, build
from tests.bench.processes import timed
from tests.bench.terminal import Terminal

ROUNDS = 5


def one_run(root):
    """Seconds to the first rows; from `c` to the tree, to its counts and to its findings; and for keys meanwhile."""
    with Terminal([ARX], root) as terminal:
        rows = terminal.until("Entries · ")
        terminal.rest(2)
        terminal.send("c")
        began = terminal.since
        tree, counts = terminal.until("src/"), terminal.until("Checking the rules")
        busy = key_to_page(terminal)
        terminal.since = began
        findings = terminal.until("Entries name")
        terminal.rest(0.5)
        return rows, tree, counts, findings, busy, key_to_page(terminal)


def key_to_page(terminal):
    """The median time from a move until the page has the other path as its heading."""
    times = []
    for key, heading in [("j", "─ src/ "), ("k", "─ ./ ")] * 2:
        terminal.send(key)
        times.append(terminal.until(heading))
    return statistics.median(times)


def main(*sizes):
    for files in map(int, sizes or (2000, 20_000)):
        with TemporaryDirectory() as folder:
            root = Path(folder)
            build(root, files)
            check = statistics.median(timed([ARX, "check", "--all"], root) for _ in range(3))
            runs = [one_run(root) for _ in range(ROUNDS)]
            rows, tree, counts, findings, busy, idle = map(statistics.median, zip(*runs, strict=True))
        print(f"{files:,} files")
        print(f"  the tree      {tree * 1000:5.0f} ms  {tree / rows:.2f} x the browser's start")
        print(f"  its counts    {counts * 1000:5.0f} ms  {counts / check:.2f} x arx check --all")
        print(f"  its findings  {findings * 1000:5.0f} ms  {findings / check:.2f} x arx check --all")
        print(f"  a move then   {busy * 1000:5.0f} ms  {busy / idle:.2f} x one afterwards")


if __name__ == "__main__":
    main(*sys.argv[1:])
