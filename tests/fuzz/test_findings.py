"""Each input that fuzzing found, and the inputs that it starts from."""

import pytest

from tests.fuzz.seeds import SEEDS
from tests.fuzz.targets import TARGETS

FINDINGS = [
    ("query", b'"open'),
    ("query", b'path:"x'),
    ("jsonc", b'{"servers":""}'),
    ("jsonc", b'{"servers":"-"}'),
    ("pattern", b"ab{|c}\nc}"),
    ("pattern", b"abc{e}\nx"),
    ("jsonc", b"\x1c//"),
    ("jsonc", b"\xc2\xa0//"),
]


@pytest.mark.parametrize(("target", "data"), FINDINGS)
def test_a_finding_stays_mended(target, data):
    TARGETS[target](data)


@pytest.mark.parametrize("target", TARGETS)
def test_a_target_holds_for_its_seeds(target):
    for data in SEEDS[target][-8:]:
        TARGETS[target](data)
