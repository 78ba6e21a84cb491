"""Replay a repository's pull requests under some rules: `python -m tests.bench.replay CLONE...`.

`replay.toml` has the rules for each clone, by its folder's name. Each commit on the main line counts as one pull
request. Every error is printed with its line, for a reader to judge.
"""

import sys
import tomllib
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from arx_engine import Journal
from tests.support import git

REQUESTS = 300


def is_no_more(root, commit, finding):
    """Whether the commit took away as many lines with the rule's text as it added, as when it edits or moves one."""
    text = finding.message.partition("“")[2].partition("”")[0].lower()
    lines = git(root, "diff", f"{commit}^", commit, check=False).stdout.lower().split("\n") if finding.line else []
    signs = Counter(line[:1] for line in lines if text in line)
    return signs["-"] >= signs["+"] > 0


def replay(root, entries):
    commits = git(root, "rev-list", "--first-parent", f"-n{REQUESTS + 1}", "HEAD").stdout.split()[::-1]
    git(root, "checkout", "-qf", commits[0], check=False)
    counts = Counter(requests=len(commits) - 1)
    with Journal.open(root) as journal:
        for entry in entries:
            journal.add("decision", ", ".join(entry.get("rules", []) + entry.get("forbids", [])), **entry)
        for commit in commits[1:]:
            git(root, "checkout", "-qf", commit, check=False)
            check = journal.check(base=f"{commit}^...{commit}")
            counts["failed"] += check.failed()
            for finding in check.findings:
                counts[finding.kind] += 1
                counts["not more than before"] += is_no_more(root, commit, finding)
                lines = git(root, "show", f"{commit}:{finding.path}").stdout.split("\n") if finding.line else []
                text = lines[finding.line - 1].strip() if lines else finding.message
                print(f"{commit[:7]} {finding.place} {finding.message[:30] if lines else ''} | {text[:170]}")
    return counts


def main():
    rules = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    for clone in map(Path, sys.argv[1:]):
        with TemporaryDirectory() as folder:
            git(folder, "clone", "-qn", clone.resolve(), ".")
            print(f"{clone.name}: {dict(replay(Path(folder), rules[clone.name]))}")


if __name__ == "__main__":
    main()
