"""The user's `arx/config.toml`: a theme and keys. A bad line is named, and the rest applies."""

from __future__ import annotations

import os
import re
from collections.abc import Container
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_config_path

from arx_engine import StorageError, decode, write_file
from arx_tui.browser import keys

# The most lines that one setting is taken to span, in a file that does not parse.
_MAX_SETTING_LINES = 12


class Settings(NamedTuple):
    theme: str
    problems: list[str]


def config_file() -> Path:
    chosen = os.environ.get("XDG_CONFIG_HOME")
    return (Path(chosen) / "arx" if chosen else user_config_path("arx", appauthor=False)) / "config.toml"


def apply_settings(themes: Container[str]) -> Settings:
    """Remap the keys, and return the theme to use and any problems."""
    try:
        lines = _read_lines()
    except OSError as error:
        keys.remap({})
        return Settings("dark", [f"cannot be read: {error.strerror}"])
    table, problems = _parsed(lines) if lines else ({}, [])
    wanted = table.pop("keys") if isinstance(table.get("keys"), dict) else {}
    theme = str(table.pop("theme", None) or "dark")
    wrong = keys.remap(wanted)
    wrong |= {name: f"{name} is not a setting; there are theme, and a table [keys]" for name in table}
    if theme not in themes:
        wrong["theme"] = f"no theme is called {theme}; {keys.shown('pick_theme')} lists them"
        theme = "dark"
    problems += [(_line_of(name, lines), message) for name, message in wrong.items()]
    return Settings(theme, [f"line {line}: {message}" if line else message for line, message in sorted(problems)])


def save_theme(name: str) -> None:
    """Write the theme's line and no other, so that comments and even bad lines stay."""
    file = config_file()
    try:
        lines = _read_lines()
        at = _line_of("theme", lines)
        if at and not any(line.lstrip().startswith("[") for line in lines[:at]):
            comment = re.search(r"\s+#.*", lines[at - 1])
            lines[at - 1] = f'theme = "{name}"' + (comment[0] if comment else "")
        else:
            lines.insert(0, f'theme = "{name}"')
        file.parent.mkdir(parents=True, exist_ok=True)
        write_file(file.resolve(), "".join(f"{line}\n" for line in lines).encode())
    except OSError as error:
        raise StorageError(f"The theme lasts until you quit: cannot write {file}: {error.strerror}") from error


def _read_lines() -> list[str]:
    try:
        return decode(config_file().read_bytes()).splitlines()
    except FileNotFoundError:
        return []


def _line_of(name: str, lines: list[str]) -> int:
    setting = re.compile(rf"""\s*(\[|keys\.)?["']?{re.escape(name)}["']?\s*[=\].]""")
    return next((number for number, line in enumerate(lines, 1) if setting.match(line)), 0)


def _parsed(lines: list[str]) -> tuple[dict[str, Any], list[tuple[int, str]]]:
    """Parse the lines that are valid TOML. Return their table, and the number of each other line with a message."""
    import tomllib  # Only users who have a configuration pay for loading it.

    def table(lines: list[str]) -> dict[str, Any] | None:
        try:
            return tomllib.loads("\n".join(lines))
        except tomllib.TOMLDecodeError:
            return None

    whole = table(lines)
    if whole is not None:
        return whole, []
    good: list[str] = []
    problems = []
    while len(good) < len(lines):
        start = len(good)
        settings = (lines[start : start + length] for length in range(1, _MAX_SETTING_LINES))
        setting = next((one for one in settings if table(good + one) is not None), None)
        if setting is None:
            line = lines[start].strip()[:60]
            problems.append((start + 1, f'{line} is repeated, or is not written as name = "value"'))
        good += setting or [""]
    return table(good) or {}, problems
