"""The model that this user has switched on. It is kept outside every project, so that no clone can choose it."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import NamedTuple

from arx_engine.errors import ArxError
from arx_engine.storage import disk


class ModelError(ArxError):
    """The model cannot be had or used."""


class Choice(NamedTuple):
    name: str
    weights: str
    tokenizer: str
    checksum: str
    """Of those two files."""


def location() -> Path:
    # Every search looks here, and importing platformdirs would add a thirtieth to the command's time.
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return Path(os.environ.get("ARX_MEANING_FILE") or os.path.join(folder, "arx", "meaning.json"))


def read() -> Choice | None:
    path = location()
    try:
        stored = json.loads(path.read_bytes())
        return Choice(*(str(stored[key]) for key in Choice._fields))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ModelError(f"cannot read {path}: {disk.cause(error)}") from error
    except (ValueError, LookupError, TypeError) as error:
        raise ModelError(f"{path} is damaged; `arx meaning on` writes it again") from error


def write(choice: Choice) -> None:
    path = location()
    with disk.failing_as(f"write {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        disk.write_file(path, json.dumps(choice._asdict(), indent=2).encode())


def switch_off() -> None:
    with disk.failing_as(f"remove {location()}"):
        location().unlink(missing_ok=True)
