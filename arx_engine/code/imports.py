"""The modules that a file imports, in Python, JavaScript and TypeScript, Go, Rust, Java and Kotlin.

Each reader searches the code without its comments and strings, and takes a string's text from the same offsets.
"""

import os
import posixpath
import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from arx_engine.code.literals import offsets
from arx_engine.code.source import Source

# A line that may import the word before which a NUL was put: it has the keyword, or goes on with a list of names.
_IMPORTING_LINES = {
    "python": r"[^#]*?(?:import.*\0|from\b.*\0)|[\w\s,.\0'\"]*+\)?,?\s*+(?:$|[#\\;])",
    "javascript": r"(?:.*(?:from|import|require)\b.*|\s*+(?:/\*.*\*/\s*+)?)['\"`][^'\"`]*\0",
    "go": r"(?:.*import.*|\s*+[\w.]*+\s*+)[\"`][^\"`]*\0",
    "rust": r".*(?:(?:use|crate)\b.*\0|::\0|\0\w++::)|[\w\s,:{}*\0]*+(?:$|;|//)",
    "java": r".*import.*\0|[\w\s.*\0]*+(?:$|;)",
}


class Import(NamedTuple):
    name: str
    """With `/` between its parts in JavaScript and Go, and `.` in the others. A project's file begins with `./`."""
    offset: int
    start: int
    """Where its statement begins."""
    known: str = ""
    """A start of its name that says nothing by itself: it is a guess, or another import has given it already."""


def imports_of(source: Source, module: str, words: Collection[str]) -> list[Import]:
    """Find the imports of a module, or of one below it. Its name ends in one of these folded `words`."""
    language = source.syntax.language
    length = _length_to_read(source, language, words) if language else 0
    if not length:
        return []
    if language in ("javascript", "go"):
        names = [_without_scheme(module).rstrip("/")]
        if "/" in module:
            names.append(_local(module))
        below = [f"{name}/" for name in names]
        if language == "javascript":
            # One word is a package or a top folder, but never the file `./moment.js`.
            below.append(f"{_local(module)}/")
    else:
        names = [module.replace("::", ".").replace("-", "_").removesuffix(".*")]
        below = [f"{names[0]}."]

    def is_banned(name: str) -> bool:
        return name in names or name.startswith(tuple(below))

    return [found for found in _imports(source, length) if is_banned(found.name) and not is_banned(found.known)]


@lru_cache(maxsize=2)
def _imports(source: Source, length: int) -> list[Import]:
    return list(_READERS[source.syntax.language](source, source.code.bare(length)))


def _length_to_read(source: Source, language: str, words: Collection[str]) -> int:
    """Say how much of a file holds all the lines on which one of these words may be imported. Mostly it is none."""
    text = source.folded
    # Within a package, a relative import need not name it.
    if language not in ("java", "go") and any(
        next(offsets(source.path.lower(), word), None) is not None for word in words
    ):
        return len(source.text)
    last = -1
    for at in (at for word in words for at in offsets(text, word)):
        if at > last:
            before, after = text[max(0, at - 200) : at].rpartition("\n")[2], text[at : at + 200].partition("\n")[0]
            last = at if re.match(_IMPORTING_LINES[language], f"{before}\0{after}") else last
    if last < 0:
        return 0
    # In Rust a name that is defined further down may hide it. Other lengths are rounded up, for rules to share.
    return len(source.text) if language == "rust" else 1 << (last + 1000).bit_length()


def _string_at(source: Source, offset: int) -> str:
    """Return the text of the short string whose first quotation mark is at `offset`."""
    rest = source.text[offset + 1 : offset + 500]
    return rest.partition(source.text[offset])[0]


def _local(path: str) -> str:
    return "./" + re.sub(r"\.[cm]?[jt]sx?$", "", posixpath.normpath(path))


# Python

_PYTHON_IMPORT = r"import(?<!\wimport)\b((?:[ \t]|\\\n)*+\([^()]*+|(?:[^\n;\\]|\\\n)*+)"
_PYTHON_FROM = r"\bfrom\b((?:[\w. \t]|\\\n)++)\Z"
_PYTHON_NAME = r"(\w+(?:[ \t]*\.[ \t]*\w+)*+|\*)(?:[\s\\]+as[\s\\]+\w+)?"
_PYTHON_CALL = r"import(?:_module|__)\(\s*+(?:name=)?(?=['\"])"


def _python(source: Source, code: str) -> Iterator[Import]:
    for statement in re.finditer(_PYTHON_IMPORT, code):
        start = statement.start()
        origin = re.compile(_PYTHON_FROM).search(code, max(0, start - 300), start)
        packages = _python_modules(source, re.sub(r"[\s\\]", "", origin[1])) if origin else {"": ""}
        if origin:
            start = origin.start()
            yield from (Import(package, start, start, guess) for package, guess in packages.items())
        for found in re.compile(_PYTHON_NAME).finditer(code, *statement.span(1)):
            name = "".join(found[1].split())
            for package, guess in packages.items():
                yield Import(f"{package}.{name}".lstrip("."), found.start(), start, guess)
    for call in re.finditer(_PYTHON_CALL, code):
        yield Import(_string_at(source, call.end()), call.end(), call.start())


def _python_modules(source: Source, module: str) -> dict[str, str]:
    """Return each full name that a module may have, with its first part if that is only a guess.

    A relative one is named from the folder on `sys.path`, and `app/redis/` may be `redis` or `app.redis`.
    """
    name = module.lstrip(".")
    if name == module:
        return {module: ""}
    folders = source.path.split("/")[:-1]

    def holds(depth: int, *files: str) -> bool:
        return any(os.path.isfile(source.root.joinpath(*folders[:depth], file)) for file in files)

    top = next((depth for depth in range(len(folders)) if holds(depth + 1, "__init__.py")), len(folders) - 1)
    package = folders[: max(0, len(folders) + 1 - (len(module) - len(name)))]
    found = {}
    for depth in range(min(top + 1, len(package))):
        is_sure = not depth or folders[depth - 1] in ("src", "lib") or holds(depth, "pyproject.toml", "setup.py")
        found[".".join([*package[depth:], name]).rstrip(".")] = "" if is_sure else package[depth]
    return found


# JavaScript and TypeScript

_SCRIPT_IMPORT = r"(?:from\s*+|import\s*+(?:\(\s*+)?|require\s*+\(\s*+)(?=['\"`])"


def _javascript(source: Source, code: str) -> Iterator[Import]:
    for found in re.finditer(_SCRIPT_IMPORT, code):
        start = found.start()
        if re.search(r"(?:[\w$]|(?<!\.)\.)\Z", code[max(0, start - 2) : start]):
            continue
        if found[0].startswith("from"):
            # Text in JSX may read `from "here"`.
            start = max(code.rfind(word, max(0, start - 20_000), start) for word in ("import", "export"))
            if start < 0 or not re.compile(r"[\w\s{},*$'\"]*").fullmatch(code, start, found.start()):
                continue
        name = _string_at(source, found.end())
        yield Import(_without_scheme(name), found.end(), start)
        if name.split("/")[0] in (".", ".."):
            yield Import(_local(posixpath.join(posixpath.dirname(source.path), name)), found.end(), start)


def _without_scheme(name: str) -> str:
    """Give `node:fs` as "fs", and `npm:chalk@5` as "chalk"."""
    name = name.removeprefix("node:")
    return re.sub(r"(?<=\w)@[^/]*", "", name[4:]) if name.startswith(("npm:", "jsr:")) else name


# Go

_GO_IMPORT = r"import(?<!\wimport)\b\s*+(?:\([^()]*+|[\w.]*+\s*+[\"`] *+[\"`])"


def _go(source: Source, code: str) -> Iterator[Import]:
    module, folder = _go_module(source)
    for statement in re.finditer(_GO_IMPORT, code):
        for found in re.compile(r"[\"`] *+[\"`]").finditer(code, *statement.span()):
            name, at = _string_at(source, found.start()), found.start()
            yield Import(name, at, at)
            if module and name.startswith(f"{module}/"):
                yield Import(_local(f"{folder}/{name.removeprefix(module)}"), at, at)


def _go_module(source: Source) -> tuple[str, str]:
    """Return the name and the folder of the module that a file belongs to."""
    for folder in PurePosixPath(source.path).parents:
        file = source.root / folder / "go.mod"
        if os.path.isfile(file) and not os.path.islink(file) and os.access(file, os.R_OK):
            with file.open("rb") as opened:
                found = re.search(rb'(?m)^module\s+"?([!#-~]+)', opened.read(4096))
            return found[1].decode() if found else "", str(folder)
    return "", ""


# Rust

_RUST_USE = r"(?:use|extern\s++crate)\b(?<!\wuse)([\w\s:{},*#]*+)(;?)"
_RUST_USE_PART = r"\bas\s+(?:r#)?(\w+)|(?:r#)?(\w+|[{},*])"
_RUST_PATH = r"(?<!\w)(?<!::)(?:::)?(\w++(?:::\w++)++)"


def _rust(source: Source, code: str) -> Iterator[Import]:
    """A path in an expression counts too, since `chrono::Utc::now()` needs no `use`."""
    statements = [statement for statement in re.finditer(_RUST_USE, code) if statement[2]]
    leaves = [(statement.start(), *leaf) for statement in statements for leaf in _use_tree(statement)]
    modules = set(re.findall(r"mod\s++(\w+)", code))
    used = {alias: parts for _, parts, _, alias in leaves if alias != parts[0]}
    module_at = _rust_modules(source.path, code)

    def full_name(parts: list[str], at: int) -> str:
        if parts[0] in ("self", "super") or parts[0] in modules:
            here = module_at(at)
            below = [one for one in parts if one not in ("self", "super")]
            parts = here[: max(1, len(here) - parts.count("super"))] + below
        return ".".join(parts)

    yield from (Import(full_name(parts, at), at, start) for start, parts, at, _ in leaves)
    expressions = re.sub(_RUST_USE, lambda found: " " * len(found[0]) if found[2] else found[0], code)
    for found in re.finditer(_RUST_PATH, expressions):
        (first, *rest), at = found[1].split("::"), found.start()
        known = full_name(used[first], at) if first in used else ""
        yield Import(full_name([*used.get(first, [first]), *rest], at), at, at, known)


def _use_tree(statement: re.Match[str]) -> Iterator[tuple[list[str], int, str]]:
    """Yield each path of `use a::{b, c::d as e}`, with its offset and the name that it binds."""
    prefixes: list[list[str]] = [[]]
    parts: list[str] = []
    at, alias = 0, ""
    for found in re.finditer(_RUST_USE_PART, statement[1] + ","):
        if found[1]:
            alias = found[1]
        elif found[2] == "{":
            prefixes.append((prefixes[-1] + parts)[:50])
            parts = []
        elif found[2] in ",}":
            if parts:
                path = prefixes[-1] if parts == ["self"] and prefixes[-1] else prefixes[-1] + parts
                yield path, at, alias or path[-1]
            parts, alias = [], ""
            if found[2] == "}" and prefixes[1:]:
                prefixes.pop()
        else:
            at = at if parts else statement.start(1) + found.start()
            parts.append(found[2])


def _rust_modules(path: str, code: str) -> Callable[[int], list[str]]:
    """Return a function that gives the module at an offset: that of the file, or a `mod tests { ... }` in it."""
    steps = f"/{path}".rpartition("/src/")[2].removesuffix(".rs").strip("/").split("/")
    module = ["crate", *(steps[:-1] if steps[-1] in ("mod", "lib", "main") else steps)]
    starts, modules = [0], [module]
    outer: list[list[str]] = []
    for found in re.finditer(r"mod\s++(\w++)\s*+\{|[{}]", code):
        if found[0] != "}":
            outer.append(module)
            module = [*module[:50], found[1]] if found[1] else module
        elif outer:
            module = outer.pop()
        if module is not modules[-1]:
            starts.append(found.start())
            modules.append(module)
    return lambda offset: modules[bisect_right(starts, offset) - 1]


# Java and Kotlin

_JAVA_IMPORT = r"import(?<![\w.]import)\s++(?:static\s++)?((?:(?:\w++|` *+`)\s*+\.\s*+)*+(?:\w++|\*|` *+`))"


def _java(source: Source, code: str) -> Iterator[Import]:
    for found in re.finditer(_JAVA_IMPORT, code):
        name = source.text[found.start(1) : found.end(1)] if "`" in found[1] else found[1]
        yield Import(re.sub(r"[\s`]", "", name), found.start(1), found.start())


_READERS: dict[str, Callable[[Source, str], Iterator[Import]]] = {
    "python": _python,
    "javascript": _javascript,
    "go": _go,
    "rust": _rust,
    "java": _java,
}
