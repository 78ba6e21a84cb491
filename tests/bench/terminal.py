"""Timing the browser by what it writes to a real terminal."""

import fcntl
import os
import pty
import re
import select
import shlex
import signal
import statistics
import struct
import subprocess
import termios
import time
from collections import namedtuple
from pathlib import Path
from tempfile import TemporaryDirectory

from arx_engine import Journal

InUse = namedtuple("InUse", "move keystroke megabytes")


class Terminal:
    def __init__(self, command, root):
        self.ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
        env = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        self.since = time.perf_counter()
        self.process = subprocess.Popen(
            command, cwd=root, stdin=theirs, stdout=theirs, stderr=theirs, env=env | {"TERM": "xterm-256color"}
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        os.close(self.ours)

    def send(self, keys):
        self.since = time.perf_counter()
        os.write(self.ours, keys.encode())

    def until(self, text):
        """Seconds from the start, or from the last keys, until `text` is drawn."""
        seen = b""
        while text.encode() not in re.sub(rb"\x1b\[[0-9;]*m", b"", seen):
            assert select.select([self.ours], [], [], 120)[0], f"never drawn: {text}"
            seen += os.read(self.ours, 1 << 16)
        return time.perf_counter() - self.since

    def rest(self, seconds):
        while select.select([self.ours], [], [], seconds)[0]:
            os.read(self.ours, 1 << 16)

    def peak_megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text(encoding="utf-8")
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def start_in_tmux(command, root, text):
    """Seconds from Enter in a waiting shell until tmux's screen holds `text`, which it is asked for every 10 ms."""
    with TemporaryDirectory() as folder:

        def tmux(*arguments):
            call = ["tmux", "-S", f"{folder}/socket", "-f", os.devnull, *arguments]
            return subprocess.run(call, check=True, capture_output=True, encoding="utf-8").stdout

        shell = f"echo ready; read line; exec {shlex.join(map(str, command))}"
        process = int(tmux("new-session", "-dP", "-F#{pane_pid}", "-x140", "-y40", "-c", root, "sh", "-c", shell))
        try:
            while "ready" not in tmux("capture-pane", "-p"):
                time.sleep(0.01)
            began = time.perf_counter()
            tmux("send-keys", "Enter")
            while text not in tmux("capture-pane", "-p"):
                assert time.perf_counter() - began < 120, f"never drawn: {text}"
                time.sleep(0.01)
            return time.perf_counter() - began
        finally:
            os.kill(process, signal.SIGKILL)


def browser_start(bin, root, newest_title):
    return start_in_tmux([bin / "arx"], root, newest_title[:20])


def expected_on_screen(root, queries):
    """The bodies of the first entries, and each query's number of results before and after its last letter."""
    with Journal.open(root, auto_refresh=False) as journal:
        bodies = [journal.get(entry.id).body[:30] for entry in journal.search("", limit=31)]
        totals = {query: [journal.search(text, limit=1).total for text in (query[:-1], query)] for query in queries}
    return bodies, totals


def browser_in_use(bin, root, bodies, totals):
    """Medians for a cursor move (until the entry's body is drawn) and a keystroke (until its results are); memory."""
    with Terminal([bin / "arx"], root) as terminal:
        terminal.until(bodies[0])
        terminal.rest(2)
        moves, keystrokes = [], []
        for body in bodies[1:]:
            terminal.send("j")
            moves.append(terminal.until(body))
            terminal.rest(0.1)
        # The count in the list's title is drawn with its rows, and shows that they are new only if it changes.
        for query in [query for query, (before, after) in totals.items() if before != after][:15]:
            terminal.send(f"/{query[:-1]}")
            terminal.rest(0.5)
            terminal.send(query[-1])
            keystrokes.append(terminal.until(f"Entries · {totals[query][1]:,} "))
            terminal.send("\r")
            terminal.rest(0.2)
        return InUse(statistics.median(moves), statistics.median(keystrokes), terminal.peak_megabytes())
