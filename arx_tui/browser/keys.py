"""The table of keys. The bindings, the key bar, the help, the messages and the manual's test all read this."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from textual.binding import Binding, BindingsMap
from textual.keys import Keys

_SIGNS = {"escape": "esc", "up": "↑", "down": "↓", "left": "←", "right": "→", "pageup": "pgup", "pagedown": "pgdn"}
_NAMED = {key.value for key in Keys} | {"space"}
_MODIFIERS = {"ctrl", "alt", "shift", "super"}

_remapped: dict[str, list[str]] = {}


class Key(NamedTuple):
    name: str
    """What the user's configuration calls it. It is also the action, unless `runs` names another."""
    default: str
    label: str
    """What the key bar calls it."""
    meaning: str
    runs: str = ""

    @property
    def action(self) -> str:
        return self.runs or self.name

    @property
    def keys(self) -> list[str]:
        return _remapped.get(self.name, self.default.split())

    @property
    def shown(self) -> list[str]:
        return [_SIGNS.get(key, key) for key in self.keys]


def _write(name: str, default: str, label: str, meaning: str) -> Key:
    """Declare a key that runs the method of `Flows` with the same name."""
    return Key(name, default, label, meaning, f"write('{name}')")


ANSWERS = (
    Key("accept", "A", "accept", "Accept what waits, or say that it still holds", "answer(True)"),
    Key("dismiss", "D", "dismiss", "Dismiss what waits, or end it", "answer(False)"),
    Key("undo", "U", "undo", "Undo the last answer or write, while it is uncommitted"),
    Key("mark", "space m", "mark", "Mark it, to act on several at once"),
)
VIEWS = (
    Key("review", "v", "inbox", "The inbox: suggestions, and all that needs a person"),
    Key("code", "c", "code", "The code: files, what governs them, and findings"),
)
JOURNAL = (
    Key("add", "a", "add", "Add an entry; in the code, attach the path to one"),
    _write("propose", "P", "propose", "Propose something in place of the entry"),
    Key("checkpoint", "p", "checkpoint", "Show and edit the checkpoint", "on_journal('checkpoint')"),
    Key("resume", "R", "resume", "Preview and copy the resume text", "on_journal('resume')"),
)
ON_AN_ENTRY = (
    _write("revise", "e", "revise", "Revise the entry; edit a suggestion, or a file"),
    _write("supersede", "s", "supersede", "Supersede it with a new decision"),
    _write("reverse", "r", "reverse", "Reverse it, or reject a proposal"),
    _write("resolve", "x", "resolve", "Resolve a blocker, risk or deferral"),
    _write("reinstate", "i", "reinstate", "Reinstate what was reversed"),
    _write("edit_source", "E", "source", "Edit an imported record's source, and import it again"),
    Key("files", "F", "its files", "Show its files, what breaks its rules, and its waivers"),
    Key("difference", "d", "diff", "Show what changed from the version before"),
    Key("as_typed", "w", "raw", "Show bodies as typed, or rendered again"),
    Key("copy_id", "y", "copy id", "Copy the id"),
    Key("copy", "Y", "copy", "Copy the entry as markdown"),
)
FINDING = (
    Key("search", "/", "search", "Search as you type"),
    Key("filter", "f", "filter", "Pick a state, type, scope, journal or order", "filter('')"),
    Key("next_match", "n", "next match", "Scroll to the next match in the entry", "match(1)"),
    Key("previous_match", "N", "previous match", "Scroll to the previous match", "match(-1)"),
    Key("next_unseen", "u", "new", "Go to the next entry marked new"),
)
HISTORY = (
    Key("predecessor", "[", "before", "Go to the predecessor", "step('predecessors')"),
    Key("successor", "]", "after", "Go to the successor", "step('successors')"),
    Key("current", ".", "current", "Go to the current entry"),
    Key("follow_link", "o", "links", "Follow a link: to a ground, or from the body"),
    Key("go_back", "b backspace", "back", "Go back to where you jumped from"),
    Key("time_travel", "t", "as of", "Time travel: the journal as of a date"),
    Key(
        "earlier_day",
        "left h",
        "earlier",
        "Time travel: the previous day with a change; in the code, close a folder",
        "step_day(-1)",
    ),
    Key(
        "later_day",
        "right l",
        "later",
        "Time travel: the next day with a change; in the code, open a folder",
        "step_day(1)",
    ),
)
SCROLLING = (
    Key("down", "j down", "down", "Move down", "move(1)"),
    Key("up", "k up", "up", "Move up", "move(-1)"),
    Key("half_page_down", "ctrl+d", "half down", "Move down half a page", "half_page(1)"),
    Key("half_page_up", "ctrl+u", "half up", "Move up half a page", "half_page(-1)"),
    Key("page_down", "pagedown", "page down", "Move down a page", "page(1)"),
    Key("page_up", "pageup", "page up", "Move up a page", "page(-1)"),
    Key("top", "g home", "top", "Go to the top", "edge(-1)"),
    Key("end", "G end", "end", "Go to the end", "edge(1)"),
)
PANES = (
    Key("open", "enter", "read", "Read the entry; in the lineage or the grounds, go to it"),
    Key("next_pane", "tab", "pane", "Next pane; in the search box, complete", "change_pane(1)"),
    Key("previous_pane", "shift+tab", "pane", "Previous pane", "change_pane(-1)"),
    Key("scroll_down", "J", "scroll", "Scroll the entry down from any pane", "scroll_entry(1)"),
    Key("scroll_up", "K", "scroll", "Scroll the entry up from any pane", "scroll_entry(-1)"),
    Key("zoom", "z", "zoom", "Maximise the pane, or restore it"),
    Key("back_out", "escape", "back", "Back out one level"),
)
GENERAL = (
    Key("help", "?", "help", "Help"),
    Key("commands", ": ctrl+p", "commands", "Find a command by name"),
    Key("switch_theme", "ctrl+t", "theme", "Switch between the dark and light themes"),
    Key("pick_theme", "C", "themes", "Pick a theme"),
    Key("suspend", "ctrl+z", "suspend", "Suspend to the shell", "app.suspend_process"),
    Key("quit", "q ctrl+c", "quit", "Quit, or close this view", "leave"),
)
ANYWHERE = (Key("quit_anywhere", "ctrl+q", "quit", "Quit from anywhere, after asking if you have typed", "app.quit"),)
TYPING = (
    Key("next_result", "ctrl+n ctrl+j", "down", "Next result", "result(1)"),
    Key("previous_result", "ctrl+p ctrl+k", "up", "Previous result", "result(-1)"),
)
# These have no key until the user gives them one, and the list of commands finds them.
SPARE_ANYWHERE = (
    Key("still_holds", "", "still holds", "Confirm that the entry still holds"),
    _write("close_fork", "", "close fork", "Close a fork: choose, merge or split"),
    Key("fix", "", "fix", "Apply the safe fixes, as arx doctor --fix", "on_journal('fix')"),
    Key("compact", "", "compact", "Compact: move old inactive entries to the archive", "on_journal('compact')"),
)
SPARE_IN_THE_LIST = (
    Key("only_holding", "", "in force", "Show only what holds, or everything again"),
    Key("next_state", "", "state", "Pick a state", "filter('state:')"),
    Key("next_type", "", "type", "Pick a type", "filter('type:')"),
    Key("pick_scope", "", "scope", "Pick a scope", "filter('scope:')"),
    Key("pick_order", "", "order", "Pick the order of the list", "filter('order:')"),
    Key("forget_unseen", "", "seen", "Clear all the marks of new"),
)
SPARE = SPARE_ANYWHERE + SPARE_IN_THE_LIST
DIALOG = (
    Key("choose", "enter", "choose", "Choose, or go on to the next field"),
    Key("next_field", "tab", "next field", "Complete; else the next field, or the next page", "next_field(1)"),
    Key("previous_field", "shift+tab", "previous field", "Previous field or page", "next_field(-1)"),
    Key("cancel", "escape", "cancel", "Cancel, after asking if you have typed"),
)
FORM = (
    Key("save", "ctrl+s", "save", "Save"),
    Key("editor", "ctrl+e", "editor", "Write the body in $VISUAL or $EDITOR"),
    Key("link", "ctrl+l", "link", "Search for a ground, or another entry to link to"),
    Key("clear", "ctrl+r", "clear it", "Clear the checkpoint"),
)
RESUME = (Key("write_resume", "w", "write resume-prompt.md", "Write it to .arx/resume-prompt.md"),)

GROUPS = {
    "Views": VIEWS,
    "Answer": ANSWERS,
    "The entry": ON_AN_ENTRY,
    "The journal": JOURNAL,
    "Find": FINDING,
    "History": HISTORY,
    "Move": SCROLLING + PANES,
    "General": GENERAL + ANYWHERE,
    "While searching": TYPING,
    "In a form": FORM + DIALOG,
    "In the resume text": RESUME,
    "Without a key": SPARE,
}
BY_NAME = {key.name: key for group in GROUPS.values() for key in group}
FIRST_TO_LEARN = "search add revise supersede reverse review accept dismiss undo code back_out quit".split()

_WRITING = ON_AN_ENTRY + ANSWERS + JOURNAL
# The keys of one screen must differ from each other.
_SCREENS = (
    _WRITING + VIEWS + FINDING + HISTORY + SCROLLING + PANES + GENERAL + TYPING + SPARE + ANYWHERE,
    DIALOG + FORM + TYPING + ANYWHERE,
    DIALOG + SCROLLING + RESUME + (BY_NAME["quit"], BY_NAME["copy_id"]),
)
_USED_WHILE_TYPING = DIALOG + FORM + TYPING + ANYWHERE


def key(name: str, label: str = "", *, runs: str = "") -> Key:
    """Return a key by name, with another label or action if a screen gives it one."""
    found = BY_NAME[name]
    return found._replace(label=label or found.label, runs=runs or found.runs)


def shown(name: str) -> str:
    """Return the name of a key for use in a message."""
    return next(iter(BY_NAME[name].shown), f"the command “{BY_NAME[name].label}”")


def bindings(keys: Iterable[Key]) -> BindingsMap:
    """Make a screen's `_bindings`. Textual's own keymap would take a remapped letter away from the search box.

    All have priority, which makes Textual finish each one's action before it hands out the next key.
    """
    return BindingsMap(
        Binding("comma" if one == "," else one, key.action, show=False, priority=True)
        for key in keys
        for one in key.keys
    )


def remap(wanted: dict[str, object]) -> dict[str, str]:
    """Apply the user's `[keys]`, taking each key from any action that had it. Return the problems, by action."""
    _remapped.clear()
    problems = {}
    for name, value in wanted.items():
        try:
            _remapped[name] = _checked(name, value)
        except ValueError as error:
            problems[name] = str(error)
    for name, taken in list(_remapped.items()):
        for other in _on_the_same_screen(name):
            left = [one for one in other.keys if one not in taken]
            if other.keys and not left:
                problems[name] = f"{other.name} has no key now; give it another"
            _remapped[other.name] = left
    return problems


def _on_the_same_screen(name: str) -> list[Key]:
    return [other for screen in _SCREENS if BY_NAME[name] in screen for other in screen if other.name != name]


def _checked(name: str, value: object) -> list[str]:
    if name not in BY_NAME:
        nearest = get_close_matches(name, BY_NAME, 1)
        raise ValueError(f"no action is called {name}" + (f"; did you mean {nearest[0]}?" if nearest else ""))
    chosen = [_key_name(one) for one in (value if isinstance(value, list) else [value])]
    for one in chosen:
        if BY_NAME[name] in _USED_WHILE_TYPING and (len(one) == 1 or one == "space"):
            raise ValueError(f'{name} is used while typing, so it needs a key such as "ctrl+o" or "f2"')
        for other in _on_the_same_screen(name):
            if one in _remapped.get(other.name, ()):
                raise ValueError(f"{one} is already given to {other.name}")
    return chosen


def _key_name(written: object) -> str:
    """Return Textual's name for a key that is written as people do: `Z`, `Ctrl+O`, `ctrl-o`, `shift+z`, `esc`."""
    if not isinstance(written, str):
        raise ValueError('a key is written in quotes, as in "Z" or ["Z", "ctrl+c"]')
    if len(written) == 1 and written.isprintable():
        return "space" if written == " " else written
    *modifiers, last = written.lower().replace("-", "+").split("+")
    last = {sign: name for name, sign in _SIGNS.items()}.get(last, last)
    if not (set(modifiers) <= _MODIFIERS and (last in _NAMED or (len(last) == 1 and last.isalnum()))):
        raise ValueError(f'"{written}" is not a key; write it as in "Z", "ctrl+o", "f2" or "space"')
    if modifiers == ["shift"] and len(last) == 1:
        return last.upper()
    return "+".join([*sorted(modifiers), last])
