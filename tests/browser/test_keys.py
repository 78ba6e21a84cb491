"""The keys: their table in the manual, remapping them, themes, and the ones that vim and fzf have taught."""

import re

import pytest
from textual.widgets import Input

from arx_tui.browser import keys
from arx_tui.browser.forms.checkpoint import CheckpointForm, Resume
from arx_tui.browser.forms.compact import CompactForm
from arx_tui.browser.forms.entry import EntryForm, ReasonForm
from arx_tui.browser.forms.flows import Flows
from arx_tui.browser.forms.rules import RuleDialog
from arx_tui.browser.screens.code import CodeScreen
from arx_tui.browser.screens.difference import Difference
from arx_tui.browser.screens.help import Help
from arx_tui.browser.screens.inbox import InboxScreen
from arx_tui.browser.screens.main import MainScreen
from arx_tui.browser.settings import apply_settings, config_file
from arx_tui.browser.themes import THEMES
from arx_tui.browser.widgets.dialogs import Choice, Finder, Question
from tests.browser.driving import browsing, in_event_loop
from tests.browser.test_editor import script
from tests.support import REPOSITORY

SCREENS = (MainScreen, InboxScreen, CodeScreen, EntryForm, ReasonForm, CheckpointForm, CompactForm)
DIALOGS = (Choice, Question, Finder, Help, Difference, Resume, RuleDialog)


def configure(text, encoding="utf-8"):
    config_file().parent.mkdir(exist_ok=True)
    config_file().write_bytes(text.encode(encoding))


def test_the_manuals_table_is_the_keys():
    page = (REPOSITORY / "docs/browser.md").read_text(encoding="utf-8")
    table = re.findall(r"(?m)^\| (`.*`|) ?\| (.*) \| `(\w+)` \|$", page.partition("## Keys")[2])
    listed = keys.BY_NAME.values()
    assert table == [(" ".join(f"`{shown}`" for shown in key.shown), key.meaning, key.name) for key in listed]


def test_every_key_is_bound_to_an_action_that_exists():
    bound = [(screen, key) for screen in SCREENS + DIALOGS for key in screen.KEYS]
    assert {key.name for _, key in bound} - {""} == keys.BY_NAME.keys() - {"quit_anywhere"}
    actions = [(screen, key.action.partition("(")[0]) for screen, key in bound if not key.action.startswith("app.")]
    assert [(screen, action) for screen, action in actions if not hasattr(screen, f"action_{action}")] == []


def test_every_key_that_names_a_flow_has_one():
    names = [key.name for key in keys.BY_NAME.values() if key.action.startswith(("write(", "on_journal("))]
    assert names
    assert [name for name in names if not hasattr(Flows, name)] == []


@in_event_loop
async def test_remapped_keys_work_are_shown_and_can_still_be_typed(original, project):
    configure('[keys]\nquit = "Z"\nsupersede = "r"\nreverse = "s"\nsave = "Ctrl-O"\nback_out = ["f2", ","]\n')
    async with browsing(project) as user:
        assert re.search("r supersede .* Z quit", user.sees)
        await user.press("q", "/", "=Zq,zz")
        assert (user.query, "press f2 to clear" in user.sees) == ("Zq,zz", True)
        await user.press("enter", ",", "r", "=Zoned", "ctrl+s")
        assert "ctrl+o save" in user.sees
        await user.press("ctrl+o")
        assert user.at == "Zoned"
        await user.press("?", "/", "=quit")
        assert re.search(r"Z +Quit, or close", user.sees)
        assert "Add an entry" not in user.sees
        await user.press("enter", "Z")
        assert user.app.screen is user.main
        await user.press("Z")
        assert not user.app.is_running


@in_event_loop
async def test_every_name_of_the_last_release_can_still_be_given_a_key(journal, project):
    old = "next_state next_type pick_scope pick_order only_holding still_holds close_fork fix compact forget_unseen"
    configure("[keys]\n" + "".join(f'{name} = "{digit}"\n' for digit, name in enumerate(old.split())))
    assert apply_settings(THEMES).problems == []
    journal.add("risk", "Rain", scope="ops")
    async with browsing(project) as user:
        await user.press("0", "enter", "1", "enter", "2", "enter", "4")
        assert user.query == "state:active type:risk scope:ops is:holding"
        await user.press("3", "enter", "5", "7")
        assert "newest first" in user.sees and "Nothing here can be fixed" in user.sees
    assert journal.get(journal.list()[0].id).revises


@in_event_loop
async def test_a_configured_key_wins_over_one_that_is_new_since(journal, project):
    configure('[keys]\ncompact = "c"\nclose_fork = "f"\n')
    journal.add("risk", "Rain")
    async with browsing(project) as user:
        assert "code has no key now" in user.sees
        await user.press("c")
        assert "Move inactive entries" in user.sees


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("add = Z", "line 3: add = Z is repeated, or is not written"),
        ('add = "Z', "line 3: add"),
        ('add = ["Z",', "line 3: add"),
        ("add = “Z”", "line 3: add"),
        ('quit = "Y"', "line 3: quit"),
        ('ad = "X"', "line 3: no action is called ad; did you mean add?"),
        ('add = "hyperspace"', 'line 3: "hyperspace" is not a key'),
        ('add = ""', 'line 3: "" is not a key'),
        ("add = 3", "line 3: a key is written in quotes"),
        ('add = "Z"', "line 3: Z is already given to quit"),
        ('save = "x"', "line 3: save is used while typing"),
        ('mark = "e"', "line 3: revise has no key now"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_applies(line, said):
    configure(f'[keys]\nquit = "Z"\n{line}\nhelp = [\n  "f1",\n]\n')
    (problem,) = apply_settings(THEMES).problems
    assert problem.startswith(said)
    assert [keys.shown(name) for name in ("quit", "help", "add")] == ["Z", "f1", "a"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_configuration_as_windows_saves_it(encoding):
    configure('theme = "nord" # café\r\n[keys]\r\nquit = "shift+z"\r\n', encoding)
    assert (apply_settings(THEMES), keys.shown("quit")) == (("nord", []), "Z")


@in_event_loop
async def test_picking_a_theme_changes_only_its_line(original, project):
    rest = "[keys]\n# Mine\nquit = Z\n"
    configure(f'theme = "nrod"  # Calm\n{rest}')
    async with browsing(project) as user:
        assert ("line 1: no theme is called nrod" in user.sees, "line 4: quit" in user.sees) == (True, True)
        await user.press("C", "=gruv")
        assert user.app.theme == "gruvbox"
        await user.press("escape")
        assert user.app.theme == "dark"
        await user.press("C", "=nord", "enter")
    assert config_file().read_text(encoding="utf-8") == f'theme = "nord"  # Calm\n{rest}'


@in_event_loop
async def test_every_theme_draws(journal, project):
    journal.add("decision", "Coloured", body="```python\nx = 1\n```")
    async with browsing(project, (80, 24)) as user:
        for name in THEMES:
            user.app.theme = name
            await user.idle()
            assert "x = 1" in user.sees


@in_event_loop
async def test_the_keys_of_vim_and_fzf(journal, project):
    for number in range(30):
        journal.add(
            "decision", f"Step {number}", body="".join(f"needle{'!' * n}\n\n" + "Hay.\n\n" * 30 for n in (1, 2, 3))
        )
    async with browsing(project, (140, 24)) as user:
        rows = user.main.entries
        await user.press("ctrl+d", "ctrl+d", "ctrl+u")
        assert rows.cursor == rows.size.height // 2
        await user.press("/", "=needle", "ctrl+n", "ctrl+j", "ctrl+j", "ctrl+p")
        assert (rows.cursor, user.app.focused.id) == (2, "search")
        for key, seen in [("enter", 1), ("n", 1), ("n", 2), ("N", 1), ("N", 3)]:
            await user.press(key)
            assert f"needle{'!' * seen} " in user.sees


@pytest.mark.parametrize(("key", "row"), [("ctrl+n", 1), ("down", 1), ("pagedown", 4)])
@in_event_loop
async def test_a_move_right_after_typing_is_not_lost(journal, project, key, row):
    for number in range(5):
        journal.add("decision", f"Needle {number}")
    async with browsing(project) as user:
        await user.press("/", "=needle", key)
        assert user.main.entries.cursor == row
        # On a busy machine, Textual's news of the last letter comes only now.
        user.main.box.post_message(Input.Changed(user.main.box, user.query))
        await user.idle()
        assert user.main.entries.cursor == row


@in_event_loop
async def test_copying_says_whether_it_arrived(original, project, tmp_path, monkeypatch):
    import pyperclip

    async with browsing(project) as user:
        await user.press("y")
        await user.until(lambda: "Asked the terminal" in user.sees)
        script(tmp_path / "bin/xclip", f'if [ "$file" = -o ]; then cat {tmp_path}/held; else cat > {tmp_path}/held; fi')
        monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
        monkeypatch.delenv("SSH_CONNECTION")
        for name, function in zip(("copy", "paste"), pyperclip.init_xclip_clipboard(), strict=True):
            monkeypatch.setattr(pyperclip, name, function)
        await user.press("y")
        await user.until(lambda: "Copied the id of “" in user.sees)
    assert (tmp_path / "held").read_bytes() == b"assumption-2026-04-20-d79911"
