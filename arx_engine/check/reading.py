"""Which of a project's files a rule reads: none that arx wrote, and for most kinds only code."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import filterfalse, tee

from arx_engine.areas import EVERYWHERE
from arx_engine.check.texts import exemption_test
from arx_engine.code.roles import is_docs_folder, is_lock_file, is_prose
from arx_engine.code.source import Source
from arx_engine.git.attributes import generated_or_vendored, has_marks
from arx_engine.git.contents import read_sides, source_of
from arx_engine.git.diffs import STAGED, WORK_TREE, files_at
from arx_engine.git.objects import Blob
from arx_engine.record import lazy
from arx_engine.rules import Rule, RulesByFile
from arx_engine.snapshot import Snapshot
from arx_engine.storage.folder import SITE_MARK

_PLUGINS = r"(?:^|/)\.\w+/(?:plugins|extensions)/arx\.js$"
_EXPORTS = r'\{"entries": \[\n\{"id": "|flowchart LR\n +n1\["'


class Project:
    """A project's files after a change. Git is asked only once a rule seems to be broken."""

    def __init__(self, snapshot: Snapshot, by_file: RulesByFile, old: str | None, new: str | None) -> None:
        """`old` and `new` are the states on either side of the change, by default HEAD and the work tree."""
        self._root = snapshot.top
        self._by_file = by_file
        self._old = old or "HEAD"
        self._new = new or WORK_TREE
        self._may_be_marked = cache(self._find_marks)
        self._marked: dict[str, bool] = {}
        self._searches: dict[tuple[Rule, str], Iterator[Source]] = {}
        self._is_in_a_site = cache(self._find_site)
        self._holds_code = cache(self._find_code)
        self.is_exempt = exemption_test(snapshot)

    def is_own_output(self, file: Source) -> bool:
        """Tell whether arx wrote a file, which may then quote any rule: a site, an export or a client's plugin."""
        is_written = re.search(_PLUGINS, file.path) or re.match(_EXPORTS, file.text)
        return bool(is_written) or self._is_in_a_site(posixpath.dirname(file.path))

    def _find_site(self, folder: str) -> bool:
        if not folder:
            return False
        return os.path.isfile(self._root / folder / SITE_MARK) or self._is_in_a_site(posixpath.dirname(folder))

    def reads_as_code(self, rule: Rule, file: Source) -> bool:
        """Tell whether a file is code, or lies in a path of the rule that holds none, and so must mean this file."""
        if self._is_code(file.path):
            return True
        paths = rule.area.matched(self._by_file.matching(*file.names)) - {EVERYWHERE}
        return not all(self._holds_code(rule, path) for path in paths)

    def _is_code(self, path: str) -> bool:
        if is_prose(path) or is_lock_file(path):
            return False
        self.look_up([path])
        return not self._marked[path]

    def _find_code(self, rule: Rule, pattern: str) -> bool:
        # Real documentation has a style sheet or a script beside its pages.
        if is_docs_folder(pattern):
            return False
        paths = [path for path in self.governed(rule) if pattern in rule.area.matched(self._by_file.matching(path))]
        # Settings such as `.gitkeep` do not make a folder one of code, and nor do images.
        likely = [path for path in paths if not (is_prose(path) or posixpath.basename(path).startswith("."))]
        self.look_up(likely)
        return any(file.text.strip() for file in self._read(filter(self._is_code, likely)))

    def look_up(self, paths: Iterable[str]) -> None:
        """Ask git at once which of these were generated or vendored. A change cannot so mark its own files."""
        unknown = [path for path in paths if path not in self._marked]
        self._marked |= dict.fromkeys(unknown, False)
        if likely := [path for path in unknown if self._may_be_marked(posixpath.dirname(path))]:
            self._marked |= dict.fromkeys(generated_or_vendored(self._root, self._old, likely), True)

    def _find_marks(self, folder: str) -> bool:
        """Tell whether the work tree still has marks in a folder or above it. For another state, only git knows."""
        if self._new not in (WORK_TREE, STAGED) or has_marks(self._root / folder):
            return True
        return self._may_be_marked(posixpath.dirname(folder)) if folder else any(map(has_marks, self._root.parents))

    def code_holding(self, rule: Rule, text: str, but: str | None = None) -> Iterator[Source]:
        """Read the files that hold a folded text, of those that count for a rule that reads only code."""
        if (rule, text) not in self._searches:
            files = self._read(self.governed(rule))
            self._searches[rule, text] = (one for one in files if text in one.folded and self.reads_as_code(rule, one))
        # Every file of a change may ask, so each replays the one search, and takes it further only if it must.
        self._searches[rule, text], replay = tee(self._searches[rule, text])
        return (file for file in replay if file.path != but)

    def governed(self, rule: Rule) -> Iterator[str]:
        return (path for path in filterfalse(self.is_exempt, self._files) if self._by_file.applies(rule, path))

    @lazy
    def _files(self) -> Mapping[str, Blob | str]:
        return files_at(self._root, self._new)

    def _read(self, paths: Iterable[str]) -> Iterator[Source]:
        for path, data in read_sides((path, self._files[path]) for path in paths):
            if isinstance(data, bytes) and not self.is_own_output(file := source_of(self._root, data, path)):
                yield file
