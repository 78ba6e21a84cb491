"""Where an included journal comes from, whether that may be reached, and fetching its files."""

import os
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from arx_engine import limits
from arx_engine.errors import GitError, InvalidInputError
from arx_engine.git.remote import fetch_files
from arx_engine.problem import ARCHIVE_PATH, INCLUDED_PATH, JOURNAL_PATH
from arx_engine.storage import disk
from arx_engine.storage.folder import FOLDER_NAME, Folder
from arx_engine.text.clean import clip

_NETWORK = ("https", "http", "ssh", "git")
_SCP_LIKE = r"(?:[\w.+][\w.+-]*@)?(?:\w[\w.-]+|\[[\w:.]+\]):(?!:|//).+"
_REF = r"[^\s:*?\[\\^~+-][^\s:*?\[\\^~]*"


class Source(NamedTuple):
    stored: str
    """As the copy names it: a URL without credentials, or a folder from the project's root."""
    address: str
    """What is fetched."""
    is_local: bool

    @classmethod
    def typed(cls, text: str, root: Path) -> "Source":
        """Read what the user typed. A folder goes from the working directory."""
        source = cls.of(text.strip(), Path.cwd())
        if not _is_folder(source.stored):
            return source
        folder = Path(source.address)
        folder = folder.parent if folder.name == FOLDER_NAME else folder
        is_relative = not os.path.isabs(os.path.expanduser(source.stored)) and folder.drive == root.resolve().drive
        stored = Path(os.path.relpath(folder, root.resolve()) if is_relative else folder).as_posix()
        return cls(stored if _is_folder(stored) else f"./{stored}", str(folder), True)

    @classmethod
    def of(cls, text: str, folder: Path) -> "Source":
        """Read a URL, or a path from `folder`. Refuse any other transport, since git would run a program for it."""
        if not text or not text.isprintable():
            raise InvalidInputError("the source is blank, or holds a control character")
        if _is_folder(text):
            return cls(text, os.path.realpath(folder / os.path.expanduser(text)), True)
        if re.fullmatch(_SCP_LIKE, text):
            if "@" in text.partition(":")[2].partition("/")[0]:
                raise InvalidInputError("the source seems to hold a password; write it as ssh://USER@HOST/PATH")
            return cls(text, text, False)
        scheme, separator, _ = text.partition("://")
        if not (separator and scheme in (*_NETWORK, "file")):
            transport = clip(text.partition(":")[0], 40)
            raise InvalidInputError(
                f"'{transport}' is no transport that arx uses; use {', '.join(_NETWORK)} or a folder"
            )
        return cls(_without_credentials(text), text, scheme == "file")


def _is_folder(text: str) -> bool:
    """Git's own rule: a colon before any slash makes a URL. One letter before it is a drive."""
    return not re.match(r"[^/\\:]{2,}:", text)


def _without_credentials(url: str) -> str:
    """Over HTTP a token may stand in place of the user, or in the query. Over SSH the user is needed, and no secret."""
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    user, _, host = parts.netloc.rpartition("@")
    # A password with a `/`, `?` or `#` in it would end the host early, and be stored as the path.
    if parts.scheme != "file" and not re.fullmatch(r"(?:\w[\w.-]*|\[[\w:.%]+\])(?::\d*)?", host):
        raise InvalidInputError("the URL has no valid host; write any `/`, `?` or `#` in a password as %2F, %3F or %23")
    if "@" in parts.query + parts.fragment or (parts.scheme != "file" and re.search("[^/]@", parts.path)):
        raise InvalidInputError("the URL seems to hold a password; write any `/`, `?` or `#` in it as %2F, %3F or %23")
    login = f"{user.partition(':')[0]}@" if user and parts.scheme == "ssh" else ""
    return f"{parts.scheme}://{login}{host}{parts.path}"


def remember_as_named(root: Path, source: Source) -> None:
    """Note that this user named the source for this project. The note is outside it, where no clone can put one."""
    note = _note(root, source)
    with disk.failing_as(f"write {note}"):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch()


def was_named(root: Path, source: Source) -> bool:
    return _note(root, source).is_file()


def _note(root: Path, source: Source) -> Path:
    key = os.fsencode(f"{root.resolve()}\0{source.address if source.is_local else source.stored}")
    return disk.state_folder() / "sources" / sha256(key).hexdigest()


def fetch(source: Source, ref: str, *, is_named: bool) -> tuple[str, dict[str, bytes]]:
    """Return the commit, if it came through git, and the files that hold the source's entries.

    A source that the user has not named is reached only over the network, whatever git would rewrite its URL to.
    """
    if ref and not (re.fullmatch(_REF, ref) and ref.isprintable()):
        raise InvalidInputError(f"'{clip(ref, 80)}' is not the name of a branch, a tag or a commit")
    folder = Folder(Path(source.address)) if _is_folder(source.stored) else None
    if folder and not folder.root.exists():
        raise InvalidInputError(f"{folder.root} does not exist")
    if folder and folder.path.is_dir() and not ref:
        return "", dict(_files_in(folder))
    if folder and not any((folder.root / name).exists() for name in (".git", "HEAD")) and folder.root.is_dir():
        lacks = "is not the top of a git repository, and so has no refs" if ref else "has no journal"
        raise InvalidInputError(f"{folder.root} {lacks}")
    transports = (*_NETWORK, "file") if is_named else _NETWORK
    try:
        commit, files = fetch_files(source.address, ref, FOLDER_NAME, transports, limits.INCLUDED_BYTES)
    except GitError as error:
        cause = re.sub(r"(?<=://)[^/\s]*@|\?[^\s']*", "", str(error).replace(source.address, source.stored))
        raise GitError(f"cannot fetch {clip(source.stored, 200)}: {clip(cause, 300)}") from None
    if not files:
        raise InvalidInputError(f"{clip(source.stored, 200)} has no journal at its top, in commit {commit[:7]}")
    return commit, files


def _files_in(folder: Folder) -> Iterator[tuple[str, bytes]]:
    """Read the files of a journal as they are, committed or not. A link is never followed."""
    folder.refuse_link_out()
    room = limits.INCLUDED_BYTES
    with disk.failing_as(f"read the journal in {folder.root}"):
        paths = [ARCHIVE_PATH]
        for inner in (JOURNAL_PATH, INCLUDED_PATH):
            disk.refuse_link(folder.root / inner)
            paths += (f"{inner}/{path.name}" for path in sorted((folder.root / inner).glob("*")))
        for path in paths:
            if (folder.root / path).is_file() and not (folder.root / path).is_symlink():
                if (room := room - (folder.root / path).stat().st_size) < 0:
                    raise InvalidInputError(limits.INCLUDED_TOO_LARGE)
                yield path, disk.read_file(folder.root / path, limits.INCLUDED_BYTES)[0]
