"""The entries of the fixtures, and ways to ask about them."""

import json

from tests.support import arx

MOMENT = "decision-2026-01-01-aaaaaa"
TOP = "assumption-2026-01-02-bbbbbb"
FETCH = "decision-2026-01-03-cccccc"
SHOP = "decision-2026-01-04-dddddd"


def as_json(where, *arguments, status=0):
    return json.loads(arx(where, *arguments, "--json", status=status).stdout)


def listed(where, *arguments):
    """Each entry's title, with its journal."""
    return {entry["title"]: entry.get("journal") for entry in as_json(where, *(arguments or ["list"]))["entries"]}


def findings(where, *arguments):
    """The kind, the id and the path of each."""
    done = arx(where, "check", "--json", *arguments, status=None)
    return sorted((one["kind"], one.get("id"), one["path"]) for one in json.loads(done.stdout)["findings"])
