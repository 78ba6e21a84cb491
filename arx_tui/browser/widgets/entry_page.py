"""Draws one entry as a page: first what became of it, then its title, facts, reasons and history."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.style import Style
from rich.text import Text

from arx_engine import Entry, Hit, counted, standing, what_changed, without_data_uris
from arx_tui.browser import keys
from arx_tui.browser.journal import Details
from arx_tui.browser.standing import MAX_NAMED, USUAL_STATUSES, Bar, naming, notice_bars
from arx_tui.browser.text import glyph, link_to, long_date, plain_lines, sentence, styled, wrapped
from arx_tui.browser.themes import Palette

if TYPE_CHECKING:
    from arx_engine import Provenance, Waiver

_MAX_VERSIONS = 30
_MAX_WAIVERS = 100


class EntryPage(NamedTuple):
    details: Details
    hit: Hit | None = None
    """How a search reached it."""
    passage: str = ""
    """The words of the body that the search matched."""
    provenance: Provenance | None = None
    awaits_provenance: bool = False
    """Whether to keep a line free for the provenance, so that the reasons do not move when it comes."""
    as_typed: bool = False
    waivers: Sequence[Waiver] = ()
    remark: str | None = None
    """Why it is in the inbox, which is empty if the rest of the page says that. Elsewhere there is none."""
    alike: Sequence[Entry] = ()
    """The entries on the same subject, beside one that an assistant wrote."""

    def lines(self, width: int, palette: Palette, max_chars: int | None = None) -> list[Text]:
        entry = self.details.entry
        lines = []
        for style, text in (*self._how_found(palette), *notice_bars(self.details, palette)):
            bar = styled("▎", style)
            lines += wrapped(text, width, bar, bar)
        if lines:
            lines.append(Text())
        lines += wrapped(styled(entry.numbered_title, palette.strong), width)
        lines += fact_lines(entry, width, palette, revisions=len(entry.versions) - 1)
        if self.awaits_provenance:
            lines.append(Text())
        for label, value in self._other_fields(palette):
            lines += wrapped(value, width, styled(f"{label[:20]} ", palette.muted))
        lines += self._both_reasons(width, palette, max_chars)
        if entry.revised and max_chars is None:
            lines += [Text(), *self._history(width, palette)]
        return lines

    def _how_found(self, palette: Palette) -> Iterator[Bar]:
        if self.remark:
            yield palette.caution, styled(f"{sentence(self.remark)}.", palette.caution)
        entry = self.details.entry
        if self.remark is not None and entry.unanswered and entry.type != "tombstone":
            for old in entry.before[:MAX_NAMED]:
                yield from naming(palette.caution, "Revises " if old.id in entry.revises else "Ends ", [old], palette)
        linked = {relation.entry.id for relation in self.details.relations if not relation.depth}
        for other in (other for other in self.alike if other.id not in linked):
            lead = "Tried and undone: " if other.undone else "On the same subject: "
            yield from naming(palette.bad if other.undone else palette.code, lead, [other], palette)
        if self.hit and self.hit.via:
            label = "Found by meaning, through " if self.hit.by_meaning else "Found through "
            yield from naming(palette.code, label, [self.hit.via], palette)
        elif self.hit and self.hit.by_meaning:
            yield palette.code, styled("≈ Found by meaning, not by its words", palette.code)

    def _other_fields(self, palette: Palette) -> Iterator[tuple[str, Text]]:
        entry = self.details.entry
        if entry.journal:
            how = "included" if entry.home.is_included else "inherited" if entry.home.is_above else "nested"
            yield "journal", styled(entry.journal, palette.code) + styled(f" · {how}", palette.muted)
        if origin := self.provenance:
            request = f" · pull request #{origin.pull_request}" if origin.pull_request else ""
            yield "by", styled(origin.author) + styled(f" · commit {origin.commit[:7]}{request}", palette.muted)
        for undone in entry.follow("reverses")[:MAX_NAMED]:
            yield "undid", link_to(undone, palette)
        for id in (*entry.predecessors, *entry.rests_on, *entry.amends[:MAX_NAMED]):
            if id in entry.missing:
                yield "links to", styled(f"{id}, which is not in the journal", palette.bad)
        if entry.paths:
            yield "governs", styled(", ".join(entry.paths), palette.code)
        if entry.forbids:
            yield "forbids", Text(", ").join(styled(f"“{rule}”", palette.bad) for rule in entry.forbids)
        for rule in entry.rules:
            yield "rule", styled(rule, palette.bad)
        if entry.severity:
            yield "severity", styled(entry.severity, palette.caution)
        if entry.review_by:
            yield "review by", styled(entry.review_by)
        for waiver in self.waivers[:_MAX_WAIVERS]:
            yield "waived", styled(f"{waiver.path}:{waiver.line}", palette.code) + styled(f": {waiver.reason}")
        if more := self.waivers[_MAX_WAIVERS:]:
            yield "waived", styled(f"in {counted(len(more), 'more place')}, which `arx show` lists", palette.muted)
        for override in entry.follow("lifted_by"):
            where = f"in {', '.join(override.paths)}" if override.paths else "everywhere"
            where += f" in {override.home.name}" if override.home.prefix != entry.home.prefix else ""
            yield "except", Text.assemble(styled(where, palette.code), ": ", link_to(override, palette))
        for name, value in entry.extra.items():
            if name not in ("status", "suggestion"):
                text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                yield name, styled(text, palette.muted)

    def _both_reasons(self, width: int, palette: Palette, max_chars: int | None) -> Iterator[Text]:
        """Draw why it was undone, if its tombstone says more than its title, and then why it was decided."""
        entry, tombstones = self.details.entry, self.details.tombstones
        explained = [tombstone for tombstone in tombstones[:MAX_NAMED] if tombstone.body]
        for tombstone in explained:
            yield from (Text(), styled("Why it was undone", palette.bad + palette.strong))
            yield from self._reasons(tombstone, width, palette, max_chars)
        if entry.body:
            yield from (Text(), styled("What it said", palette.key)) if explained else (Text(),)
            yield from self._reasons(entry, width, palette, max_chars)
        elif not (tombstones or entry.type == "tombstone"):
            yield from (Text(), styled("No reasons were recorded.", palette.muted + Style(italic=True)))

    def _reasons(self, entry: Entry, width: int, palette: Palette, max_chars: int | None) -> Sequence[Text]:
        if self.as_typed:
            return plain_lines(without_data_uris(entry.body)[:max_chars], width)
        # Imported here, so that the list is on the screen before the markdown libraries load.
        from arx_tui.browser.widgets.markdown import rendered, without_preamble

        body = without_preamble(entry.body, entry.title) if entry.source else entry.body
        records = tuple((other.source, other.id) for other in entry.follow("mentions") if other.source)
        return rendered(without_data_uris(body)[:max_chars], width, palette, entry.source, records)

    def _history(self, width: int, palette: Palette) -> Iterator[Text]:
        versions = self.details.versions
        hint = f"  {keys.shown('difference')} shows what changed"
        yield styled("History", palette.key) + styled(hint, palette.muted)
        if len(versions) > _MAX_VERSIONS:
            yield styled(counted(len(versions) - _MAX_VERSIONS, "earlier version"), palette.muted)
        for at, version in list(enumerate(versions))[-_MAX_VERSIONS:]:
            change = what_changed(versions[at - 1] if at else None, version)
            text = styled(change, palette.strong if version.id == self.details.entry.id else "")
            text.append(styled(f" · {version.actor}", palette.muted))
            yield from wrapped(text, width, styled(f"{long_date(version.date):>11}  ", palette.muted))


def fact_lines(entry: Entry, width: int, palette: Palette, revisions: int = 0) -> list[Text]:
    """Draw an entry's standing, type, scope, actor and date, breaking lines only between them."""
    word = standing(entry).word
    has_own_status = entry.status not in (*USUAL_STATUSES, word, entry.state)
    facts = [
        styled(f"{glyph(entry)} {word}", palette.of_state(entry)),
        styled(entry.type, palette.of_type(entry)) if entry.type != "tombstone" else None,
        styled(f"status: {entry.status}", palette.caution) if has_own_status else None,
        styled(entry.scope, palette.muted) if entry.scope else None,
        styled(f"✦ {entry.actor}" if entry.by_assistant else entry.actor, palette.muted),
        styled(long_date(entry.decided, time=not revisions), palette.muted),
        styled(counted(revisions, "revision"), palette.muted) if revisions else None,
        styled("split", palette.fork) if entry.split else None,
        styled("archived", palette.muted) if entry.archived else None,
    ]
    lines = [Text()]
    for fact in filter(None, facts):
        if lines[-1].cell_len + fact.cell_len + 3 > width:
            lines.append(Text("  "))
        lines[-1].append(" · " if lines[-1].plain.strip() else "", palette.muted).append(fact)
    return [part for line in lines for part in wrapped(line, width)]
