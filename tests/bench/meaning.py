"""What search by meaning costs: `python -m tests.bench.meaning`, or with sizes to run only those.

Each figure is a ratio to the same work with meaning off.
"""

import compileall
import os
import sys
import time
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from arx_engine import Journal
from arx_engine.meaning.model import Model
from tests.bench import journals, processes, terminal
from tests.bench.processes import in_turn, timed
from tests.support import BIN, REPOSITORY

ARX = BIN / "arx"


def report(work, size, on, off, limit):
    missed = " **missed**" if on > limit * off else ""
    print(f"| {work} | {size:,} | {on / off:.2f} × without | {on * 1000:,.0f} ms | {limit} ×{missed} |", flush=True)


def on_and_off(folder, measure, rounds):
    """The medians of `measure` with meaning and without, taken in turn."""

    def switched(name):
        def run(round):
            os.environ["ARX_MEANING_FILE"] = str(folder / name)
            return measure(round)

        return run

    medians = in_turn({"off": switched("off.json"), "on": switched("on.json")}, rounds)
    return medians["on"], medians["off"]


def whole_command(folder, root):
    queries = journals.queries(15, 2)
    on, off = on_and_off(folder, lambda round: timed([ARX, "search", "--limit", "20", queries[round]], root), 15)
    report("`arx search --limit 20`", 1000, on, off, 4)


def warm_search(folder, root):
    on, off = on_and_off(folder, lambda _: processes.search_round_trips(BIN, root, journals.queries(60, 3)), 3)
    report("`arx_search` round trip", 10_000, on, off, 2)
    on, off = on_and_off(folder, lambda _: browser_in_use(root)[1], 1)
    report("Browser, keystroke to painted results", 10_000, on, off, 2)


def browser_memory(folder, root):
    megabytes = browser_in_use(root)[2]
    missed = " **missed**" if megabytes > 400 else ""
    print(f"| Peak memory, browser | 100,000 | {megabytes:.0f} MB | | 400 MB{missed} |", flush=True)


def browser_in_use(root):
    typed = [query[:-4] for query in journals.queries(40, 4)]
    return terminal.browser_in_use(BIN, root, *terminal.expected_on_screen(root, typed))


def embed(root, size):
    """Beyond the first 1,000, entries borrow a vector. That saves half an hour, and no cost depends on its values."""
    made, real = [], Model.of_passages

    def of_passages(model, title, passages):
        if len(made) >= 1000:
            return made[zlib.crc32(title.encode()) % 1000][:1] * max(1, len(passages))
        made.append(real(model, title, passages))
        return made[-1]

    with Journal.open(root) as journal, patch.object(Model, "of_passages", of_passages if size > 1000 else real):
        journal.meaning_on()
        journal.refresh()
        began = time.perf_counter()
        journal.embed()
        took = time.perf_counter() - began
    if size == 1000:
        print(f"| Embedding | 1,000 | {size / took:,.0f} entries a second | {took * 1000:,.0f} ms | |", flush=True)


MEASURES = {1000: whole_command, 10_000: warm_search, 100_000: browser_memory}


def main(sizes):
    if not set(sizes) <= MEASURES.keys():
        sys.exit(f"error: the sizes are {', '.join(map(str, MEASURES))}")
    for package in ("arx_engine", "arx_tui", "arx_mcp"):
        compileall.compile_dir(REPOSITORY / package, quiet=1)  # As an installer does.
    print("| Work, with meaning | Entries | Measured | Time | At most |\n|---|---|---|---|---|")
    with TemporaryDirectory(prefix="arx-bench-") as name:
        folder = Path(name)
        for size in sizes:
            journals.generate(root := folder / str(size), size)
            os.environ["ARX_MEANING_FILE"] = str(folder / "on.json")
            embed(root, size)
            MEASURES[size](folder, root)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or list(MEASURES))
