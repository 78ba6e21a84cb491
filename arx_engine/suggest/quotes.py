"""Holding an entry to the evidence that its writer names: what its body quotes must be there."""

import re

from arx_engine.errors import GitError, InvalidInputError
from arx_engine.evidence.suggestion import is_commit, is_key
from arx_engine.evidence.wording import bare_words
from arx_engine.fields import EVIDENCE
from arx_engine.git.contents import read_source
from arx_engine.git.history import commit_text
from arx_engine.git.objects import commit_id
from arx_engine.secrets import without_secrets
from arx_engine.storage import disk
from arx_engine.suggest.answers import evidence_keys
from arx_engine.text.clean import clip
from arx_engine.text.markdown import quoted_lines
from arx_engine.workspace import Workspace

_LEFT_OUT = r"…|\.\.\."


def checked_evidence(workspace: Workspace, evidence: str, body: str) -> dict[str, str]:
    """Return the keys with which to store a commit or a suggestion's key. Raise if it lacks a line that is quoted."""
    root = workspace.root
    if is_key(evidence):
        from arx_engine.suggest.listing import Finder

        suggestion = Finder(workspace).named([evidence])[0]
        if suggestion.kind in ("records", "path"):
            raise InvalidInputError(f"{evidence} suggests no new entry; a person accepts it with `arx accept`")
        keys, source = evidence_keys(root, suggestion), suggestion.source
    else:
        try:
            source = commit_id(root, evidence)
        except GitError as error:
            raise InvalidInputError(f"the evidence must be a commit or a suggestion's key: {error}") from None
        keys = {EVIDENCE: source}
    if quoted := quoted_lines(body):
        with disk.failing_as(f"read {source}"):
            text = commit_text(root, source) if is_commit(source) else read_source(root, source).text
        said = f" {bare_words(without_secrets(text))} "
        for line in quoted:
            if not all(f" {words} " in said for words in map(bare_words, re.split(_LEFT_OUT, line)) if words):
                raise InvalidInputError(
                    f"the body quotes “{clip(without_secrets(line), 120)}”, which is not in {clip(source, 80)};"
                    " quote the evidence word for word, and write your own words without `>`"
                )
    return keys
