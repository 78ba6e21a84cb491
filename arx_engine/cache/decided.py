"""The order in which entries were decided, which a revision does not change."""

from collections.abc import Sequence

from arx_engine.cache.view import View


def by_decided(view: View) -> list[int]:
    """Every entry, the last decided first. The versions of one entry stand together, the latest first."""
    return view.remembered("by decided", lambda: with_versions(view, view.order))


def with_versions(view: View, newest: list[int]) -> list[int]:
    """The journal's `newest` entries, with all versions of each in the place of the one that decided it."""
    versions, proposals = view.versions, view.links.proposals
    firsts = {versions.all_of(number)[0] for number in versions.involved.intersection(newest)}
    if not firsts:
        return newest
    families: dict[int, list[int]] = {}
    moved: dict[int, Sequence[int]] = {}
    for number in view.newest_first([version for first in firsts for version in versions.all_of(first)]):
        families.setdefault(versions.all_of(number)[0], []).append(number)
        moved[number] = ()
    for family in families.values():
        decided = [number for number in family if number not in proposals] or family
        moved[decided[-1]] = family
    return [one for number in newest for one in moved.get(number, (number,))]
