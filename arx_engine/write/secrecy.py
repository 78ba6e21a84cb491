"""Keeping credentials out of what is written."""

from __future__ import annotations

from collections.abc import Iterable

from arx_engine.errors import SecretError
from arx_engine.model.summary import is_person
from arx_engine.record import Record
from arx_engine.text.secrets import ALLOWED, secrets_in


def refuse_secrets(texts: Iterable[str], actor: str, *, allowed: bool, old: Iterable[str] = ()) -> None:
    """Raise for a credential in `texts` that `old` does not hold already, unless a person has `allowed` it."""
    if allowed and is_person(actor):
        return
    known = {secret.value for text in old for secret in secrets_in(text)}
    for secret in (secret for text in (*texts, actor) for secret in secrets_in(text) if secret.value not in known):
        way = "If it is no secret, pass --allow-secret" if is_person(actor) else "Only a person can allow it"
        raise SecretError(secret.kind, way)


def with_allowance(draft: Record, actor: str, *, allowed: bool) -> Record:
    """Return `draft`, marked for as long as it holds a credential that a person has allowed."""
    if not (draft.extra_text(ALLOWED) or (allowed and is_person(actor))):
        return draft
    extra = {key: value for key, value in (draft.extra or {}).items() if key != ALLOWED}
    if any(map(secrets_in, draft.texts())):
        extra[ALLOWED] = "true"
    return draft._replace(extra=extra or None)
