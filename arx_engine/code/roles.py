"""What a path says of a file: whether it is prose, a lock file, a manifest, or instructions for an assistant."""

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
_MANIFEST_NAMES = frozenset(
    """pyproject.toml Pipfile setup.py package.json Cargo.toml go.mod pom.xml build.gradle build.gradle.kts
    libs.versions.toml""".split()
)
_INSTRUCTION_FILES = r"""(?x) (?:^|/) (?:
    (?:AGENTS?|CLAUDE|GEMINI)\.md | \.(?:cursor|windsurf|cline)rules | \.claude/rules/.+\.md | rules/.+\.mdc
  | \.github/(?:copilot-instructions|instructions/.+\.instructions)\.md
)$"""
_NOT_THE_PROJECTS_OWN = r"""(?ix) (?:^|/) (?:
    node_modules | vendor(?:ed)? | third.?party | _*(?:fixtures?|testdata|snapshots)_* | templates?(?:-[^/]*)?
  | examples? | playgrounds? | samples? | evals? | \.\w+/skills | demos? | _static
  | tests?/(?:[^/]+/)*(?:packages|workspaces|data|projects)
)/ | (?:^|/) tests?/.+/[^/]+\.(?:json|toml|mod)$"""


def is_manifest(path: str) -> bool:
    return path.rpartition("/")[2] in _MANIFEST_NAMES or (path.endswith((".txt", ".in")) and is_requirements_file(path))


def is_instruction_file(path: str) -> bool:
    return path.endswith((".md", ".mdc", "rules")) and re.search(_INSTRUCTION_FILES, path) is not None


def is_foreign(path: str) -> bool:
    """Tell whether a file is a copy, a template, an example or test data, and so tells of no decision here."""
    return re.search(_NOT_THE_PROJECTS_OWN, path) is not None


def is_in_a_test_folder(path: str) -> bool:
    return re.search(r"(?i)(?:^|/)_*(?:tests?|e2e)(?:[-_]\w*)?/", path) is not None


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
