"""Git repositories as people really have them."""

import os
import re
from contextlib import contextmanager
from pathlib import Path

from tests.support import git

UNUSUAL_SETTINGS = {
    "color.ui": "always",
    "color.diff": "always",
    "core.abbrev": "5",
    "core.quotePath": "true",
    "diff.context": "9",
    "diff.external": "false",
    "diff.interHunkContext": "9",
    "diff.mnemonicPrefix": "true",
    "diff.noprefix": "true",
    "diff.orderFile": "absent-file",
    "diff.relative": "true",
    "diff.renames": "false",
    "diff.submodule": "log",
    "format.pretty": "fuller",
    "i18n.logOutputEncoding": "UTF-16",
    "log.decorate": "full",
    "log.follow": "true",
    "log.mailmap": "false",
    "log.showRoot": "false",
    "log.showSignature": "true",
    "status.showUntrackedFiles": "no",
}


def write(project, files):
    for name, content in files.items():
        path = project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def commit_as(project, author, subject="change", day="2026-01-01"):
    git(project, "add", "-A")
    who = f"--author={author} <{author.lower()}@example.invalid>"
    git(project, "commit", "-q", "--allow-empty", who, f"--date={day}T12:00:00Z", "-m", subject)
    return git(project, "rev-parse", "HEAD").stdout.strip()


def use_unusual_settings(monkeypatch):
    """For arx alone: the tests' own git commands ignore the global settings."""
    file = Path(os.environ["XDG_CONFIG_HOME"]) / "gitconfig"
    for name, value in UNUSUAL_SETTINGS.items():
        git(file.parent, "config", "--file", file, name, value)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(file))


@contextmanager
def git_calls(monkeypatch):
    """Yields a function that gives the git commands run so far."""
    trace = Path(os.environ["XDG_STATE_HOME"]) / "trace"
    trace.write_bytes(b"")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_TRACE", str(trace))
        yield lambda: re.findall(r"built-in: git (\S+)", trace.read_text("utf-8"))


def clone(project, name, *options):
    git(project, "config", "uploadpack.allowFilter", "true")
    git(project.parent, "clone", "-q", *options, project.as_uri(), name, env={"GIT_NO_LAZY_FETCH": "0"})
    return project.parent / name


def packs(project):
    """Each fetch of a partial clone leaves one."""
    return len(list((project / ".git/objects/pack").glob("*.pack")))


def add_submodule(project, path, files):
    origin = project.parent / "submodule-origin"
    write(origin, files)
    git(origin, "init", "-q")
    commit_as(origin, "Upstream")
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", "-q", origin, path)


def sign_head(project):
    """Give the last commit a signature, which `log.showSignature` comments on whether or not it is good."""
    head, _, message = git(project, "cat-file", "commit", "HEAD").stdout.partition("\n\n")
    signature = "gpgsig -----BEGIN SSH SIGNATURE-----\n AAAA\n -----END SSH SIGNATURE-----"
    write(project, {".git/signed": f"{head}\n{signature}\n\n{message}"})
    signed = git(project, "hash-object", "-w", "-t", "commit", ".git/signed").stdout.strip()
    git(project, "update-ref", "HEAD", signed)
    return signed
