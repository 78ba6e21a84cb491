"""What is wrong with the journal: files that were not read, and links that lead nowhere or in a circle."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from arx_engine.cache.view import View
from arx_engine.model.summary import PERSON
from arx_engine.problem import NOT_UNICODE, Problem, by_place, place_path
from arx_engine.record import prevailing
from arx_engine.text.clean import clip

if TYPE_CHECKING:
    from arx_engine.text.secrets import Secret

DANGLING = "dangling-link"


def reading_problems(view: View) -> list[Problem]:
    """What every reader is warned of. A file that is not Unicode mostly reads rightly, and is left to the doctor."""
    return [problem for problem in all_problems(view) if problem.kind != NOT_UNICODE]


def all_problems(view: View) -> list[Problem]:
    def gather() -> list[Problem]:
        stored = (Problem(*json.loads(text)) for (text,) in view.db.execute("SELECT problem FROM problems"))
        return sorted({*stored, *_dangling(view), *_cycles(view)}, key=by_place)

    return list(view.remembered("problems", gather))


def problem_at(view: View, number: int, severity: str, kind: str, message: str, fix: str) -> Problem:
    record, name, line = prevailing(view.copies(number))
    return Problem(severity, kind, place_path(name), message, line, record.id, fix)


def stored_secrets(view: View, numbers: Iterable[int] | None = None) -> Iterator[tuple[int, Secret, Problem]]:
    """Yield the first credential in each copy of these entries, or of all, that no person has allowed."""
    from arx_engine.text.secrets import ALLOWED, secrets_in

    def is_allowed(number: int, secret: Secret) -> bool:
        versions = view.records(view.versions.all_of(number))
        allowing = [
            one for one in versions if one.actor == PERSON and (one.extra_text(ALLOWED) or "").lower() == "true"
        ]
        return any(secret.value in text for one in allowing for text in one.texts())

    for number, (record, name, line) in view.stored_copies(view.order if numbers is None else numbers):
        found = (secret for secret in secrets_in("\n\n".join(record.texts())) if not is_allowed(number, secret))
        if secret := next(found, None):
            fix = (
                "revoke it and remove it with `arx redact -`; if it is no secret, revise the entry with --allow-secret"
            )
            yield (
                number,
                secret,
                Problem("error", "secret", place_path(name), f"it holds {secret.kind}", line, record.id, fix),
            )


def missing_links(view: View) -> list[tuple[int, str]]:
    """Each entry that links to an absent id, with that id."""
    if not view.links.dangling:
        return []
    sql = (
        "SELECT DISTINCT owner, id FROM links JOIN entries ON number = iif(owner = new, old, new) WHERE moment IS NULL"
    )
    return view.db.execute(sql).fetchall()


def dangling_problem(view: View, owner: int, missing: str, fix: str) -> Problem:
    return problem_at(
        view, owner, "error", DANGLING, f"it links to {clip(missing, 120)}, which is not in the journal", fix
    )


def _dangling(view: View) -> Iterator[Problem]:
    for owner, missing in missing_links(view):
        yield dangling_problem(view, owner, missing, "restore that entry or correct the id; `arx doctor` looks in git")


def _cycles(view: View) -> Iterator[Problem]:
    for group in view.graph.cycles(view.links.backward):
        order = view.newest_first(group)[::-1]
        named = ", ".join(entry.id for entry in view.summaries(order[:5])) + (" and more" if len(order) > 5 else "")
        message = f"the links of {named} form a cycle"
        yield problem_at(view, order[0], "error", "cycle", message, "remove the link that points to a newer entry")
