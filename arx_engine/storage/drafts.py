"""Where a front end keeps text that has been typed but not recorded."""

import os
from pathlib import Path


def drafts_folder() -> Path:
    """Return a folder of the user's own, so that a draft is never committed."""
    from platformdirs import user_state_path

    chosen = os.environ.get("XDG_STATE_HOME")
    return (Path(chosen) / "arx" if chosen else user_state_path("arx", appauthor=False)) / "drafts"
