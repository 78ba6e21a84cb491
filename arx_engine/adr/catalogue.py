"""Which record a reference means. Where that is not certain, the answer is the reason why."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from arx_engine.adr.claims import Claim
from arx_engine.adr.records import Adr, unnumbered
from arx_engine.text.sources import DAY, EXTENSION, bare_path, heading_number, leading_number, link_candidates

_ABSENT = "is not a record in this folder"


class Catalogue:
    def __init__(self, adrs: Sequence[Adr]) -> None:
        self._by_key: defaultdict[object, dict[Adr, None]] = defaultdict(dict)
        for adr in adrs:
            keys: list[object] = [_slug(adr.title), _slug(adr.title.partition(" (")[0])]
            keys.append(adr.number and adr.number[1:])
            for source in (adr.source, *adr.translations):
                keys += [source.name.casefold(), _slug(source.page), _slug(unnumbered(source.page))]
            # "ADR-2024-007" is more than a number, and a day may name a record too.
            keys += re.findall(r"^[a-z]*-?\d{4,}(?:-\d+)+", _slug(adr.source.page))
            keys += [re.sub(r"\D", "", day) for day in re.findall(DAY, adr.source.page)]
            for key in filter(None, keys):
                self._by_key[key][adr] = None
        # Where each folder counts from 1, a number alone says nothing about another folder.
        numbered = (same for key, same in self._by_key.items() if isinstance(key, tuple))
        self._counted_by_folder = any(len({adr.folder for adr in same}) > 1 for same in numbered)

    def find(self, claim: Claim, speaker: Adr) -> Adr | str:
        """The record, or the end of a sentence that begins with the reference."""
        label, target = claim.other.text, claim.other.target
        address = re.split(r"[#?]", target.replace("\\", "/"))[0]
        name, remote = posixpath.basename(bare_path(address)), re.match(r"[a-z]+:|//", address)
        keys = [source.casefold() for source in link_candidates(target, speaker.source.name)]
        # ".../pull/12" is not the record 12.md, and ".../kitchen/logging.md" is not "0004-logging.md".
        keys += [_slug(name)] if re.search(r"\d\D|\D\d", name) or not remote else []
        found = next((one for key in keys if (one := self._one(key, speaker))), None)
        in_name, (in_label, rest) = leading_number(name)[0], leading_number(label)
        if found:
            other = self._labelled(label, "", speaker) if in_label and not _shares_words(rest, found) else found
            is_contradicted = isinstance(other, Adr) and other.number != found.number
            return f"links to {found.source.page}, but has the number of another record" if is_contradicted else found
        if claim.other.has("title"):
            return self._one(_slug(label), speaker) or _ABSENT
        if not address or address.endswith(speaker.source.path.name):
            return self._labelled(label, claim.hint, speaker)
        inner = posixpath.normpath(posixpath.join(posixpath.dirname(speaker.source.inner), address))
        if not remote and not inner.startswith("../"):
            # The file may have had another name or number.
            is_torn = in_name and in_label and in_name[1:] != in_label[1:]
            by_number = self._labelled(name if in_name else label, unnumbered(name), speaker)
            by_words = self._one(_slug(unnumbered(name)), speaker)
            return by_words or ("is a broken link with two different numbers" if is_torn else by_number)
        if in_name and _slug(unnumbered(name)):
            # Another project's record, unless its number and its words are those of one here.
            other = self._labelled(name, "", speaker)
            return other if isinstance(other, Adr) and _shares_words(unnumbered(name), other) else _ABSENT
        # A pull request or a wiki page: only a label that says "ADR 12" names a record.
        is_named = re.search(r"(?i)\badr", label) and not re.search(EXTENSION, address)
        return self._labelled(label, claim.hint, speaker) if is_named else _ABSENT

    def _one(self, key: str, speaker: Adr) -> Adr | None:
        others = [adr for adr in self._by_key.get(key, ()) if adr is not speaker]
        return others[0] if len(others) == 1 else None

    def _labelled(self, label: str, hint: str, speaker: Adr) -> Adr | str:
        day = re.match(rf"(?i)\W*(?:adr\W?)?({DAY})", label)
        number, rest = leading_number(label)
        # Outside a log, "#12" is an issue or a pull request.
        number = (number or heading_number(label)) if speaker.source.in_log else None if label[:1] == "#" else number
        named = None if label.isdigit() else self._one(_slug(label), speaker)
        if named or not (day or number):
            return named or _ABSENT
        series = number.series if number and not day else frozenset()
        same = self._by_key.get(re.sub(r"\D", "", day[1]) if day else number and number[1:], ())
        in_series = (adr for adr in same if not series or (adr.number and series <= adr.number.series))
        found = [adr for adr in in_series if adr is not speaker]
        found = [adr for adr in found if series and adr.number and adr.number.series == series] or found
        titled = [adr for adr in found if _shares_words(rest if _slug(rest) and not day else hint, adr)]
        near = [adr for adr in found if adr.folder == speaker.folder]
        if found and not (near or titled or series) and self._counted_by_folder:
            return "is a number from another folder, and numbers repeat between folders"
        found = titled or near or found
        if len(found) > 1:
            return f"could be {' or '.join(adr.source.inner for adr in found[:5])}"
        return found[0] if found else _ABSENT


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", text.casefold()))


def _shares_words(text: str, adr: Adr) -> bool:
    own = set(_slug(f"{adr.title} {unnumbered(adr.source.page)}").split("-"))
    words = set(_slug(text).split("-")) - {"", *"a adr an and as for in of on the to use using with".split()}
    return bool(words) and len(words & own) * 2 >= len(words)
