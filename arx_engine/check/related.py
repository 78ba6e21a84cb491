"""The entries in force that may bear on a file, though their `paths` do not say so."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest

from arx_engine import limits
from arx_engine.cache.postings import Counts, Postings
from arx_engine.check.texts import written_ids
from arx_engine.entry import Entry, newest_first
from arx_engine.git.contents import text_bytes
from arx_engine.snapshot import Snapshot
from arx_engine.text import words
from arx_engine.text.clean import folded
from arx_engine.text.encoding import skimmed
from arx_engine.text.globs import comparable
from arx_engine.text.sources import CITATION, source_file

MOST_RELATED = 5

_MOST_FILES = 50
_MOST_STEPS = 12
# Nearly any repository has these in its paths, so they say nothing of a file's subject.
_EVERYWHERE = words.STOP_WORDS | set(
    """adr app apps base bin cmd com common core default doc docs file files helper helpers impl index init internal
    java js lib libs main misc mod module modules new org package packages pkg py python readme record records
    shared source spec specs src test tests ts type types util utils""".split()
)


def related(snapshot: Snapshot, postings: Postings, paths: Sequence[str], known: Collection[Entry]) -> list[Entry]:
    """Find a few that are not `known`, the surest first."""
    found: dict[Entry, None] = {}
    for entry in _candidates(snapshot, postings, [comparable(path) for path in paths]):
        if entry not in known and not entry.repeats and any(_is_above(snapshot, entry, path) for path in paths):
            found[entry] = None
        if len(found) == MOST_RELATED:
            break
    return list(found)


def strong_guesses(snapshot: Snapshot, postings: Postings, paths: Sequence[str]) -> dict[Entry, list[str]]:
    """Find a few entries without paths that these files cite or that name them, each with its files."""
    found: defaultdict[Entry, list[str]] = defaultdict(list)
    for path in paths[:_MOST_FILES]:
        for entry in dict.fromkeys(
            [*cited(snapshot, comparable(path)), *_naming(snapshot, postings, comparable(path))]
        ):
            is_its_source = comparable(source_file(entry.source_here or "")) == comparable(path)
            if not (entry.paths or is_its_source) and _is_above(snapshot, entry, path):
                found[entry].append(path)
    return dict(islice(found.items(), MOST_RELATED))


def _is_above(snapshot: Snapshot, entry: Entry, path: str) -> bool:
    return entry.home.holds(snapshot.homes.from_top(path))


def names_whole(text: str, path: str) -> bool:
    """Tell whether a text names a file or a folder itself, and not only what is around it."""
    last_step = path.rpartition("/")[2]
    own_names = (name for name in _names(path) if name.rstrip("/").endswith(last_step))
    return any(name in text and _holds_name(text, name, is_whole_path=name == path) for name in own_names)


def _candidates(snapshot: Snapshot, postings: Postings, paths: Sequence[str]) -> Iterator[Entry]:
    yield from _in_turn(cited(snapshot, path) for path in paths)
    yield from _in_turn(_naming(snapshot, postings, path) for path in paths)
    yield from _in_turn(_sharing_words(snapshot, postings, path) for path in paths)


def _in_turn(by_file: Iterable[Iterable[Entry]]) -> Iterator[Entry]:
    """Yield each file's best before any file's second."""
    return filter(None, chain.from_iterable(zip_longest(*by_file)))


def cited(snapshot: Snapshot, path: str) -> list[Entry]:
    """Return what now holds for each entry that the file cites, or that was imported from it."""
    text = ""
    with suppress(OSError):
        text = skimmed(text_bytes(str(snapshot.root / path), limits.ENTRY_BYTES))
    content = folded(text)
    named = snapshot.present(id for _, id in written_ids(content))
    from_top = snapshot.homes.from_top(path)
    for home in (home for home in snapshot.records if home.holds(from_top) and not home.is_included):
        for entry in snapshot.records[home]:
            file = comparable(source_file(entry.source or ""))
            if home.prefix + file == from_top or ("/" in file and file in text):
                named.append(entry)
    citations = dict.fromkeys(re.findall(CITATION, text)) if snapshot.records and "adr" in content else {}
    nearest = snapshot.home_around(from_top)
    named += (entry for citation in islice(citations, 50) for entry in snapshot.cited(citation, nearest))
    return newest_first({now for entry in named for now in entry.current if now.in_force})


def _in_force(snapshot: Snapshot, numbers: Iterable[int]) -> list[Entry]:
    return [entry for entry in map(snapshot.by_number.get, numbers) if entry and entry.in_force]


def _naming(snapshot: Snapshot, postings: Postings, path: str) -> Iterator[Entry]:
    """Yield the entries that name the file or its folder."""
    names = _names(path)
    last_steps = {name.rstrip("/").rpartition("/")[2] for name in names}
    numbers = {number for step in last_steps for number in postings.holding_terms(words.sequence(step))}
    texts = {entry: comparable(f"{entry.title}\n{entry.body}") for entry in newest_first(_in_force(snapshot, numbers))}
    for name in names:
        for entry, text in texts.items():
            if name in text and _holds_name(text, name, is_whole_path=name == path):
                yield entry


def _names(path: str) -> list[str]:
    """List the ways in which a text may name the file, and then its folder; the longest first."""
    steps = path.rstrip("/").split("/")[-_MOST_STEPS:]
    name, stem = steps[-1], posixpath.splitext(steps[-1])[0]
    names = _endings(steps)
    if name == stem and not name.istitle():
        names += [f"{name}/"] if _subject_words(name) else []  # A folder, and perhaps a plain word too.
    elif _subject_words(stem) or (len(steps) == 1 and name != stem):
        is_compound = len(words.humps(stem)) > 1 or "_" in stem.strip("_")
        names += [name, stem] if is_compound else [name]  # A class or a module of the same name.
    # A folder such as `src` stands for the one that it is in.
    folder = steps[:-1]
    while folder and not _subject_words(folder[-1]):
        names += _endings(folder) if any(map(_subject_words, folder)) else []
        folder = folder[:-1]
    return [*names, *_endings(folder), *(f"{step}/" for step in folder[-1:])]


def _endings(steps: Sequence[str]) -> list[str]:
    """Return the path, and each ending of it that has two steps or more."""
    return ["/".join(steps[start:]) for start in range(len(steps) - 1)]


def _holds_name(text: str, name: str, *, is_whole_path: bool) -> bool:
    """Tell whether a text holds a name, but not as part of another path. A URL may end in a whole path."""
    before = r"[\w-]" if is_whole_path and "/" in name else r"[\w/-]"
    pattern = rf"(?:(?<!{before})|(?<=\./)|(?<=[\s`]/)){re.escape(name)}(?![\w-]|[./]\w)"
    return re.search(pattern, text) is not None


def _subject_words(step: str) -> list[str]:
    """Return the words in a step of a path that may say what it is about."""
    pieces = (piece for token in words.tokens(step) for piece in words.pieces(token))
    found = (words.fold(hump) for piece in pieces for hump in words.humps(piece))
    return [word for word in found if len(word) > 1 and not word.isdigit() and word not in _EVERYWHERE]


def _sharing_words(snapshot: Snapshot, postings: Postings, path: str) -> list[Entry]:
    """Find the entries whose title or scope has a word of the file's name, or a rare word or two of its folders."""
    steps = posixpath.splitext(path.rstrip("/"))[0].split("/")[-_MOST_STEPS:]
    own = set(map(words.stem, _subject_words(steps[-1])))
    entries = postings.totals.entries
    scores: defaultdict[Entry, float] = defaultdict(float)
    likely: set[Entry] = set()
    for term in {words.stem(word) for step in steps for word in _subject_words(step)}:
        codes = dict(zip(*postings.of(term), strict=True))
        # Skip a word that nearly every entry has, such as the project's own name.
        if len(codes) > max(MOST_RELATED, entries * 3 // 4):
            continue
        counts = {entry: Counts.of(codes[entry.copy.number]) for entry in _in_force(snapshot, codes)}
        titled = [entry for entry, one in counts.items() if one.in_title or one.in_scope]
        is_rare = len(titled) <= MOST_RELATED and len(codes) <= max(MOST_RELATED, entries // 4)
        likely.update(titled if is_rare or term in own else scores.keys() & titled)
        for entry in titled:
            scores[entry] += math.log(1 + entries / len(titled)) * (2 if term in own else 1)
    return sorted(newest_first(likely), key=lambda entry: -round(scores[entry], 6))
