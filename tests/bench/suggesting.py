"""`python -m tests.bench.suggesting CLONE...`: what suggestions cost, and how often the stop would ask for an entry.

Each commit that the stop would ask about is printed, for a reader to judge.
"""

import compileall
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from arx_engine import Journal
from tests.bench.processes import in_turn, timed
from tests.support import BIN, REPOSITORY, git

ROUNDS = 3
REPLAYED = 300


def times(root):
    def first_run(_):
        shutil.rmtree(root / ".git/arx", ignore_errors=True)
        return timed([BIN / "arx", "suggest"], root)

    measures = {
        "log": lambda _: timed(["git", "log", "--name-only"], root),
        "first": first_run,
        "next": lambda _: timed([BIN / "arx", "suggest"], root),
    }
    return in_turn(measures, ROUNDS)


def questions(root):
    """Do the work of each commit on the main line again, as in one conversation, and look at it as the stop does."""
    commits = git(root, "rev-list", "--first-parent", f"-n{REPLAYED + 1}", "HEAD").stdout.split()[::-1]
    git(root, "checkout", "-qf", commits[0])
    with Journal.open(root) as journal:
        journal.init()
        for commit in commits[1:]:
            baseline = journal.baseline()
            git(root, "read-tree", "-u", "--reset", commit)
            git(root, "commit", "-q", "--allow-empty", "--allow-empty-message", "--reuse-message", commit)
            yield commit, journal.suggest_since(baseline)


def main():
    compileall.compile_dir(REPOSITORY / "arx_engine", quiet=1)  # As an installer does.
    for clone in map(Path, sys.argv[1:]):
        with TemporaryDirectory(prefix="arx-bench-") as folder:
            root = Path(folder)
            git(root, "clone", "-q", clone.resolve(), ".")
            commits, took = int(git(root, "rev-list", "--count", "HEAD").stdout), times(root)
            replayed = dict(questions(root))
        asked = [f"{commit[:7]} {found[0].title}" for commit, found in replayed.items() if found]
        first = f"{took['first']:.1f} s, {took['first'] / took['log']:.1f} × `git log --name-only`"
        row = f"| {clone.name} | {commits:,} | {first} | {took['next']:.2f} s | {len(asked)} of {len(replayed)} |"
        print(*asked, row, sep="\n", flush=True)


if __name__ == "__main__":
    main()
