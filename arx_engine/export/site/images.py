"""Which of the images that bodies show may be published, and their copies in the site."""

from __future__ import annotations

import base64
import errno
import hashlib
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote

from arx_engine.git.history import PastFiles
from arx_engine.git.work_tree import ignored_test
from arx_engine.storage import disk

_LARGEST_BYTES = 20 * 1024 * 1024
# By content, not by name: a body cannot have any other file of the project published.
_SIGNATURES = {
    "png": rb"\x89PNG\r\n",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "avif": rb"....ftypavi[fs]",
    "svg": rb"(?:\xef\xbb\xbf)?(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>)*+(<svg\b[^>]*)",
}
_EMBEDDED = r"\bdata:image/[\w.+-]{1,20};base64,([A-Za-z0-9+/]{20,})=*"
_EMBEDDED_PREFIX = "embedded-image-"
_CHANGED = "it changed after the date of the site"


class Images:
    """Copies the images that bodies show into the site."""

    def __init__(self, root: Path, site: Path, past: PastFiles | None) -> None:
        """With `past`, an image that has changed since then is left out."""
        self._root = root
        self._site = site
        self._past = past
        self._is_ignored = ignored_test(root)
        self._embedded: dict[str, str] = {}
        self._copied: dict[str, str | None] = {}
        self.written: set[str] = set()
        self.left_out: dict[str, str] = {}
        """The path of each image that could not be copied, with the cause."""

    @property
    def changed(self) -> int:
        return list(self.left_out.values()).count(_CHANGED)

    def without_embedded(self, body: str) -> str:
        """Put a short address in place of each image that a body holds as a `data:` URI."""

        def address(found: re.Match[str]) -> str:
            name = _EMBEDDED_PREFIX + hashlib.sha256(found[1].encode()).hexdigest()[:16]
            self._embedded[name] = found[1]
            return name

        return re.sub(_EMBEDDED, address, body) if "data:" in body else body

    def copy(self, address: str, folder: str) -> str | None:
        """Copy the image at an address relative to `folder`, and return its path in the site."""
        path = address
        if address not in self._embedded:
            path = unquote(re.split("[?#]", address)[0]).replace("\\", "/")
            path = posixpath.normpath(posixpath.join(folder, path)).lstrip("/")
        if path not in self._copied:
            self._copied[path] = None
            try:
                self._copied[path] = self.write(self._read(path))
            except OSError as error:
                self.left_out[path] = disk.cause(error)
            except ValueError as error:
                self.left_out[path] = str(error)
        return self._copied[path]

    def _read(self, path: str) -> bytes:
        if path in self._embedded:
            return base64.b64decode(self._embedded[path] + "==")
        parts = path.split("/")
        if ".." in parts or ":" in path or ".git" in map(str.lower, parts):
            raise OSError(errno.EACCES, "it is outside the project")
        file = self._root
        for part in parts:
            file /= part
            disk.refuse_link(file)
        # A junction on Windows is no symbolic link.
        if not file.resolve().is_relative_to(self._root.resolve()):
            raise OSError(errno.EACCES, "it is outside the project")
        if self._is_ignored(path):
            raise ValueError("git ignores it")
        if self._past and self._past.has_changed(path):
            raise ValueError(_CHANGED)
        return disk.read_file(file, _LARGEST_BYTES)[0]

    def write(self, data: bytes) -> str:
        """Write an image, and return its path in the site."""
        for extension, signature in _SIGNATURES.items():
            found = re.match(signature, data[:8192], re.DOTALL)
            if found:
                path = f"images/{hashlib.sha256(data).hexdigest()[:16]}.{extension}"
                (self._site / path).write_bytes(_inert_svg(data, found[1]) if extension == "svg" else data)
                self.written.add(path)
                return path
        raise ValueError("it is not a PNG, JPEG, GIF, WebP, AVIF or SVG image")


def _inert_svg(data: bytes, opening_tag: bytes) -> bytes:
    """Wrap an SVG as an image within another of the same size, where its scripts cannot run if it is opened."""
    sizes = dict(re.findall(rb"""\s(width|height|viewBox)\s*=\s*["']([\w.,%+ -]*)["']""", opening_tag))
    box = sizes.pop(b"viewBox", b"").replace(b",", b" ").split()
    if len(box) == 4:
        sizes[b"viewBox"] = b"0 0 %s %s" % (box[2], box[3])
    attributes = b"".join(b' %s="%s"' % pair for pair in sizes.items())
    image = b'<image width="100%%" height="100%%" href="data:image/svg+xml;base64,%s"/>' % base64.b64encode(data)
    return b'<svg xmlns="http://www.w3.org/2000/svg"%s>%s</svg>\n' % (attributes, image)
