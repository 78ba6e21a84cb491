"""`arx export`: the journal as a decision log in Markdown, as JSON, or as a Mermaid flowchart."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from arx_engine.arguments import choice
from arx_engine.describe import PROPOSALS, PROPOSED, Folded, count_of, linked_once, notices, standing, tally
from arx_engine.entry import Entry, newest_first
from arx_engine.export.bodies import folder_of_links, prefixed, published_body, safe_markdown
from arx_engine.export.published import NOT_PUBLISHED, STAND_IN, Published, publish
from arx_engine.fields import LINKS
from arx_engine.graph import reachable
from arx_engine.record import scope_key
from arx_engine.search.filters import Filters
from arx_engine.text.clean import clip, counted, json_text
from arx_engine.text.markdown import code, escaped
from arx_engine.workspace import Workspace

# The history under an entry, and its notices, tell these.
_TOLD_ELSEWHERE = {"current", "fallen", *(key for link in LINKS if link.ends for key in (link.key, link.inverse))}


def export(workspace: Workspace, filters: Filters, format: str) -> str:
    """Write what passes the filters as a text that ends with a line end."""
    writers = {"markdown": _decision_log, "json": _json, "mermaid": _mermaid}
    format = choice("format", format, list(writers))
    return writers[format](publish(workspace, filters, every_version=format != "markdown", keep_ids=format == "json"))


# JSON


def _json(published: Published) -> str:
    texts = published.file_texts()

    def line(entry: Entry) -> str:
        # A stand-in has no state, and nothing else but its id.
        current = [end.brief() if end.state else {"id": end.id} for end in entry.current]
        return json_text(entry.to_json() | {"current": current, "raw": texts[entry.id]})

    # An entry to a line keeps two exports easy to compare.
    lines = ",\n".join(map(line, published.shown))
    return f'{{"entries": [\n{lines}\n]}}\n'


# The decision log


def _decision_log(published: Published) -> str:
    """Write the entries by scope. One that leads to another that is published is told only in that one's history."""
    folded = Folded(published.entries)
    histories = _histories(published.shown, folded)
    titles = {entry.id: entry.title for entry in published.entries}
    parts = ["# Decision log", _counts(published)]
    told: set[Entry] = set()
    for heading, entries in _chapters(histories):
        parts.append(f"## {heading}")
        for entry in entries:
            parts += [f"### {escaped(entry.title)}", _summary(entry), *_notices(entry), *_details(entry, titles, "")]
            history: list[str] = []
            for old in histories[entry]:
                if old is STAND_IN:
                    history.append(f"- {NOT_PUBLISHED}")
                    continue
                history.append(f"- {escaped(old.title)} ({_summary(old)})")
                if old not in told:
                    history += _details(old, titles, "  ")
                told.add(old)
            parts += ["History:", *history] if history else []
    return "\n\n".join(parts) + "\n"


def _counts(published: Published) -> str:
    standings = tally(published.shown)
    counts = [counted(len(published.shown), "entry", "entries"), count_of("holds", standings["holds"])]
    if standings["proposed"]:
        counts.append(count_of("proposed", standings["proposed"]))
    if published.until:
        counts.append(f"as of {published.until[:10]}")
    return f"{', '.join(counts)}."


def _chapters(entries: Iterable[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    by_scope: defaultdict[str, list[Entry]] = defaultdict(list)
    proposals: list[Entry] = []
    for entry in sorted(entries, key=lambda entry: entry.decided, reverse=True):
        (proposals if standing(entry) is PROPOSED else by_scope[scope_key(entry.scope)]).append(entry)
    for key in sorted(by_scope, key=lambda key: (key == "/", key)):
        yield escaped(by_scope[key][0].scope or "No scope"), by_scope[key]
    if proposals:
        yield f"{PROPOSALS.heading}, which do not hold", proposals


def _histories(shown: Sequence[Entry], folded: Folded) -> dict[Entry, list[Entry]]:
    """Find the entries that get a section, each with what led to it, newest first and without earlier versions.

    Where histories meet, one goes on and the others stop, so that the log grows no faster than the journal.
    """
    passed: set[Entry] = set()

    def history_of(entry: Entry) -> list[Entry]:
        found = list(reachable([entry], lambda one: () if one in passed else folded.before(one)))
        passed.update(found)
        return newest_first(old for old in found[1:] if not old.hidden)

    earlier = set(reachable((old for entry in shown for old in folded.before(entry)), folded.before))
    histories = {entry: history_of(entry) for entry in shown if entry not in earlier}
    for entry in shown:
        # Entries whose links go round in a circle have no last one.
        if entry not in passed:
            histories[entry] = history_of(entry)
    return {entry: histories[entry] for entry in shown if entry in histories}


def _summary(entry: Entry) -> str:
    decided, date = entry.decided.date().isoformat(), entry.date.date().isoformat()
    word = standing(entry).word
    status = entry.status not in (None, word, entry.state) and f"status: {entry.status}"
    scope = entry.type == "proposal" and entry.scope and f"scope: {entry.scope}"
    revised = date != decided and f"revised {date}"
    words = (decided, entry.type, word, *entry.marks, status, scope, entry.actor, revised)
    return " · ".join([*(escaped(word) for word in words if word), code(entry.id)])


def _notices(entry: Entry) -> Iterator[str]:
    """Say what replaced an entry, or why it is in doubt. The other notices would repeat its facts."""
    for notice in notices(entry):
        if notice.kind == "doubt" or not entry.active:
            for label, others in notice.lines():
                yield f"{label} {'; '.join(_named(other.id, other.title) for other in others)}"


def _details(entry: Entry, titles: Mapping[str, str], indent: str) -> Iterator[str]:
    for fact in entry.facts():
        if not fact.are_ids:
            yield f"{indent}{fact.label.capitalize()}: {', '.join(map(code, fact.values))}"
        elif fact.key not in _TOLD_ELSEWHERE:
            yield f"{indent}{fact.label.capitalize()}: {'; '.join(_named(id, titles.get(id)) for id in fact.values)}"
    if entry.body:
        yield _quoted(entry, indent)


def _named(id: str, title: str | None) -> str:
    if id == NOT_PUBLISHED:
        return id
    return code(id) if title is None else f"{escaped(title)} ({code(id)})"


def _quoted(entry: Entry, indent: str) -> str:
    """Quote a body, so that its headings and any fence left open cannot take over the log."""
    folder = folder_of_links(entry)
    return prefixed(safe_markdown(published_body(entry), folder), f"{indent}> ", f"{indent}> ")


# The Mermaid flowchart

_TITLE_CHARS = 120
_STYLES = (
    "classDef active stroke:#2e7d32,stroke-width:2px",
    "classDef superseded stroke:#9e9e9e,stroke-dasharray:4",
    "classDef reversed stroke:#c62828,stroke-dasharray:4",
    "classDef proposed stroke:#6a4fc0,stroke-width:2px,stroke-dasharray:4",
    "classDef doubt stroke:#e08a00,stroke-width:3px",
)
_SHAPES = {"tombstone": "([%s])", "proposal": "{{%s}}"}
_ARROWS = {"superseded": "-->", "reversed": "-.->", "": "-.-o"}


def _mermaid(published: Published) -> str:
    """Draw the entries and their links, the oldest on the left."""
    entries = published.shown[::-1]
    # An id may be any text, so nodes are named by their place.
    names = {entry.id: f"n{place}" for place, entry in enumerate(entries, 1)}
    lines = [_node(names[entry.id], entry) for entry in entries]
    for entry in entries:
        name = names[entry.id]
        # Each version has the same grounds, which are drawn once.
        for link in (link for link in LINKS if link.ends or not entry.hidden):
            arrow = f"{_ARROWS[link.ends]}|{link.inverse_label.lower()}|"
            olds, news = linked_once(entry, link.key), linked_once(entry, link.inverse)
            lines += (f"{names[old.id]} {arrow} {name}" for old in olds if old.id in names)
            # A node for each such link, since one for all would join entries that have nothing in common.
            if STAND_IN in olds:
                lines.append(f'x{len(lines)}["{NOT_PUBLISHED}"] {arrow} {name}')
            if STAND_IN in news:
                lines.append(f'{name} {arrow} x{len(lines)}["{NOT_PUBLISHED}"]')
    return "flowchart LR\n" + "".join(f"    {line}\n" for line in (*lines, *_STYLES))


def _node(name: str, entry: Entry) -> str:
    label = "<br>".join(map(_label, (entry.title, entry.id, *entry.marks)))
    style = entry.state
    if entry.in_doubt:
        style = "doubt"
    elif standing(entry) is PROPOSED:
        style = "proposed"
    shape = _SHAPES.get(entry.type, "[%s]") % f'"{label}"'
    return f"{name}{shape}:::{style}"


def _label(text: str) -> str:
    """Escape a text with character codes, since Mermaid reads HTML, Markdown and directives in a label."""
    # It looks for formulas, icons, `\n` and its own codes even after decoding, so an invisible joiner breaks those up.
    text = re.sub(r"\$(?=\$)|\\(?=n)|ﬂ(?=°)|¶(?=ß)|:(?=fa-)", "\\g<0>\u2060", clip(text, _TITLE_CHARS))
    unsafe = r"[^\w ,.?'/()\x80-\U0010ffff-]|_|^-|(?<=\d)[.)](?= )|(?<=direction) |(?<=www)\."
    return re.sub(unsafe, lambda found: f"#{ord(found[0])};", text)
