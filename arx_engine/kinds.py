"""The kinds of rule. Each says what breaks it, in a change to a file or in a shell command.

Where a rule applies is a matter for `rules.py`. A kind imports its reader only when it has something to read,
since every hook loads this file.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from posixpath import basename
from typing import TYPE_CHECKING, NamedTuple

from arx_engine.code.literals import lines_holding, offsets
from arx_engine.code.source import Source
from arx_engine.record import lazy
from arx_engine.text.clean import clip, folded

if TYPE_CHECKING:
    from arx_engine.code.shell import Command

# The well-known packages that are not named after their module.
_DISTRIBUTIONS = {
    "bs4": "beautifulsoup4",
    "com.google.common": "guava",
    "crypto": "pycryptodome",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "git": "gitpython",
    "jwt": "pyjwt",
    "pil": "pillow",
    "psycopg2": "psycopg2-binary",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
_SCRIPT_EXTENSIONS = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")
_ABSENT, _IN_COMMENTS, _IN_CODE = range(3)

Places = dict[int, int]
"""Each line that breaks a rule, with the first line of its statement. Line 0 stands for the whole file."""
Search = Callable[[str], Iterable[Source]]
"""Gives those of some files that hold a folded text."""


def module_of(package: str) -> str:
    """Return the name for a rule that covers both a package and its imports."""
    return next((module for module, known in _DISTRIBUTIONS.items() if known == package.lower()), package)


class Edit(NamedTuple):
    """A change to one file. A side on which there is no file is None."""

    old: Source | None
    new: Source | None
    others: Search = lambda text: ()
    """Searches the other files that a rule governs, as they are after the change."""
    is_new: bool = False
    """Whether no commit has the file, though it has an old text."""

    @property
    def file(self) -> Source:
        file = self.new or self.old
        assert file
        return file

    def seen_from(self, folder: str) -> "Edit":
        """A rule may name a module by its path from the folder of the rule's journal."""
        old, new = (side and side.seen_from(folder) for side in (self.old, self.new))
        return self._replace(old=old, new=new)

    def added(self, numbers: Iterable[int]) -> set[int]:
        """Return those of these lines of `new` that `old` does not account for. Moving a line adds none."""
        if not (self.old and self.new):
            return set(numbers)
        old, new = self.old.lines, self.new.lines
        equal: defaultdict[str, list[int]] = defaultdict(list)
        for number in sorted(set(numbers)):
            equal[new[number - 1]].append(number)
        old_numbers = [number for number, line in enumerate(old, 1) if line in equal]
        had = Counter(old[number - 1] for number in old_numbers)
        old_neighbours = {pair for number in old_numbers for pair in _neighbours(old, number)}
        found = set()
        for line, same in equal.items():
            # Of equal lines, the new ones are those whose neighbours changed.
            same.sort(key=lambda number: -len(old_neighbours.intersection(_neighbours(new, number))))
            found.update(same[had[line] :])
        return found


def _neighbours(lines: Sequence[str], number: int) -> list[tuple[str, ...]]:
    return list(pairwise(lines[max(0, number - 2) : number + 1]))


class Kind:
    """One rule of a kind, made from the value that follows the kind's name."""

    name: str
    example: str
    meaning: str
    """What its value is, for someone who is about to type one."""
    deed: str
    """What it forbids, as the subject of a sentence. `{}` is its value."""
    remedy = "Do without it"
    reads_only_code = False
    """Whether it leaves out prose, lock files and generated files."""
    guards = False
    """Whether it keeps what is there, and so looks at every change to a file that exists."""
    can_be_waived = True
    is_seen_in_files = True
    """Whether files can break it as they stand, with no change to look at."""

    def __init__(self, value: str) -> None:
        self.value = value

    def __str__(self) -> str:
        return f"{self.name} {self.value}".strip()

    @property
    def key(self) -> str:
        """What is equal for two rules that forbid the same."""
        return str(self)

    def validate(self) -> None:
        """Raise a ValueError that says what is wrong with the value."""
        if not self.value:
            raise ValueError(f"{self.name} needs a value, as in `{self.example}`")

    def words(self) -> Iterable[str]:
        """Return texts of whole words, folded, one of which is in each file that breaks it, or in its path."""
        return ()

    def fragments(self) -> Iterable[str]:
        """Return the same for texts that may be part of a word, which take longer to search for."""
        return ()

    def places(self, file: Source) -> Places:
        """Find where a file breaks it, whatever the file was before."""
        return {}

    def may_be_broken_in(self, file: Source) -> bool:
        """Tell whether it is worth fetching the file's old text."""
        return bool(file.remembered(self.places))

    def broken_by(self, edit: Edit) -> Places:
        places = edit.new.remembered(self.places) if edit.new else {}
        return {line: places[line] for line in edit.added(places)}

    def is_missing_from(self, files: Search) -> bool:
        """Tell whether the governed files, taken together, break it by what they lack."""
        return False

    def may_refuse(self, line: str) -> bool:
        """Tell whether it is worth splitting a shell's line into commands."""
        return False

    def refusal_of(self, command: "Command") -> str | None:
        """If a shell command breaks it, return the file that the command would change, or "." for its folder."""
        return None


class _Literal(Kind):
    """A kind whose value is a text to find in code, in any case."""

    reads_only_code = True

    @lazy
    def _text(self) -> str:
        return folded(self.value)

    @property
    def key(self) -> str:
        return folded(str(self))


class Forbids(_Literal):
    name = "forbids"
    example = "forbids moment"
    meaning = "Text that must not be added to the code"
    deed = "{}"

    def words(self) -> Iterable[str]:
        return [self._text]

    def places(self, file: Source) -> Places:
        found = (at for at in offsets(file.folded, self._text) if not file.folded_code.is_remark(at))
        return {line: line for line in (file.folded_line_at(at) for at in found)}


class NoImport(Kind):
    name = "no-import"
    example = "no-import requests"
    meaning = "A package or module that must not be imported or depended on"
    deed = "depending on {}"
    reads_only_code = True

    def __init__(self, value: str) -> None:
        super().__init__(value.strip("'\"`"))
        self._packages = [self.value, *filter(None, [_DISTRIBUTIONS.get(self.value.lower())])]

    def validate(self) -> None:
        super().validate()
        if not re.fullmatch(r"[\w@#$~.:/-]*\w(?:/|\.\*)?", self.value):
            raise ValueError("no-import takes the name of one package or module; give a rule for each")

    def words(self) -> Iterable[str]:
        return self._words

    @lazy
    def _words(self) -> set[str]:
        names = (re.findall(r"[\w-]+", folded(name)) for name in self._packages)
        # A file may be imported without its extension.
        ends = [words[-2] if words[1:] and words[-1] in _SCRIPT_EXTENSIONS else words[-1] for words in names if words]
        return {spelled for end in ends for spelled in (end, end.replace("-", "_"), end.replace("_", "-"))}

    def places(self, file: Source) -> Places:
        from arx_engine.code.imports import imports_of

        # One statement may name several modules below it, and is one place.
        statements = {one.start: one.offset for one in reversed(imports_of(file, self.value, self._words))}
        imported = {file.line_at(at): file.line_at(start) for start, at in sorted(statements.items())}
        return imported | self._in_manifest(file)

    def _in_manifest(self, file: Source) -> Places:
        from arx_engine.code.packages import dependencies

        listed = (at for package, at in file.remembered(dependencies) if any(map(package.provides, self._packages)))
        return {line: line for line in (file.line_at(at) for at in listed)}

    def broken_by(self, edit: Edit) -> Places:
        """To reword an import, or to change a version, adds no dependency."""
        found = super().broken_by(edit)
        if not (found and edit.old and edit.new):
            return found
        has_more = len(edit.new.remembered(self.places)) > len(self.places(edit.old))
        return found if has_more and not self._in_manifest(edit.old) else {}

    def may_refuse(self, line: str) -> bool:
        return any(word in line.lower() for word in self.words())

    def refusal_of(self, command: "Command") -> str | None:
        from arx_engine.code.packages import installed

        return next((one.manifest for one in installed(command) if any(map(one.provides, self._packages))), None)


class NoCommand(Kind):
    name = "no-command"
    example = "no-command git push --force"
    meaning = "A shell command that an assistant must not run"
    deed = "the command {}"
    can_be_waived = False
    is_seen_in_files = False

    def validate(self) -> None:
        super().validate()
        if re.search(r"[;&|]|\$\(", self.value) or not self._command:
            raise ValueError("no-command takes the words of one command, without `|`, `&&` or `;`")

    @lazy
    def _command(self) -> "Command | None":
        from arx_engine.code.shell import commands

        return next(iter(commands(self.value)), None)

    def may_refuse(self, line: str) -> bool:
        # The program may be spelt otherwise, as `pip3` and `./gradlew` are.
        program, *words = self.value.split() or [""]
        return all(word.strip("'\"") in line for word in (basename(program).rstrip("0123456789."), *words))

    def refusal_of(self, command: "Command") -> str | None:
        return "." if self._command and command.holds(self._command) else None


class NoPattern(Kind):
    name = "no-pattern"
    example = "no-pattern sk-[A-Za-z0-9]{20}"
    meaning = "A regular expression that new lines must not match"
    deed = "the pattern {}"

    def __init__(self, value: str) -> None:
        from arx_engine.code.patterns import LinePattern

        super().__init__(value)
        self._pattern = LinePattern(value)

    def validate(self) -> None:
        super().validate()
        self._pattern.validate()

    def fragments(self) -> Iterable[str]:
        return self._pattern.clues

    def may_be_broken_in(self, file: Source) -> bool:
        # Only added lines are searched, so that an old one cannot use up the pattern's time.
        return True

    def broken_by(self, edit: Edit) -> Places:
        if not edit.new:
            return {}
        likely = {line for clue in self._pattern.clues for line in lines_holding(edit.new.folded, clue)}
        added = [(line, edit.new.lines[line - 1]) for line in sorted(edit.added(likely))]
        return {line: line for line in self._pattern.matching(added)}


class MustHave(_Literal):
    name = "must-have"
    example = "must-have openai<3"
    meaning = "Text that must stay in the files"
    deed = "leaving out {}"
    remedy = "Put it back"
    guards = True

    def _presence(self, file: Source | None) -> int:
        found = _ABSENT
        for at in offsets(file.folded, self._text) if file else ():
            if not (file and file.folded_code.comment_at(at)):
                return _IN_CODE
            found = _IN_COMMENTS
        return found

    def may_be_broken_in(self, file: Source) -> bool:
        return self._presence(file) < _IN_CODE

    def broken_by(self, edit: Edit) -> Places:
        """To turn it into a comment takes it out too. To move it to another governed file does not."""
        had = self._presence(edit.old)
        if self._presence(edit.new) >= had or any(self._presence(one) >= had for one in edit.others(self._text)):
            return {}
        return {0: 0}

    def is_missing_from(self, files: Search) -> bool:
        return not any(map(self._presence, files(self._text)))


class NoEdit(Kind):
    name = "no-edit"
    example = "no-edit"
    meaning = "The files must not be changed or deleted"
    deed = "changing or deleting this file"
    remedy = "Leave it as it was, and add a new file"
    guards = True
    is_seen_in_files = False

    def validate(self) -> None:
        if self.value:
            raise ValueError("no-edit takes no value; it guards the entry's paths")

    def may_be_broken_in(self, file: Source) -> bool:
        return True

    def broken_by(self, edit: Edit) -> Places:
        old, new = edit.old, edit.new
        if not (old and new):
            return {0: 0} if old else {}
        # Its folder may move. A binary file has no text to compare, and is here because git found it changed.
        is_intact = old.text == new.text and basename(old.path) == basename(new.path)
        return {} if is_intact and (old.text or old.path != new.path) else {0: 0}


KINDS: dict[str, type[Kind]] = {kind.name: kind for kind in (NoImport, NoCommand, NoPattern, MustHave, NoEdit, Forbids)}


class Unknown(Kind):
    """What was typed with no kind that arx knows. It forbids nothing."""

    name = ""

    def validate(self) -> None:
        raise ValueError(f"unknown kind '{clip(self.value.partition(' ')[0], 40)}'; use one of: {', '.join(KINDS)}")


def parse_rule(text: str) -> Kind:
    """Read "KIND VALUE". This never fails: `validate` tells whether the rule is sound."""
    name, *value = text.split(maxsplit=1) or [""]
    kind = KINDS.get(name.lower().rstrip(":").replace("_", "-"))
    return kind("".join(value).strip()) if kind else Unknown(text.strip())
