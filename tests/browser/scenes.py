"""Each screen of the browser on the sample, with a fixed clock: for the snapshots and for `make screenshots`."""

from typing import NamedTuple

from textual.widgets import Input, TextArea

from arx_tui.browser.app import Browser
from arx_tui.browser.loader import Loader
from arx_tui.demo import make_project
from tests.browser.driving import User
from tests.support import SAMPLE_NOW, git, write_entry


class Scene(NamedTuple):
    keys: tuple = ()
    size: tuple = (140, 36)
    theme: str = "dark"
    project: str = "demo"
    """Or "new", which is the demo without its journal, or "bare"."""
    path: str | None = None
    inside: bool = False
    """Whether to open a subproject of the sample, which has a journal of its own."""

    def app(self, folder, clock=lambda: SAMPLE_NOW):
        root = (
            folder / "new-project"
            if self.project == "bare"
            else make_project(folder, with_journal=self.project == "demo")
        )
        if self.project == "bare":
            git(folder, "init", "-q", root.name)
        root = subproject(root) if self.inside else root
        app = Browser(Loader(root, clock=clock), self.path)
        app.theme = self.theme
        return app

    async def play(self, pilot):
        user = User(pilot)
        await user.idle()
        for key in self.keys:
            await user.press(key)
        for field in (*pilot.app.screen.query(Input), *pilot.app.screen.query(TextArea)):
            field.cursor_blink = False
        await user.idle()


def subproject(top):
    write_entry(top / "kiosk", "decision-2026-06-10-a1b2c3", title="The kiosk prints tickets offline", scope="kiosk")
    write_entry(top / "kiosk", "risk-2026-06-11-d4e5f6", title="The printer jams in the rain", scope="kiosk")
    return top / "kiosk"


SCENES = {
    "browser": Scene(),
    "search": Scene(("/", "=sqlite", "enter", "j")),
    "light": Scene(("/", "=websockets", "enter", "j"), theme="light"),
    "narrow": Scene(("/", "=weather", "enter"), size=(80, 24)),
    "reading": Scene(("/", "=c81f5a", "enter", "enter"), size=(80, 24)),
    "grounds": Scene(("/", "=6a20d8", "enter", "escape")),
    "doubt": Scene(("/", "=9ee6ed", "enter", "escape"), theme="nord"),
    "revise": Scene(("/", "=6a20d8", "enter", "e"), size=(80, 24)),
    "link": Scene(("a", "=Sell gift vouchers", "ctrl+l", "=currency refunds"), size=(80, 24)),
    "accept": Scene(("/", "=f3a7b1", "enter", "A"), size=(80, 24)),
    "filter": Scene(("f",), size=(80, 24)),
    "add": Scene(("a", "=Refund half"), size=(80, 24)),
    "supersede": Scene(("/", "=4f77a9", "enter", "s", "=Add a PostgreSQL standby", "enter", "=The replica lags.")),
    "propose": Scene(("P", "=Hold seats for 20 minutes"), size=(80, 24)),
    "reverse": Scene(("/", "=4f77a9", "enter", "r"), size=(80, 24), theme="light"),
    "difference": Scene(("/", "=7bcd27", "enter", "d"), size=(110, 24)),
    "fork": Scene(("v", "A"), size=(110, 24)),
    "choose": Scene(("v", "A", "enter", "=Most passengers still have to get home."), size=(80, 24)),
    "date": Scene(("t",), size=(80, 24)),
    "time-travel": Scene(("t", "=2026-02-10", "enter", "left")),
    "compact": Scene((":", "=compact", "enter"), size=(80, 24)),
    "checkpoint": Scene(("p",), size=(80, 24)),
    "resume": Scene(("R",), size=(110, 34)),
    "all-keys": Scene(("?", "tab"), size=(140, 52)),
    "commands": Scene((":", "=fork"), size=(80, 24)),
    "inherited": Scene(("j", "j", "j", "j"), size=(120, 24), inside=True),
}
# These are snapshotted at both sizes, and pictured at the larger.
AT_TWO_SIZES = {
    "first-minute": Scene(project="new"),
    "answered": Scene(("A", "A", "space", "space"), project="new"),
    "edit-first": Scene(("j", "e"), project="new"),
    "welcome": Scene(project="bare"),
    "inbox": Scene(("v", *"jjjjjj")),
    "same-subject": Scene(("v", *"j" * 16)),
    "code": Scene(path="harbourline/payments/refunds.py"),
    "changed": Scene(("c", "f", "2")),
    "ungoverned": Scene(("c", "f", "3", "j", "right")),
    "attach": Scene(("c", "f", "3", "G", "a", "=freight")),
    "its-files": Scene(("/", "=6a20d8", "enter", "F")),
    "rule": Scene(("a", "=No floats", *["tab"] * 6, "=float(", "shift+tab")),
    "undone": Scene(("/", "=overbook", "enter")),
    "numbered": Scene(("A", "escape", "j"), project="new"),
    "help": Scene(("?",)),
}
SCENES |= {name: scene._replace(size=(120, 35)) for name, scene in AT_TWO_SIZES.items()}
SMALL_SCENES = {f"{name}-small": scene._replace(size=(80, 24)) for name, scene in AT_TWO_SIZES.items()}
