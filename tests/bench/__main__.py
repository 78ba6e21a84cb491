"""`python -m tests.bench RELEASE_BIN [SIZE...]`: time this build and a release in turn, and print the ratios."""

import compileall
import os
import shutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from arx_engine import Journal
from tests.bench import journals, processes, terminal
from tests.bench.processes import timed
from tests.support import BIN, REPOSITORY

SIZES = {"100": 100, "2000": 2000, "10000": 10_000, "100000": 100_000, "archived": 100_000}
WARM_LIMIT = 1.5
MOST_MEGABYTES = 400


class Comparison:
    """One journal, of which each build has its own copy, so that both caches stay warm."""

    def __init__(self, name, folder, release):
        self.name = name
        self.size = SIZES[name]
        self.builds = {"ours": (BIN, folder / "ours"), "release": (release, folder / "release")}
        for _, root in self.builds.values():
            journals.generate(root, self.size, mostly_archived=name == "archived")
        os.sync()
        time.sleep(0.1)

    def measure(self, work, measure, rounds, limit=None, *, or_seconds=0):
        """`measure(bin, root, round)` gives seconds."""
        taken = [[measure(*build, round) for build in self.builds.values()] for round in range(rounds)]
        # Rounds differ in their query and in how busy the machine is, so each is compared within itself.
        ours, ratio = median(ours for ours, _ in taken), median(ours / release for ours, release in taken)
        self.report(work, ours, ours / ratio, limit, or_seconds)

    def command(self, work, arguments):
        """`arguments(round)` gives what follows `arx`."""
        self.start(work, lambda bin, root, round: timed([bin / "arx", *arguments(round)], root))

    def start(self, work, measure):
        if self.size <= 2000:
            self.measure(work, measure, 41, 1)
        elif self.size <= 10_000:
            self.measure(work, measure, 15, 1.5)
        else:
            self.measure(work, measure, 5, 3, or_seconds=1)

    def report(self, work, ours, release, limit=None, or_seconds=0):
        allowed = f"{limit} ×" + f", or {or_seconds} s" * bool(or_seconds) if limit else ""
        missed = limit and ours > max(limit * release, or_seconds)
        self.row(work, f"{ours / release:.2f} × | {ours * 1000:,.0f} ms", allowed, missed)

    def report_memory(self, work, megabytes):
        if self.size == 100_000:
            self.row(work, f"| {megabytes:.0f} MB", f"{MOST_MEGABYTES} MB", megabytes > MOST_MEGABYTES)

    def row(self, work, measured, allowed, missed):
        entries = f"{self.size:,}" + " archived" * (self.name == "archived")
        print(f"| {work} | {entries} | {measured} | {allowed}{' **missed**' * bool(missed)} |", flush=True)


def first_index(bin, root, _):
    shutil.rmtree(root / ".arx/.cache", ignore_errors=True)
    return timed([bin / "arx", "list", "--limit", "1"], root)


def write(bin, root, *arguments):
    """Time one write, and leave the journal as it was, with its index warm."""
    before = set(os.listdir(root / ".arx/journal"))
    took = timed([bin / "arx", *arguments], root)
    for name in set(os.listdir(root / ".arx/journal")) - before:
        (root / ".arx/journal" / name).unlink()
    time.sleep(0.05)
    timed([bin / "arx", "list", "--limit", "1"], root)
    return took


def compare(both):
    both.measure("First index", first_index, 1 if both.size > 10_000 else 3)
    with Journal.open(both.builds["ours"][1]) as journal:
        entries = journal.search("", limit=50, state="active")
    queries = journals.queries(41, 2)
    both.command("`arx list --limit 50`", lambda _: ["list", "--limit", "50"])
    if both.size <= 2000:
        both.command("`arx list`", lambda _: ["list"])
    both.command("`arx search`", lambda round: ["search", "--limit", "20", queries[round]])
    both.command("`arx show`", lambda round: ["show", entries[round].id])
    both.command("`arx why`", lambda round: ["why", f"lib/area{round}/{journals.WORDS[500 + round]}.py"])
    both.command("`arx resume`", lambda _: ["resume"])
    both.start("Browser, start to first rows", lambda bin, root, _: terminal.browser_start(bin, root, entries[0].title))
    both.measure("`arx add`", lambda bin, root, _: write(bin, root, "add", "risk", "Timed"), 3)
    both.measure("`arx supersede`", lambda bin, root, at: write(bin, root, "supersede", entries[at].id, "-m", "New"), 3)

    def search(bin, root, _):
        return processes.search_round_trips(bin, root, journals.queries(60, 3))

    both.measure("`arx_search`, warm", search, 1, WARM_LIMIT)
    # Cut within the third word, where one more letter changes what matches.
    typed = [query[:-4] for query in journals.queries(40, 4)]
    expected = terminal.expected_on_screen(both.builds["ours"][1], typed)
    ours, release = (terminal.browser_in_use(bin, root, *expected) for bin, root in both.builds.values())
    both.report("Browser, cursor move", ours.move, release.move, WARM_LIMIT)
    both.report("Browser, keystroke to results", ours.keystroke, release.keystroke, WARM_LIMIT)
    both.report_memory("Peak memory, browser", ours.megabytes)
    commonest = [BIN / "arx", "search", "--limit", "20", " ".join(journals.WORDS[:3])]
    both.report_memory("Peak memory, `arx search`", processes.peak_megabytes(commonest, both.builds["ours"][1]))


def main(release=None, *names):
    if not (release and (Path(release) / "arx").exists() and set(names) <= SIZES.keys()):
        sys.exit(f"error: name the bin folder of a release, and then any of these sizes: {', '.join(SIZES)}")
    for package in ("arx_engine", "arx_tui", "arx_mcp"):
        compileall.compile_dir(REPOSITORY / package, quiet=1)  # As an installer does.
    print("| Work | Entries | To the release | Measured | At most |\n|---|---|---|---|---|")
    for name in names or SIZES:
        with TemporaryDirectory(prefix="arx-bench-") as folder:
            os.environ["ARX_MEANING_FILE"] = f"{folder}/meaning.json"
            compare(Comparison(name, Path(folder), Path(release).resolve()))


main(*sys.argv[1:])
