"""A gist says what was decided, and marks whatever it cuts."""

import pytest

from arx_engine.text.gist import gist

HEADER = "# 7. Queue\n\n* Status: accepted\n* Deciders: Ada, Grace\n* Date: 2024-03-11\n\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            'Any smaller amount returns:\n\n```json\n{"error": "off"}\n```\n\nAsk.',
            'Any smaller amount returns: {"error": "off"} Ask.',
        ),
        (f"Never run:\n\n```\n{'rm x; ' * 30}\n```\n\nUse the script.", "Never run: […] Use the script."),
        (
            "The limits are:\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\nThey are final.",
            "The limits are: […] They are final.",
        ),
        (
            "Use ~~Redis~~ [Valkey](https://example.com).\n\n### Rejected\n\n- Memcached",
            "Use […] Valkey. Rejected: Memcached.",
        ),
        (
            "We keep the queue in the database for now, since it is simple. " * 2,
            "We keep the queue in the database for now, since it is simple. …",
        ),
        (HEADER + "Jobs wait too long.", "Jobs wait too long."),
        (HEADER + "## Context\n\nSlow.\n\n## 3. Decision outcome\n\nA queue.\n\n## Consequences\n\nMore.", "A queue."),
        ("# T\n\n## Changelog\n\n- 2020-01-01: Draft (@ada)\n\n## Status\n\nDone\n\n## Context\n\nSlow.", "Slow."),
        ("# T\n\n| Date | 2024 |\n|---|---|\n| Authors | Ada |\n\n**Owner**: Grace\n\nUse it.", "Use it."),
        ("Queue\n=====\n\nKontext\n-------\n\nLangsam.\n\nEntscheidung\n------------\n\nEine Queue.", "Eine Queue."),
        ("Never: delete a row\n\nMark it instead.", "Never: delete a row. Mark it instead."),
        ("Lint `src/**/*.py` and `a[i](x)`; **wait** 2**n s.", "Lint `src/**/*.py` and `a[i](x)`; wait 2**n s."),
        ("Never deploy on Fridays.\n\n## Why\n\nNobody is in.", "Never deploy on Fridays. Why: Nobody is in."),
        ("Keep `<!--` out.\n\nNever strip it.<!-- hidden -->", "Keep `<!--` out. Never strip it."),
        ("Owner: payments only\n\n- no joins\n\nReads are fine.", "Owner: payments only no joins. Reads are fine."),
        ("See ![a graph](a.png) for why.\n\n## Never use MySQL", "See […] for why. Never use MySQL"),
        ("Note: keep it short", "Note: keep it short"),
    ],
)
def test_gists(body, expected):
    assert gist(body, 90) == expected
