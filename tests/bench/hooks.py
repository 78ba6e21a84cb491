"""`python -m tests.bench.hooks`: what one run of a hook costs at 1,000 entries, as a ratio to bare Python."""

import compileall
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from arx_engine import Journal
from tests.bench import journals
from tests.bench.processes import in_turn
from tests.support import BIN, REPOSITORY, commit, git

ENTRIES = 1000
GOVERNING = 200
TARGET = 4.5
ROUNDS = 31
KINDS = ("forbids", "no-import", "no-command", "no-pattern")


def prepare(root):
    """A fifth of the entries govern one of 50 folders, and half of those have a rule."""
    journals.generate(root, ENTRIES - GOVERNING)
    with Journal.open(root) as journal:
        for number in range(GOVERNING):
            title, body = (" ".join(journals.queries(length, number)) for length in (2, 20))
            rules = [f"{KINDS[number % 4]} banned{number}"] if number < GOVERNING / 2 else []
            journal.add("decision", title, body=body, paths=[f"src/part{number % 50}/"], rules=rules)
    for name in (*(f"src/part{number}/main.py" for number in range(50)), f"other/{journals.WORDS[500]}.py"):
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text("".join(f"line{number} = {number}\n" for number in range(500)), encoding="utf-8")
    time.sleep(3)  # The index and git each read a file again for as long as it is very new.
    git(root, "init", "-q")
    commit(root)
    with Journal.open(root) as journal:
        journal.refresh()


def run(command, root, event, expected):
    environment = os.environ | {"XDG_CACHE_HOME": str(root / ".git/cache")}
    began = time.perf_counter()
    done = subprocess.run(command, cwd=root, input=json.dumps(event).encode(), capture_output=True, env=environment)
    took = time.perf_counter() - began
    assert expected.encode() in done.stdout and not done.stderr, done
    return took


def hook(root, name, expected, tool=None, **arguments):
    """Each round is a new conversation, so that nothing has been said in it yet."""
    event = {"hook_event_name": name, "cwd": str(root), "tool_name": tool, "tool_input": arguments}
    event |= (
        {"prompt": "Make the basket page load faster, and add a test for it."} if name == "UserPromptSubmit" else {}
    )
    command = [BIN / "arx-mcp", "hook", "claude-code"]
    return lambda round: run(
        command, root, event | {"session_id": f"{round} {'' if name in ('SessionStart', 'Stop') else event}"}, expected
    )


def hooks(root, folder=""):
    """Each kind of hook, in a conversation at `root` about the files of one of its folders."""
    edit = {"file_path": f"{folder}src/part0/main.py", "old_string": "line7 = 7"}
    other = f"{folder}other/{journals.WORDS[500]}.py"
    return {
        "a conversation starts": hook(root, "SessionStart", "# Resume Context"),
        "a governed file is read": hook(root, "PreToolUse", "decision-", "Read", file_path=edit["file_path"]),
        "another file is read": hook(root, "PreToolUse", "", "Read", file_path=other),
        "an edit passes": hook(root, "PreToolUse", "additionalContext", "Edit", **edit, new_string="allowed"),
        "an edit is refused": hook(root, "PreToolUse", '"deny"', "Edit", **edit, new_string="banned0"),
        "a command passes": hook(root, "PreToolUse", "", "Bash", command=f"cd {folder}src && pytest -q | tail"),
        "a prompt is sent": hook(root, "UserPromptSubmit", ""),
        "a stop passes": hook(root, "Stop", ""),
    }


def compile_arx():
    for package in ("arx_engine", "arx_mcp"):
        compileall.compile_dir(REPOSITORY / package, quiet=1)  # As an installer does.


def main():
    compile_arx()
    with TemporaryDirectory(prefix="arx-bench-") as folder:
        root = Path(folder)
        prepare(root)
        measures = {"python": lambda _: run([sys.executable, "-c", "pass"], root, {}, ""), **hooks(root)}
        medians = in_turn(measures, ROUNDS)
    python = medians.pop("python")
    for work, median in medians.items():
        limit = f"{TARGET} ×" + " **missed**" * (median / python > TARGET)
        measured = f"{median / python:.2f} × `python -c pass` | {median * 1000:.0f} ms"
        print(f"| Hook, {work} | {ENTRIES:,} | {measured} | {limit} |")


if __name__ == "__main__":
    main()
