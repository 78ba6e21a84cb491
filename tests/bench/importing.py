"""`python -m tests.bench.importing RELEASE_BIN [FOLDER...]`: time `arx import` of 500 records beside a release.

The records are real ones, repeated under new numbers: those of each FOLDER, by default `$ARX_TEST_DATA/adr`.
"""

import compileall
import os
import re
import shutil
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.bench.processes import in_turn, timed
from tests.support import BIN, REPOSITORY, commit, git

RECORDS = 500
ROUNDS = 5
LIMIT = 0.5


def build(root, folders):
    """Commit the records. Each copy gains a last line of its own, so that no two have the same text."""
    originals = sorted(path for folder in folders for path in folder.rglob("*.md") if re.search(r"\d{3}", path.name))
    target = root / "docs/adr"
    target.mkdir(parents=True)
    for number, path in enumerate(islice(cycle(originals), RECORDS), 1):
        words = re.sub(r"^\D*[\d-]+", "", path.stem)
        (target / f"{number:04}-{words}.md").write_bytes(path.read_bytes() + f"\n\nCopy {number}.\n".encode())
    git(root, "init", "-q")
    commit(root)


def first_import(bin, root):
    shutil.rmtree(root / ".arx", ignore_errors=True)
    return import_again(bin, root)


def import_again(bin, root):
    return timed([bin / "arx", "import", "docs/adr"], root)


def main(release=None, *folders):
    if not folders and "ARX_TEST_DATA" in os.environ:
        folders = [f"{os.environ['ARX_TEST_DATA']}/adr"]
    if not (release and (Path(release) / "arx").exists() and folders):
        sys.exit("error: name the bin folder of a release, and then folders of records unless ARX_TEST_DATA is set")
    for package in ("arx_engine", "arx_tui"):
        compileall.compile_dir(REPOSITORY / package, quiet=1)  # As an installer does.
    print("| Work | Records | To the release | Measured | At most |\n|---|---|---|---|---|")
    with TemporaryDirectory(prefix="arx-bench-") as temporary:
        builds = {
            "ours": (BIN, Path(temporary, "ours")),
            "release": (Path(release).resolve(), Path(temporary, "release")),
        }
        for _, root in builds.values():
            build(root, map(Path, folders))
        for work, measure in (("`arx import`", first_import), ("`arx import`, nothing changed", import_again)):
            measures = {name: lambda _, measure=measure, one=one: measure(*one) for name, one in builds.items()}
            ours, theirs = in_turn(measures, ROUNDS).values()
            missed = " **missed**" * (ours > LIMIT * theirs)
            print(f"| {work} | {RECORDS} | {ours / theirs:.2f} × | {ours * 1000:,.0f} ms | {LIMIT} ×{missed} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
