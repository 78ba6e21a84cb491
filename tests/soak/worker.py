"""A process that keeps one journal open and works on it, until a fault stops or kills it."""

import os
import random
import re
import signal
import sys
import traceback
from multiprocessing import Pipe
from typing import NamedTuple

from arx_engine import ArxError, Journal

# Alike enough for git to take a compacted file and a new one for a rename.
REASONS = "The cache is kept for an hour, because the supplier's prices change no more often.\n" * 4
SECRETS = ("first-secret", "second-secret", "third-secret")
BODY = f"{REASONS}\nIt needs {', '.join(SECRETS)}."
_DISK_EVENTS = {"open", "os.link", "os.remove", "os.rename", "sqlite3.connect"}
_CHANGES = {"os.link", "os.remove", "os.rename"}


class Fault(NamedTuple):
    """What happens to a worker in one turn."""

    action: str = ""
    """`kill`, `pause` until git has run, or `pause and kill`."""
    counting: str = ""
    """`changes` to the disk, all disk `events`, or `milliseconds` of processor time."""
    after: int = 0


class Turn(NamedTuple):
    name: str
    operations: list[str]
    fault: Fault


class Worker:
    """Forked, because starting Python would cost more than the rest of a schedule."""

    def __init__(self, project, *, watch):
        self.pipe, theirs = Pipe()
        self._process = os.fork()
        if not self._process:
            try:
                self.pipe.close()
                _Working(Journal.open(project, watch=watch, meaning=False), theirs).serve()
            except EOFError:
                pass
            except BaseException:
                theirs.send(("crashed", traceback.format_exc()))
            finally:
                os._exit(0)
        theirs.close()

    def receive(self):
        try:
            return self.pipe.recv()
        except (EOFError, ConnectionResetError):
            return ("killed", None)

    def end(self):
        os.kill(self._process, signal.SIGKILL)
        os.waitpid(self._process, 0)
        self.pipe.close()


def answers(journal):
    entries = [entry.to_json() for entry in journal.list()]
    return {
        "list": entries,
        "lineage": [journal.lineage(entry["id"]).to_json() for entry in entries[:2]],
        "search": journal.search("cache supersede").to_json(),
        "forks": [
            (fork.to_json(), [(entry.marks, entry.decided) for entry in (fork.entry, *fork.ends)])
            for fork in journal.forks()
        ],
        "problems": journal.problems(),
    }


def redacted(text):
    return re.sub("|".join(SECRETS), "[redacted]", text)


def substance(entry):
    """What must not change, wherever the entry is kept."""
    return (
        entry.type,
        entry.title,
        redacted(entry.body),
        entry.timestamp,
        entry.supersedes,
        entry.reverses,
        entry.revises,
    )


class _Working:
    def __init__(self, journal, pipe):
        self._journal = journal
        self._pipe = pipe
        self._fault = Fault()
        self._left = 0
        sys.addaudithook(self._count)

    def serve(self):
        while True:
            turn = self._pipe.recv()
            if turn == "answers":
                self._pipe.send(("answers", answers(self._journal)))
                continue
            self._arm(turn.fault)
            chance = random.Random(turn.name)
            for number, operation in enumerate(turn.operations):
                self._attempt(operation, f"{operation} {turn.name}.{number}", chance)
            self._arm(Fault())
            self._pipe.send(("done", None))

    def _arm(self, fault):
        self._fault, self._left = fault, fault.after
        # The timer's signal has no handler, so it ends the process as abruptly as SIGKILL, even inside SQLite.
        seconds = fault.after / 1000 if fault.counting == "milliseconds" else 0
        signal.setitimer(signal.ITIMER_PROF, seconds)

    def _count(self, event, arguments):
        counted = {"events": _DISK_EVENTS, "changes": _CHANGES}.get(self._fault.counting, ())
        if event not in counted or ".arx" not in str(arguments[0]):
            return
        # No system call replaces a file only if it is unchanged, so git must not be sent in between those two steps.
        if event == "os.rename" and self._fault.action == "pause" and str(arguments[1]).endswith("archive.jsonl"):
            return
        self._left -= 1
        if self._left:
            return
        if "pause" in self._fault.action:
            self._pipe.send(("paused", None))
            self._pipe.recv()
        if "kill" in self._fault.action:
            os.kill(os.getpid(), signal.SIGKILL)

    def _attempt(self, operation, title, chance):
        try:
            if operation == "read":
                self._read()
            elif operation == "compact":
                self._pipe.send(("compacted", len(self._journal.compact(0).moved)))
            elif operation == "redact":
                self._pipe.send(("redacted", len(self._journal.redact(chance.choice(SECRETS)).changed)))
            else:
                entry = self._write(operation, title, chance)
                self._pipe.send(("written", (entry.id, substance(entry))))
        except ArxError as error:
            self._pipe.send(("refused", (title, type(error).__name__, str(error))))

    def _read(self):
        ids = [entry.id for entry in self._journal.list()]
        assert len(ids) == len(set(ids)), f"an entry is listed twice: {ids}"
        self._journal.search("cache")

    def _write(self, operation, title, chance):
        journal = self._journal
        targets = [] if operation == "add" else journal.list(type="decision", state="active")
        if not targets:
            return journal.add("decision", title, body=BODY)
        target = chance.choice(targets).id
        if operation == "revise":
            return journal.revise(target, title)
        if operation == "reverse":
            return journal.reverse(target, title, body=BODY)
        grounds = [entry.id for entry in targets if entry.id != target][:1]
        return journal.supersede(target, title, body=BODY, rests_on=grounds)
