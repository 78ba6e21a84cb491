"""Our two themes, and the styles that drawn text takes from any theme."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.theme import BUILTIN_THEMES, Theme

from arx_engine import Entry, standing


class _Colours(NamedTuple):
    background: str
    raised: str
    cursor: str
    line: str
    muted: str
    text: str
    blue: str
    green: str
    amber: str
    red: str
    violet: str
    teal: str


_OWN_THEMES = {
    "dark": _Colours(
        *"#15171c #20242c #2c3a57 #3b414d #9199a6 #dcdfe5".split(),
        *"#82aaff #8fd17f #e5b567 #f7808e #c39cf7 #66cad6".split(),
    ),
    "light": _Colours(
        *"#fcfbf8 #efede7 #d5e1f7 #c4c2bb #62666e #22252b".split(),
        *"#2257c4 #23722c #8f5c00 #bb2a3c #7a3fc0 #0b6e7b".split(),
    ),
}
_ANSI_COLOURS = _Colours(
    *"default default default bright_black bright_black default".split(),
    *"blue green yellow red magenta cyan".split(),
)


def _theme(name: str, colours: _Colours) -> Theme:
    return Theme(
        name=name,
        dark=name == "dark",
        primary=colours.blue,
        secondary=colours.teal,
        accent=colours.violet,
        success=colours.green,
        warning=colours.amber,
        error=colours.red,
        foreground=colours.text,
        background=colours.background,
        surface=colours.raised,
        panel=colours.raised,
        variables={
            "text-muted": colours.muted,
            "text-primary": colours.blue,
            "scrollbar": colours.line,
            "scrollbar-background": colours.background,
            "input-selection-background": colours.cursor,
        },
    )


THEMES = {name: _theme(name, colours) for name, colours in _OWN_THEMES.items()} | BUILTIN_THEMES


def _colours_of(theme: Theme) -> _Colours:
    if theme.name in _OWN_THEMES:
        return _OWN_THEMES[theme.name]
    if theme.ansi:
        return _ANSI_COLOURS
    variables = theme.to_color_system().generate()
    background, text = Color.parse(variables["background"]), Color.parse(variables["foreground"])

    def towards(colour: Color, share: float) -> str:
        return background.blend(colour, share).hex6

    roles = ("primary", "success", "warning", "error", "accent", "secondary")
    return _Colours(
        background.hex6,
        towards(text, 0.07),
        towards(Color.parse(theme.primary), 0.25),
        towards(text, 0.25),
        towards(text, 0.7),
        text.hex6,
        *(Color.parse(variables[f"text-{role}"]).hex6 for role in roles),
    )


class Palette:
    """The styles for text in one theme."""

    def __init__(self, theme_name: str, no_colour: bool) -> None:
        theme = THEMES[theme_name]
        colours = _colours_of(theme)
        self.dark = theme.dark
        self.plain = no_colour
        """Whether there is no colour, so that weight and signs must say everything."""
        self.shades = not (no_colour or theme.ansi)
        """Whether a background can set a row apart."""
        self.muted = Style(color=colours.muted)
        self.line = Style(color=colours.muted if no_colour else colours.line)
        self.strong = Style(bold=True)
        self.key = Style(color=colours.blue, bold=True)
        self.link = Style(color=colours.blue, underline=True)
        self.proposal = Style(color=colours.blue)
        self.good = Style(color=colours.green)
        self.caution = Style(color=colours.amber)
        self.bad = Style(color=colours.red)
        self.fork = Style(color=colours.violet)
        self.code = Style(color=colours.teal)
        self.raised = Style(bgcolor=colours.raised)
        self.cursor = Style(bgcolor=colours.cursor) if self.shades else Style(reverse=True)
        self.match = Style(color=colours.amber, bold=True, underline=True)
        self._standings = {"holds": self.good, "proposed": self.proposal, "reversed": self.bad}
        self.of_severity = {"error": self.bad, "warning": self.caution, "note": self.muted}
        self._types = {
            "blocker": self.bad,
            "risk": self.caution,
            "override": self.fork,
            "assumption": self.code,
            "proposal": self.proposal,
        }

    def link_to(self, id: str) -> Style:
        """Return the style of a link, which leads to the entry when it is clicked."""
        return self.link + Style(meta={"entry": id})

    def of_state(self, entry: Entry) -> Style:
        return self._standings.get(standing(entry).group, self.muted)

    def of_type(self, entry: Entry) -> Style:
        return self._types.get(entry.type, self.muted) if entry.active else self.muted

    def of_title(self, entry: Entry) -> Style:
        return Style() if entry.active else self.muted


_palette = cache(Palette)


def palette_of(app: App[Any]) -> Palette:
    return _palette(app.theme, app.no_color)
