"""Dependencies that a change swaps, or removes for a stated reason.

Packages come and go together for no common cause all the time. So two make a swap only if the message says so, the
code uses one where it used the other, they are known to do one job, or their names show that one continues the other.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from arx_engine.code.packages import Package
from arx_engine.code.roles import is_manifest
from arx_engine.code.source import Source
from arx_engine.evidence.jobs import rivals_of, short_name
from arx_engine.evidence.manifests import Packages, ecosystem_of, folder_of, own_identity, packages_of, with_scopes
from arx_engine.evidence.mentions import COMMON_PARTS, COMPARES, REPLACES, SWAPS, Said, mention, stated_swaps
from arx_engine.evidence.messages import Message
from arx_engine.evidence.suggestion import Suggestion, make_key, quotation
from arx_engine.evidence.wording import any_of, has
from arx_engine.kinds import Edit, NoImport, module_of
from arx_engine.record import lazy

# Where tools are run, and so named without an import.
_RUNS_TOOLS = r"(?i)(?:\.(?:ya?ml|sh|toml|ini|cfg)|makefile|justfile)$"
_UPKEEP = any_of("updat*, upgrad*, bump*, renam*, typo, import paths?")
_MOST_NAMES = 60
_MOST_FOLDERS = 3
_REMOVAL_WEIGHT = 44
_STATED = 68

Pair = tuple[str, str]
"""The name of a package that went, and that of the one in its place."""


class _Folder(NamedTuple):
    """The changed manifests of one folder and one ecosystem, and what they depend on."""

    before: Packages
    after: Packages
    manifests: list[str]


def changed_dependencies(
    manifests: Sequence[Edit],
    message: Message,
    code: Callable[[], Sequence[Edit]],
    before_arrival: Callable[[str, str], Packages],
) -> Iterator[Suggestion]:
    """Yield the swaps and the reasoned removals of a change. `code` reads all its files, if they are needed.

    `before_arrival(manifest, name)` reads what a manifest held before a package came, if that was lately.
    """
    folders = _by_folder(manifests)
    lost = {id for one in folders for id in one.before.keys() - one.after.keys()}
    gained = {id: one.after[id] for one in folders for id in one.after.keys() - one.before.keys()}
    # What one manifest loses and another gains has only moved.
    moved = lost & gained.keys()
    said, code = Said(message), cache(code)
    found: defaultdict[tuple[str, ...], list[tuple[int, str]]] = defaultdict(list)
    for before, after, (manifest, *_) in folders:
        olds = [name for id, name in before.items() if id not in after and id not in moved]
        news = [name for id, name in after.items() if id not in before and id not in moved]
        if before and 0 < len(olds) + len(news) <= _MOST_NAMES:
            sides = [*olds, *_whole_scopes(olds, after)], [*news, *_whole_scopes(news, before)]
            matcher = _Matcher(*sides, said, partial(_within, folder_of(manifest), code))
            pairs = matcher.pairs(list(before.values()), sorted((after | gained).values()))
            pairs |= matcher.outlived(list(after.values()), partial(before_arrival, manifest))
            for pair, weight in pairs.items():
                found[pair].append((weight, manifest))
            for old in filter(said.gives_a_reason_to_remove, olds):
                found[old,].append((_REMOVAL_WEIGHT, manifest))
    swapped = {names[0] for names in found if names[1:]}
    stated = {name for names, places in found.items() if max(places)[0] >= _STATED for name in names}
    for names, places in sorted(found.items()):
        (old, *new), weight = names, max(places)[0]
        # What the message says of a package holds in every folder.
        if weight < _STATED and not stated.isdisjoint(names):
            continue
        if not (_is_renaming(old, new[0], said) if new else any(_belongs_to(old, head) for head in swapped)):
            yield _suggestion(names, weight, [manifest for _, manifest in places], said)


def _whole_scopes(names: Sequence[str], other_side: Packages) -> list[str]:
    """Return each npm scope, such as `@radix-ui`, of which several packages come or go together and none stays."""
    scopes = Counter(name.partition("/")[0] for name in _heads(names) if name.startswith("@"))
    return [scope for scope, count in scopes.items() if count > 1 and scope not in with_scopes(other_side)]


def _within(folder: str, code: Callable[[], Sequence[Edit]]) -> list[Edit]:
    return [edit for edit in code() if edit.file.path.startswith(folder)]


def _by_folder(manifests: Sequence[Edit]) -> list[_Folder]:
    """Gather what the manifests depend on, but for the workspace's own packages."""
    own = {own_identity(side) for edit in manifests for side in (edit.old, edit.new) if side}
    folders: defaultdict[tuple[str, str], _Folder] = defaultdict(lambda: _Folder({}, {}, []))
    for edit in manifests:
        before, after = (
            {id: name for id, name in packages_of(side).items() if id not in own} for side in (edit.old, edit.new)
        )
        folder = folders[folder_of(edit.file.path), ecosystem_of(edit.file.path)]
        folder.before.update(before)
        folder.after.update(after)
        folder.manifests.extend([edit.new.path] if edit.new else ())
    return [folder for folder in folders.values() if folder.manifests]


def _suggestion(names: Sequence[str], weight: int, manifests: Sequence[str], said: Said) -> Suggestion:
    old, *new = names
    ids = [Package(name, "").identity for name in names]
    folders = sorted(set(map(folder_of, manifests)))
    quoted = list(filter(None, [said.subject, *said.reasons(names)]))
    instead = new[0] if new else said.replacement_of(old)
    is_reasoned = any(mention(name).search(text) for name in names for text in quoted) and quoted[1:]
    return Suggestion(
        make_key("dependency", " to ".join(ids)),
        f"Use {instead} instead of {old}" if instead else f"Do without {old}",
        quotation(quoted),
        manifests[0],
        weight + 10 * bool(is_reasoned) + 10 * bool(instead and not new),
        paths=folders if all(folders) and len(folders) <= _MOST_FOLDERS else (),
        rules=[str(NoImport(module_of(old)))],
        packages=ids,
    )


class _Matcher:
    """Pairs the packages that one folder lost with those that it gained."""

    def __init__(self, olds: list[str], news: list[str], said: Said, code: Callable[[], Sequence[Edit]]) -> None:
        self._olds = olds
        self._news = news
        self._said = said
        self._code = code

    def pairs(self, before: Sequence[str], after: Sequence[str]) -> dict[Pair, int]:
        """Try each sign of a swap, the surest first, on the packages that are not paired yet. Weigh each pair."""
        said = self._said
        found = self._take(stated_swaps(said.shortest_first, self._olds, self._news), _STATED + 2)
        # A swap may take two commits, so one side of it need not change here.
        found |= self._take(stated_swaps([said.subject], self._olds, after), _STATED)
        fewest_files = 2 if self._olds[1:] or self._news[1:] else 1
        found |= self._take(self._by_job(self._news), 60)
        found |= self._take(self._by_subject(), 66)
        found |= self._take(self._by_name(), 40)
        # In one file, two packages may well come and go by chance: unless nothing else does, that is a weak sign.
        found |= self._take(self._by_use(fewest_files), 56)
        found = found or self._take(self._by_use(), 42)
        found |= self._take(self._alone(), 50)
        found |= self._take(stated_swaps(said.outright, self._olds, after), 56)
        kept = [name for name in before if name in after]
        found |= self._take(self._onto(kept), 56)
        found |= self._take(self._by_job([name for name in kept if said.headlines(name, SWAPS)]), 56)
        found |= self._take(stated_swaps([said.subject, *said.outright], kept, self._news), 56)
        if news := [name for name in self._news if said.headlines(name, REPLACES)]:
            found |= self._take(_Matcher(kept, news, said, self._code)._by_use(), 56)
        return found

    def outlived(self, after: Sequence[str], before_arrival: Callable[[str], Packages]) -> dict[Pair, int]:
        """Pair what is left with a rival that came in beside it, so that the swap was only finished here."""
        rivals = ((old, new) for old, new in self._by_job(after) if not self._said.replacement_of(old))
        return self._take((pair for pair in rivals if {*pair} & {*before_arrival(pair[1]).values()} == {pair[0]}), 48)

    def _take(self, candidates: Iterable[Pair], weight: int) -> dict[Pair, int]:
        taken = dict(reversed(list(candidates)))
        # What goes or comes with a paired package, as ts-jest does with jest, is part of the same swap.
        self._olds = [name for name in self._olds if not any(_belongs_to(name, old) for old in taken)]
        self._news = [name for name in self._news if not any(_belongs_to(name, new) for new in taken.values())]
        return dict.fromkeys(taken.items(), weight)

    def _only(self, names: Sequence[str], beside: str = "") -> str | None:
        """Return the one of these packages that the message can mean, perhaps by naming it `beside` another."""
        used = [name for name in names if not self._said.calls_unused(name)]
        heads = _heads([name for name in used if beside and self._said.names_together(name, beside)] or used)
        return heads[0] if len(heads) == 1 else None

    def _by_job(self, news: Sequence[str]) -> Iterator[Pair]:
        """Pair a well-known package with the only one of these that does its job."""
        for old in _heads(list(filter(rivals_of, self._olds))):
            rivals = _heads([new for new in news if short_name(new) in rivals_of(old)])
            if len(rivals) == 1:
                yield old, rivals[0]

    def _by_subject(self) -> Iterator[Pair]:
        """Pair by "Switch to X" or "Replace Y", if there is only one package that it can mean on the other side."""
        said = self._said
        new = self._only([name for name in self._news if said.headlines(name, SWAPS)])
        old = self._only([name for name in self._olds if said.headlines(name, REPLACES)])
        if new:
            old = self._only(self._olds, beside=new)
        elif old and not said.names_a_successor(old):
            new = self._only(self._news, beside=old)
        if old and new:
            yield old, new

    def _onto(self, kept: Sequence[str]) -> Iterator[Pair]:
        """Pair by "Migrate to X", where X may have been a dependency already."""
        if old := self._only(self._olds):
            yield from ((old, new) for new in (*self._news, *kept) if self._said.moves_to(new))

    def _by_name(self) -> Iterator[Pair]:
        """Pair a package with its fork, or with itself under a new name."""
        for old in _heads(self._olds):
            alike = [new for new in _heads(self._news) if _are_alike(old, new)]
            if len(alike) == 1:
                yield old, alike[0]

    def _by_use(self, fewest_files: int = 1) -> Iterator[Pair]:
        """Pair two packages if most files that stop using the one begin to use the other, and the other way round."""
        if not (self._olds and self._news):
            return
        files = Counter(name for dropped, taken_up in self._uses for name in (*dropped, *taken_up))
        uses = ((olds, self._said.first_headlined(news) or news) for olds, news in self._uses)
        together = Counter((olds[0], news[0]) for olds, news in uses if len(olds) == len(news) == 1)
        for (old, new), count in together.most_common():
            is_left = old in self._olds and new in self._news and not self._said.calls_unused(old)
            most = files[old] if self._said.headlines(new, SWAPS) else max(files[old], files[new])
            if is_left and count >= max(fewest_files, most / 2):
                yield old, new

    def _alone(self) -> Iterator[Pair]:
        """Pair one for one, if there is no message yet or it compares the two, unless they serve different files."""
        olds, news, said = _heads(self._olds), _heads(self._news), self._said
        if not len(olds) == len(news) == 1 or said.calls_unused(olds[0]):
            return
        are_compared = any(all(mention(name).search(text) for name in olds + news) for text in said.reasons(olds))
        if are_compared or not said.subject:
            dropping, taking_up = ({at for at, use in enumerate(self._uses) if use[side]} for side in (0, 1))
            if not (dropping and taking_up and dropping.isdisjoint(taking_up)):
                yield olds[0], news[0]

    @lazy
    def _uses(self) -> list[tuple[list[str], list[str]]]:
        """For each changed file, the lost packages that it no longer uses, and the gained ones that it now does."""

        def only_in(file: Source | None, other: Source | None, names: list[str]) -> list[str]:
            likely = (name for name in names if _word_count(name, file) > _word_count(name, other))
            return _heads([name for name in likely if _is_used(name, file) and not _is_used(name, other)])

        return [(only_in(old, new, self._olds), only_in(new, old, self._news)) for old, new, *_ in self._code()]


@cache
def _import_of(name: str) -> NoImport:
    return NoImport(module_of(name))


def _word_count(name: str, file: Source | None) -> int:
    return sum(map(file.folded.count, _import_of(name).words())) if file else 0


def _is_used(name: str, file: Source | None) -> bool:
    """Tell whether a file imports a package, or runs it."""
    if not (file and _word_count(name, file)):
        return False
    if is_manifest(file.path) or re.search(_RUNS_TOOLS, file.path):
        # A manifest names it once in any case.
        return len(re.findall(rf"(?<![\w/-]){re.escape(name)}(?![\w/-])", file.text)) > is_manifest(file.path)
    return bool(_import_of(name).places(file))


def _are_alike(old: str, new: str) -> bool:
    """Tell whether two names seem to be of one lineage."""
    ours, theirs = (posixpath.basename(name).lower() for name in (old, new))
    parts = [set(re.findall(r"[a-z]{2,}", name)) - COMMON_PARTS for name in (ours, theirs)]
    shared = parts[0] & parts[1]
    shorter, longer = sorted((ours, theirs), key=len)
    is_within = _belongs_to(shorter, longer) or (len(shorter) > 7 and shorter in longer) or parts[0] == parts[1]
    return all(parts) and (is_within or len(shared) > 1)


def _is_renaming(old: str, new: str, said: Said) -> bool:
    """Tell whether a package has only moved: within its owner's names, or in the course of an upgrade."""
    owners = [name.split("/")[-2:-1] for name in (old, new)]
    is_replaced = has(COMPARES, said.subject) or any(map(mention(old).search, said.outright))
    if re.sub(r"\d+", "0", old) == re.sub(r"\d+", "0", new) or (said.headlines(old, _UPKEEP) and not is_replaced):
        return True
    if is_replaced and owners[0] != owners[1]:
        return False
    is_same_name = posixpath.basename(old) == posixpath.basename(new)
    is_upkeep = has(_UPKEEP, said.subject)
    return (owners[0] == owners[1] != [] and (is_same_name or is_upkeep)) or (is_upkeep and _are_alike(old, new))


def _belongs_to(name: str, head: str) -> bool:
    return name == head or (head in name and re.search(rf"(?<![^\W_]){re.escape(head)}(?![^\W_])", name) is not None)


def _heads(names: Sequence[str]) -> list[str]:
    """Leave out the packages that only go with another of these."""
    return [name for name in names if not any(name != head and _belongs_to(name, head) for head in names)]
