"""Imported records whose files and entries no longer agree."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from arx_engine import limits
from arx_engine.adr import known
from arx_engine.problem import Problem
from arx_engine.snapshot import Snapshot
from arx_engine.storage import disk
from arx_engine.text.clean import tidy_body
from arx_engine.text.encoding import decode
from arx_engine.text.secrets import without_secrets
from arx_engine.text.sources import source_file


def drifted(snapshot: Snapshot, root: Path, files: Mapping[str, bytes] | None = None) -> Iterator[Problem]:
    """`files` are the contents to look at, by their paths from the root; by default, each source as it is on disk."""
    root = root.resolve()
    paths = {name: root / name for name in sorted({source_file(entry.source or "") for entry in snapshot.imported})}
    if files is None:
        files = {}
        for name, path in paths.items():
            with suppress(OSError, ValueError):
                if path.is_relative_to(root) and path.resolve() == path:
                    files[name] = disk.read_file(path, limits.ENTRY_BYTES)[0]
    texts = {name: without_secrets(tidy_body(decode(files[name]))) for name in paths if name in files}
    histories = known.histories(snapshot) if texts else []
    for history in histories:
        if history.live and history.source in texts and history.holds(texts[history.source]):
            del texts[history.source]
    if not texts:
        return
    from arx_engine.adr import reading, vocabulary
    from arx_engine.adr.files import Source

    suspects = [Source(paths[name], name, name, text) for name, text in texts.items()]
    adrs, _ = reading.read(suspects, vocabulary.vocabulary_of(root), {history.source for history in histories})
    records = {adr: (adr.source.name, adr.title, adr.source.text) for adr in adrs}
    for adr, history in known.match(histories, records, root, texts).items():
        id = next((entry.id for entry in reversed(history.live or history.versions)), None)
        message, fix = f"'{adr.title}' is not as it was at the last import", "run `arx import`"
        if id and history.ended:
            # Where records have no status, a later one that says what it supersedes is all that their writers do.
            is_told = not adr.status.stage and any(new.source for new in snapshot.by_id[id].after)
            says_it_holds = adr.status.stage in ("", "accepted", "amended", "reinstated")
            if is_told or not says_it_holds or any(claim.names_successor for claim in adr.claims):
                continue
            message, fix = f"'{adr.title}' reads as if it held, but {id} does not", "give the record its new status"
        if history.ended or not history.holds(adr.source.text):
            yield Problem("warning", "source-drift", source_file(adr.source.name), message, id=id, fix=fix)
