"""Commands for proposals, and for all else that waits for a person."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import click

from arx_engine import AGEING_DAYS, Journal, Review, one_line
from arx_tui.cli import recording
from arx_tui.cli.options import id_argument, json_option, text, with_session
from arx_tui.cli.output import entry_line, say, say_styled, styled
from arx_tui.cli.recording import record
from arx_tui.cli.session import Session


@click.command()
@click.argument("title", type=text, metavar="MESSAGE")
@recording.list_option("supersedes")
@recording.field_options
@recording.body_options
def propose(session: Session, /, **options: Any) -> None:
    """Suggest a decision, which holds only once it is accepted."""
    record(session, partial(session.journal.add, "proposal"), options, recording.created)


@click.command()
@id_argument
@recording.type_option("decision")
@recording.actor_options
def accept(session: Session, /, **options: Any) -> None:
    """Make a proposal a decision, in place of what it challenges."""
    record(session, session.journal.accept, options, recording.superseding)


@click.command()
@id_argument
@recording.reversing_options("Why not")
@recording.body_options
def reject(session: Session, /, **options: Any) -> None:
    """Turn a proposal down, and keep the reason."""
    record(session, session.journal.reject, options, recording.reversing)


@click.command()
@json_option
@with_session
def review(session: Session, as_json: bool) -> None:
    """List what needs a person: forks, doubts, proposals and more."""
    journal = session.reading()
    found = journal.review()
    if as_json:
        session.report(found.to_json())
    elif any(found):
        say_styled(list(_review_lines(journal, found))[1:])
    else:
        say("Nothing needs a person.")


def _review_lines(journal: Journal, found: Review) -> Iterator[str]:
    def heading(name: str, count: int, advice: str) -> list[str]:
        return ["", f"{styled(f'{name} ({count:,})', bold=True)} {styled(f'- {advice}', dim=True)}"] if count else []

    # Many entries may name one, and reading that one costs as much as they are many.
    get = cache(journal.get)

    def beneath(relation: str, ids: tuple[str, ...]) -> Iterator[str]:
        for entry in map(get, ids):
            yield styled(one_line(f"    {relation} {entry.id} - {entry.title} ({entry.state})"), dim=True)

    yield from heading("Forks", len(found.forks), "choose a side with `arx supersede KEEP OTHER`, or merge with -m")
    for fork in found.forks:
        yield f"  {entry_line(fork.entry)}"
        yield from (f"    {entry_line(end)}" for end in fork.ends)
    yield from heading("In doubt", len(found.doubts), "`arx confirm`, `supersede` or `reverse` each")
    for entry in found.doubts:
        yield f"  {entry_line(entry)}"
        yield from beneath("depends on", entry.fallen)
    yield from heading("Open proposals", len(found.proposals), "`arx accept` or `reject` each")
    for proposal in found.proposals:
        yield f"  {entry_line(proposal)}"
        yield from beneath("would replace", proposal.challenges)
        if proposal.waiting_because:
            yield styled(one_line(f"    {proposal.waiting_because}"), dim=True)
    for name, entries, advice in (
        ("Open blockers", found.blockers, "`arx resolve` each when it is lifted"),
        (f"Older than {AGEING_DAYS} days", found.ageing, "`arx confirm` those that still hold"),
        ("Lately by assistants", found.by_assistants, "`arx revise ID` adopts one as yours"),
    ):
        yield from heading(name, len(entries), advice)
        yield from (f"  {entry_line(entry)}" for entry in entries)
    yield from heading("Problems", len(found.problems), "`arx doctor` says how to mend them")
    yield from (styled(f"  {problem}") for problem in found.problems)
