"""The commands that show entries, and where work stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from arx_engine import Entry, Fork, one_line, without_data_uris
from arx_tui.cli.command import Command, click_parameter, flag
from arx_tui.cli.output import (
    entry_line,
    on_terminal,
    say,
    say_styled,
    standing_word,
    state_styled,
    styled,
    tell,
    tell_marks,
    tell_notes,
    wrapped,
)

if TYPE_CHECKING:
    from arx_engine import Checkpoint, Hit, Lineage, Page, Problem, Provenance, Results, Review, Shown


class ListCommand(Command):
    def print_text(self, page: Page[Entry]) -> None:
        say_styled(map(entry_line, page))
        tell_marks(page)
        tell_notes(page.notes)


class WhyCommand(ListCommand):
    def run(self) -> Any:
        if not all(path.strip() for path in self.given["paths"]):
            raise click.ClickException("the path is blank")
        return self.call()

    def print_text(self, page: Any) -> None:
        super().print_text(page)
        if not page and not page.notes and on_terminal():
            from shlex import quote

            paths = self.given["paths"]
            command = f"arx add decision TITLE --path {quote(paths[0])}"
            tell(f"No entry governs {', '.join(paths)}. Record one with: {command}")
        if page.related:
            tell("May be related:")
            for entry in page.related:
                tell(f"  {entry.id} ({entry.type}) - {entry.numbered_title}")


class SearchCommand(Command):
    def parameters(self) -> list[click.Parameter]:
        query, *options = self.operation.parameters
        return [click_parameter(one) for one in (query._replace(many=True, metavar="QUERY..."), *options)]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let `-word` be part of the query, where click would see short options."""
        end = args.index("--") if "--" in args else len(args)
        takes_value = {name for one in self.params if not getattr(one, "is_flag", True) for name in one.opts}
        words, others = [], []
        for previous, argument in zip(["", *args], args[:end], strict=False):
            if re.match(r"-[^-]", argument) and argument != "-h" and previous not in takes_value:
                words.append(argument)
            else:
                others.append(argument)
        return super().parse_args(ctx, [*others, "--", *words, *args[end + 1 :]] if words else args)

    def run(self) -> Any:
        return self.call(query=" ".join(self.given["query"]), snippets=self.given["as_json"] or on_terminal())

    def print_text(self, results: Results) -> None:
        if not results:
            say("No results found.")
        elif on_terminal():
            say_styled(line for hit in results for line in (_hit_line(hit), *_hit_details(hit, results)))
        else:
            say_styled(map(_hit_line, results))
            tell_notes(f"{hit.id} {_route(hit, hit.via)}" for hit in results if hit.via)
            if by_meaning := [hit.id for hit in results if hit.by_meaning]:
                tell_notes([f"found by meaning alone: {', '.join(by_meaning)}"])
            tell_marks(results)
        tell_notes(results.notes)


def _hit_line(hit: Hit) -> str:
    line = f"{styled(f'[{hit.score:.3f}]', dim=True)} {entry_line(hit)}"
    return line + styled(" (by meaning)", fg="cyan") if hit.by_meaning and on_terminal() else line


def _route(hit: Hit, via: Entry) -> str:
    """Say how a hit was reached from the entry that matched."""
    if hit.undid == via:
        return one_line(f'undid {via.id} ("{via.title}"), which matched')
    undid = f'undid {hit.undid.id} ("{hit.undid.title}"), and ' if hit.undid else ""
    return one_line(f'{undid}is reached through {via.id} ("{via.title}"), which is {via.state}')


def _hit_details(hit: Hit, results: Results) -> list[str]:
    if hit.via:
        return [styled(line, fg="cyan") for line in wrapped(f"↳ {_route(hit, hit.via)}", 8)]
    if not hit.snippet or hit.snippet == one_line(hit.title):
        return []
    return [_with_matches(line, results) for line in wrapped(hit.snippet, 8)]


def _with_matches(line: str, results: Results) -> str:
    parts: list[str] = []
    at = 0
    for start, end in results.highlights(line):
        parts += styled(line[at:start], dim=True), styled(line[start:end], fg="yellow", bold=True)
        at = end
    return "".join(parts) + styled(line[at:], dim=True)


class ShowCommand(Command):
    def print_text(self, shown: Shown) -> None:
        entry = shown.entry
        _print_facts(self._facts(entry, shown.provenance), width=12)
        for waiver in shown.waivers:
            _print_facts({"Waived": str(waiver)}, width=12)
        if entry.body:
            body = without_data_uris(entry.body) if on_terminal() else entry.body
            say_styled(["", styled("Content:", dim=True), styled(body)])

    def _facts(self, entry: Entry, provenance: Provenance | None) -> dict[str, str | None]:
        as_json = entry.to_json()
        facts = {
            "ID": entry.id,
            "Type": entry.type,
            "Actor": entry.actor,
            "Date": as_json["date"],
            "Title": entry.numbered_title if on_terminal() else entry.title,
            "State": entry.state,
            "Scope": entry.scope,
            **{fact.label: ", ".join(fact.values) for fact in entry.facts()},
            "Standing": standing_word(entry),
            "Status": entry.status,
            "Decided": as_json.get("decided") if entry.revised else None,
        }
        if entry.in_doubt:
            from arx_engine import DOUBT_REASON

            facts["In Doubt"] = f"{DOUBT_REASON}; confirm, supersede or reverse it"
        if provenance:
            facts["Author"] = str(provenance)
        if entry.fork:
            forks = self.journal.lineage(entry.id).forks
            ends = dict.fromkeys(end.id for fork in forks for end in fork.ends)
            facts["Fork"] = f"{', '.join(ends)} disagree; `arx review` says how to close it"
        return facts


def _print_facts(facts: dict[str, str | None], width: int) -> None:
    say_styled(
        styled(f"{label + ':':{width}} ", dim=True) + styled(one_line(value)) for label, value in facts.items() if value
    )


class LineageCommand(Command):
    def print_text(self, family: Lineage) -> None:
        from arx_tui.gutter import NODE, glyph, gutters

        lines = []
        forks = {fork.entry.id for fork in family.forks}
        for entry, gutter in zip(family.entries, gutters(family.entries), strict=True):
            line = f"{gutter.replace(NODE, state_styled(glyph(entry), entry))}  {entry_line(entry)}"
            # On a terminal the line has its marks already.
            if entry.id in forks and not on_terminal():
                line += " (fork)"
            if entry.revises and on_terminal():
                line += styled(" (revision)", dim=True)
            if entry.split:
                line += styled(" (split)", dim=True)
            lines.append(line)
        say_styled(lines)


class ReviewCommand(Command):
    def print_text(self, review: Review) -> None:
        lines = []
        for section, items in review.sections():
            heading = styled(f"{section.heading} ({len(items):,})", bold=True)
            lines += ["", f"{heading} {styled(f'- {section.commands}', dim=True)}"]
            lines += (line for item in items for line in _review_lines(item, review))
        say_styled(lines[1:] or ["Nothing needs a person."])


def _review_lines(item: Entry | Fork | Problem, review: Review) -> Iterator[str]:
    if isinstance(item, Fork):
        yield f"  {entry_line(item.entry)}"
        yield from (f"    {entry_line(end)}" for end in item.ends)
    elif isinstance(item, Entry):
        yield f"  {entry_line(item)}"
        yield from (styled(one_line(f"    {reason}"), dim=True) for reason in _why_it_waits(item, review))
    else:
        yield styled(f"  {item}")


def _why_it_waits(entry: Entry, review: Review) -> Iterator[str]:
    from arx_engine import notices

    for notice in notices(entry):
        for label, others in notice.named if notice.kind in ("doubt", "proposed") else ():
            yield from (f"{label.lower()} {other.id} - {other.title} ({other.state})" for other in others)
    yield from filter(None, (entry.waiting_because, *review.reasons(entry)))


class CheckpointShowCommand(Command):
    def print_text(self, checkpoint: Checkpoint | None) -> None:
        if not checkpoint:
            say("No checkpoint found.")
            return
        as_json = checkpoint.to_json()
        labels = ("Version", "Task ID", "Status", "Started At", "Last Activity", "Note")
        _print_facts({label: as_json.get(label.lower().replace(" ", "_")) for label in labels}, width=14)
        if checkpoint.is_stale:
            warning = "Warning: this checkpoint is stale (no activity for over 72 hours)."
            say_styled(["", styled(warning, fg="yellow")])


class CheckpointSetCommand(CheckpointShowCommand):
    def finish(self, checkpoint: Checkpoint) -> None:
        if checkpoint.replaced:
            tell_notes([f"this replaces the checkpoint of the task '{checkpoint.replaced}'"])


class ResumeCommand(Command):
    def parameters(self) -> list[click.Parameter]:
        help = "Print it instead of writing .arx/resume-prompt.md."
        return [flag("--print", "to_output", help=help), *super().parameters()]

    def run(self) -> Any:
        markdown = self.call(save=not (self.given["to_output"] or self.given["as_json"]))
        if self.given["about"]:
            tell_notes(self.journal.meaning().notes)
        return markdown

    def print_text(self, markdown: str) -> None:
        if self.given["to_output"]:
            super().print_text(markdown)
        else:
            say("Resume context written to .arx/resume-prompt.md")
