"""Keeping credentials out of what is written, and finding those that got in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from arx_engine.entry import Entry
from arx_engine.errors import SecretError
from arx_engine.fields import PERSON, is_person
from arx_engine.problem import Problem
from arx_engine.record import Record
from arx_engine.text.secrets import ALLOWED, Secret, secrets_in


def refuse_secrets(texts: Iterable[str], actor: str, *, allowed: bool, old: Iterable[str] = ()) -> None:
    """Raise for a credential in `texts` that `old` does not hold already, unless a person has `allowed` it."""
    if allowed and is_person(actor):
        return
    known = {secret.value for text in old for secret in secrets_in(text)}
    for secret in (secret for text in (*texts, actor) for secret in secrets_in(text) if secret.value not in known):
        way = "If it is no secret, pass --allow-secret" if is_person(actor) else "Only a person can allow it"
        raise SecretError(secret.kind, way)


def with_allowance(draft: Record, *, allowed: bool) -> Record:
    """Mark a draft for as long as it holds a credential that a person has allowed."""
    if not (draft.extra_text(ALLOWED) or (allowed and is_person(draft.actor))):
        return draft
    extra = {key: value for key, value in draft.extra.items() if key != ALLOWED}
    if any(map(secrets_in, draft.texts())):
        extra[ALLOWED] = "true"
    return draft.having(extra=extra)


def stored_secrets(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Secret, Problem]]:
    """Yield the first credential in each copy of these entries that no person has allowed."""
    fix = "revoke it and remove it with `arx redact -`; if it is no secret, revise the entry with --allow-secret"
    for entry in entries:
        for copy in entry.copies:
            found = (secret for secret in secrets_in("\n\n".join(copy.texts())) if not _is_allowed(secret, entry))
            if secret := next(found, None):
                yield entry, secret, copy.problem("error", "secret", f"it holds {secret.kind}", fix)


def _is_allowed(secret: Secret, entry: Entry) -> bool:
    by_people = (version.record for version in entry.versions if version.actor == PERSON)
    allowing = (record for record in by_people if (record.extra_text(ALLOWED) or "").lower() == "true")
    return any(secret.value in text for record in allowing for text in record.texts())
