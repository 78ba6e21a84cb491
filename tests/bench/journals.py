"""Seeded synthetic journals: 60-word bodies from a Zipf vocabulary, a quarter of the entries superseding.

One in five of those is a revision, and one in eight of the others rests on an earlier one. One entry in ten
governs one of 50 folders.
"""

import itertools
import json
import random
from datetime import UTC, datetime, timedelta

_chance = random.Random(1)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = list(dict.fromkeys("".join(_chance.choices(_SYLLABLES, k=_chance.randint(3, 4))) for _ in range(32_000)))[
    :30_000
]
"""In order of frequency: the first is in nearly every entry."""
_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
_TYPES = ["decision"] * 5 + ["assumption", "risk", "clarification", "defer", "blocker"]


def queries(count, seed):
    """Three words each, drawn as the entries' own words are, so that most hold a very common one."""
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS, cum_weights=_WEIGHTS, k=3)) for _ in range(count)]


def generate(root, size, *, mostly_archived=False):
    """In a mostly archived journal nine entries in ten are superseded, and those are in the archive."""
    chance, entries, active = random.Random(size), [], []
    for number in range(size):
        type, date = chance.choice(_TYPES), datetime(2023, 1, 1, tzinfo=UTC) + timedelta(days=1000 * number / size)
        words = chance.choices(WORDS, cum_weights=_WEIGHTS, k=66)
        entry = {
            "id": f"{type}-{date:%Y-%m-%d}-{number * 104_729 % (1 << 24):06x}",
            "type": type,
            "actor": "human",
            "date": f"{date:%Y-%m-%dT%H:%M:%S.%f}Z",
            "title": " ".join(words[:6]).capitalize(),
            "scope": WORDS[1000 + chance.randrange(20)],
            "content": " ".join(words[6:]) + ".",
        }
        if number % 10 == 3:
            entry["paths"] = f"lib/area{number // 10 % 50}/"
        if active and chance.random() < (0.9 if mostly_archived else 0.25):
            at = chance.randrange(len(active))
            entry["supersedes"], active[at] = active[at], entry["id"]
            if number % 5 == 0:
                entry["revises"] = entry["supersedes"]
        else:
            if active and number % 8 == 0:
                entry["rests_on"] = active[number * 7919 % len(active)]
            active.append(entry["id"])
        entries.append(entry)
    folder, in_force = root / ".arx/journal", set(active)
    folder.mkdir(parents=True)
    lines = []
    for entry in entries:
        if mostly_archived and entry["id"] not in in_force:
            lines.append(json.dumps(entry) + "\n")
        else:
            keys = "".join(f"{key}: {value}\n" for key, value in entry.items() if key != "content")
            (folder / f"{entry['id']}.md").write_bytes(f"---\n{keys}---\n\n{entry['content']}\n".encode())
    if lines:
        (root / ".arx/archive.jsonl").write_bytes("".join(lines).encode())
