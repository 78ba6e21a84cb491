"""`python -m tests.bench.nested`: what a hook costs with 50 nested journals, as a ratio to the same with none."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from arx_engine import Journal
from tests.bench import journals
from tests.bench.hooks import ROUNDS, compile_arx, hooks
from tests.bench.processes import in_turn
from tests.support import commit, git, write_entry

NESTED = 50
ENTRIES = 100
TARGET = 1.3
FOLDER = "apps/app07/"


def prepare(root, *, nested):
    """Both repositories have the same files, and a rule for each subproject at the top."""
    journals.generate(root, ENTRIES)
    for number in range(NESTED):
        app = root / f"apps/app{number:02}"
        write_entry(root, f"decision-2026-01-01-{number:06}", paths=f"apps/{app.name}/src/", forbids="banned0")
        for name in ("src/part0/main.py", f"other/{journals.WORDS[500]}.py"):
            (app / name).parent.mkdir(parents=True)
            (app / name).write_text("".join(f"line{line} = {line}\n" for line in range(500)), encoding="utf-8")
        if nested:
            journals.generate(app, ENTRIES + 1 + number)
            write_entry(app, f"decision-2026-01-02-{number:06}", paths="src/", forbids="banned1")
    time.sleep(3)  # The index and git each read a file again for as long as it is very new.
    git(root, "init", "-q")
    commit(root)
    with Journal.open(root) as journal:
        journal.refresh()


def stop_after_editing(root, measures, *files):
    """Time a stop in a conversation that has changed these files."""

    def measure(round):
        measures["a conversation starts"](f"{round} {files}")
        texts = {root / file: (root / file).read_bytes() for file in files}
        for path, text in texts.items():
            path.write_bytes(text + b"more = 1\n")
        took = measures["a stop passes"](f"{round} {files}")
        for path, text in texts.items():
            path.write_bytes(text)
        return took

    return measure


def main():
    compile_arx()
    measures = {}
    with TemporaryDirectory(prefix="arx-bench-") as folder:
        for nested in (False, True):
            root = Path(folder, str(nested))
            prepare(root, nested=nested)
            each = hooks(root, FOLDER)
            files = [f"apps/app{number:02}/src/part0/main.py" for number in (7, 8, 9)]
            each["a stop follows an edit"] = stop_after_editing(root, each, files[0])
            each["a stop follows edits in three subprojects"] = stop_after_editing(root, each, *files)
            measures |= {(work, nested): measure for work, measure in each.items()}
        medians = in_turn(measures, ROUNDS)
    for work in each:
        ratio = medians[work, True] / medians[work, False]
        limit = f"{TARGET} ×" + " **missed**" * (ratio > TARGET)
        print(
            f"| Hook, {work} | {NESTED} journals | {ratio:.2f} × one | {medians[work, True] * 1000:.0f} ms | {limit} |"
        )


if __name__ == "__main__":
    main()
