"""After a deliberate change, renew these with `pytest tests/browser/test_snapshots.py --snapshot-update`."""

import pytest

from tests.browser.scenes import SCENES, SMALL_SCENES

ALL = SCENES | SMALL_SCENES


@pytest.mark.parametrize("name", ALL)
def test_screen(snap_compare, tmp_path, name):
    scene = ALL[name]
    assert snap_compare(scene.app(tmp_path), terminal_size=scene.size, run_before=scene.play)
