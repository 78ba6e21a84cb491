"""What a path says of a file: whether it is prose, a lock file, or a list of Python requirements."""

import posixpath
import re

_PROSE_EXTENSIONS = (
    "md markdown mdx mdc qmd rmd rst adoc asciidoc txt text org rdoc textile pod tex po pot svg 1 5 7 8".split()
)
_PROSE_NAMES = (
    r"(?i)(readme|change(log|s)|history|news|licen[cs]e|copying|notice|authors|contribut(ing|ors)|todo)(-\w+)?"
)
_LOCK_ENDINGS = (".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", "-lock.yml", ".lock.json", ".lock.hcl")
_LOCK_NAMES = ("go.sum", "go.work.sum", "npm-shrinkwrap.json", "Package.resolved", "pylock.toml")


def is_requirements_file(path: str) -> bool:
    return re.search(r"(?i)(requirements|constraints)[^/]{0,80}(/[^/]{1,80})?\.(txt|in)$", path) is not None


def is_prose(path: str) -> bool:
    name = posixpath.basename(path).removesuffix(".in")
    if name in ("CMakeLists.txt", "robots.txt") or is_requirements_file(path):
        return False
    return posixpath.splitext(name)[1][1:].lower() in _PROSE_EXTENSIONS or re.fullmatch(_PROSE_NAMES, name) is not None


def is_docs_folder(path: str) -> bool:
    return posixpath.basename(path.removesuffix("**").rstrip("/")).lower() in ("doc", "docs", "documentation")


def is_lock_file(path: str) -> bool:
    return path.endswith(_LOCK_ENDINGS) or posixpath.basename(path) in _LOCK_NAMES
