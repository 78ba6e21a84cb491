"""Every operation, declared once. The commands, the MCP tools and Pi's tool are all built from this table.

To add one, write its method of `Journal` and give it a row in `OPERATIONS`.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from arx_engine.entry import Entry, briefs
from arx_engine.fields import FIELDS, SEVERITIES, STATES, TYPES, Field
from arx_engine.journal import Journal
from arx_engine.limits import COMPACT_DAYS, RESUME_BUDGET
from arx_engine.search.filters import CONDITIONS
from arx_engine.storage.checkpoint import STATUSES
from arx_engine.text.clean import present

if TYPE_CHECKING:
    from arx_engine.check.waivers import Waiver
    from arx_engine.git.provenance import Provenance

Json = dict[str, Any]

_FIELDS = {field.key: field for field in FIELDS}
_ASSISTANT_ACCESS = ("read", "propose", "write")


class Parameter(NamedTuple):
    name: str
    """The keyword that the operation's call takes."""
    help: str = ""
    tool_help: str = ""
    """What an assistant is told of it. Without this, no tool has the parameter."""
    kind: Literal["text", "id", "path", "file", "filter", "count", "flag"] = "text"
    """A path is the project's, and a file is anywhere. A command may repeat a filter, which a tool takes once."""
    many: bool = False
    choices: Sequence[str] = ()
    """Only offered. The engine checks the value, so that any letter case passes and the error is the same."""
    positional: bool = False
    required: bool = False
    """On the command line, this applies only if it is positional."""
    metavar: str = ""
    """What stands for its value in help, if not its name in capitals."""
    flags: Sequence[str] = ()
    """How the option is typed, if not as its name."""
    alias: str = ""
    """What a tool calls it, if not its name."""

    @property
    def options(self) -> Sequence[str]:
        return self.flags or ["--" + self.name.rstrip("_").replace("_", "-")]

    @property
    def tool_name(self) -> str:
        return self.alias or self.name

    def schema(self) -> Json:
        """Describe the parameter as JSON Schema."""
        schema: Json = {"type": "string"}
        if self.kind == "count":
            schema = {"type": "integer", "minimum": 0}
        elif self.kind == "flag":
            schema = {"type": "boolean"}
        elif self.many:
            schema = {"anyOf": [schema, {"type": "array", "items": schema}]}
        elif self.choices:
            schema["enum"] = list(self.choices)
        return schema | {"description": self.tool_help}


class Operation(NamedTuple):
    name: str
    """As the command is typed."""
    help: str
    call: Callable[..., Any]
    """Takes a `Journal`, then the arguments by name, and returns the result."""
    parameters: Sequence[Parameter] = ()
    to_json: Callable[[Any], Json] = lambda result: result.to_json()
    to_text: Callable[[Any], str] = str
    """Gives the result as plain text. A command may style the result itself instead."""
    effect: Literal["reads", "adds", "sets", "ends", "removes"] = "reads"
    """An operation that adds or ends returns the new entry. One that sets or removes is safe to repeat."""
    access: Literal["read", "propose", "write", "person"] = "person"
    """The least that an assistant must be allowed. With "person", no assistant is ever offered it."""
    tool_title: str = ""
    tool_help: str = ""
    """Without this, the MCP server has no tool for it."""
    uses_entries: bool = True
    """Whether the caller should be warned of entries that could not be read."""

    @property
    def writes_entry(self) -> bool:
        return self.effect in ("adds", "ends")


def assistant_operations(access: str = "write") -> list[Operation]:
    """List what an assistant that may "read", "propose" or "write" is offered, with only its parameters."""
    allowed = _ASSISTANT_ACCESS[: _ASSISTANT_ACCESS.index(access) + 1]
    return [
        operation._replace(parameters=[one for one in operation.parameters if one.tool_help])
        for operation in OPERATIONS
        if operation.access in allowed
    ]


def same_subject(
    journal: Journal, title: str, body: str, paths: Iterable[str], excluding: Iterable[str]
) -> dict[str, Sequence[Entry]]:
    """Find what the writer of an entry should know of: similar active entries, and those that were tried."""
    subject: Json = {"body": body, "paths": paths, "excluding": excluding}
    return {"similar": journal.similar(title, **subject), "tried": journal.tried(title, **subject)}


# Calls and results


class Shown(NamedTuple):
    entry: Entry
    provenance: "Provenance | None"
    waivers: "Sequence[Waiver]"

    def to_json(self) -> Json:
        provenance = self.provenance and self.provenance.to_json()
        return self.entry.to_json() | present(
            provenance=provenance, waivers=[one.to_json() for one in self.waivers] or None
        )


def _show(journal: Journal, id: str) -> Shown:
    entry = journal.get(id)
    return Shown(entry, journal.provenance(entry.id), journal.waivers(entry.id) if entry.rule_texts else ())


def _written_json(entry: Entry) -> Json:
    effects = {
        "put_in_doubt": briefs(entry.effects.put_in_doubt),
        "restored": briefs(entry.effects.restored),
        "ended_rules": [rule.to_json() for rule in entry.effects.ended_rules],
    }
    return {"id": entry.id} | {key: found for key, found in effects.items() if found}


def _created(entry: Entry) -> str:
    return f"Created entry: {entry.id}"


def _superseded(entry: Entry) -> str:
    return f"Created entry: {entry.id} (supersedes {', '.join(entry.supersedes)})"


def _revised(entry: Entry) -> str:
    return f"Created entry: {entry.id} (revises {entry.revises[0]})"


def _reversed(entry: Entry) -> str:
    return f"Created tombstone: {entry.id} (reverses {entry.reverses[0]})"


# Parameters that several operations share

_argument = partial(Parameter, positional=True, required=True)
_flag = partial(Parameter, kind="flag")
_count = partial(Parameter, kind="count")
_filter = partial(Parameter, kind="filter")
_id = partial(_argument, "id", kind="id")
_type = partial(Parameter, "type", choices=TYPES)
_message = partial(Parameter, "title", flags=("-m", "--message"), alias="message")

_ANY_ID = _id(tool_help="The entry's id, or four or more digits of its hex part.")
_TITLE = _argument(
    "title",
    tool_help="The title: one short line that states the point by itself.",
    metavar="MESSAGE",
    alias="message",
)
_SPLIT = _flag(
    "split",
    "It stands beside another successor on purpose.",
    "True only if this entry is to stand beside another successor of the same entry, on purpose.",
)
_RESTORE = _flag(
    "restore",
    "Bring back what it had replaced.",
    "Also bring back what the entry had replaced. Otherwise nothing holds in its place.",
)
_ACTOR = Parameter("actor", "Who records it. [default: ARX_ACTOR, else human]")
_ALLOW_SECRET = _flag("allow_secret", "Record it though it looks like a credential.")
_LIMIT = _count("limit", "At most this many; 0 is all.", "The most to return; 0 is all.", metavar="N")
_FILTERS = (
    _filter("type", f"{', '.join(TYPES)}.", "Only entries of this type.", choices=TYPES),
    _filter(
        "state",
        f"{', '.join(STATES)}.",
        "Only entries in this state. Those that hold are active.",
        choices=STATES,
    ),
    _filter(
        "scope",
        "This scope and those below it. Repeatable, as every filter is.",
        "Only this scope and those below it: backend covers backend/auth.",
    ),
    _filter("actor", "Who recorded it."),
    _filter("since", "Dated on or after.", metavar="DATE"),
    _filter("until", "Dated on or before.", metavar="DATE"),
    _filter(
        "as_of",
        "The journal as it stood then.",
        "Answer as the journal stood at this date or time, such as 2026-03-01.",
        metavar="DATE",
    ),
    _filter("author", "Who committed it.", metavar="NAME"),
    _filter("status", "What an imported record says of itself."),
    _filter("is_", f"{', '.join(CONDITIONS)}.", metavar="WHAT", choices=CONDITIONS),
)


_SPELLINGS: dict[str, Json] = {
    "paths": {"kind": "path", "metavar": "PATH", "flags": ["--path"]},
    "forbids": {"flags": ["--forbid"]},
    "rules": {"metavar": '"KIND VALUE"', "flags": ["--rule"]},
    "severity": {"metavar": "LEVEL", "choices": SEVERITIES},
    "review_by": {"metavar": "DATE"},
}


def _field(field: Field[Any], tool_help: str = "", *, superseding: bool = False) -> Parameter:
    """Make the parameter for a field of an entry."""
    help = f"{field.help}."
    if field.many:
        tool_help = tool_help or help + (" A whole id, or a list." if field.is_link else " One, or a list.")
        help += " Repeatable."
    tool_help = tool_help or help
    if superseding and field.inherited:
        tool_help += f" By default {'those' if field.many else 'that'} of the old entries."
    parameter = Parameter(field.key, help, tool_help, many=field.many, metavar="TEXT")
    if field.is_link:
        return parameter._replace(kind="id", metavar="ID")
    return parameter._replace(**_SPELLINGS.get(field.key, {}))


def _fields(
    scope: str = "The area, such as storage or backend/auth. Reuse the journal's scopes.",
    *,
    superseding: bool = False,
) -> list[Parameter]:
    """Make a parameter for each field that a write takes, except the body."""
    others = (field for field in FIELDS if field.given and field.key not in ("scope", "body"))
    return [
        Parameter("scope", "The part of the project, such as backend/auth.", scope),
        *(_field(field, superseding=superseding) for field in others),
    ]


def _body(
    tool_help: str = "Markdown: the reasons, the options rejected and why, and what would change the answer.",
) -> list[Parameter]:
    body = Parameter("body", "The reasons, in markdown; - reads standard input.", tool_help, metavar="TEXT")
    return [body, _ALLOW_SECRET, _ACTOR]


_write = partial(Operation, effect="ends", to_json=_written_json)

OPERATIONS = (
    _write(
        "add",
        "Record a decision, an assumption, a risk or the like.",
        Journal.add,
        [
            _argument(
                "type",
                tool_help="decision: a choice among alternatives. assumption: relied on but not verified."
                " clarification: the answer to a question. blocker: stops progress. risk: a possible problem,"
                " accepted knowingly. override: goes against an earlier decision or advice. defer: put off."
                " proposal: a suggestion, not in force until a person accepts it."
                " tombstone: a removal (arx_reverse writes these).",
                choices=TYPES,
            ),
            _TITLE,
            _field(
                _FIELDS["supersedes"],
                "The whole id, or ids, of active entries that this one replaces, if no person decided them.",
            ),
            _field(
                _FIELDS["reverses"], "The whole id, or ids, of active entries that failed, if no person decided them."
            ),
            *_fields(),
            _SPLIT,
            *_body(),
        ],
        to_text=_created,
        effect="adds",
        access="propose",
        tool_title="Record an entry",
        tool_help="Record something that a later reader could not work out from the code. Search first: if an"
        " entry covers the subject, use arx_revise, arx_supersede or arx_reverse instead. Name its grounds in"
        " `rests_on`, so that it is reviewed when one of them falls. In the result, `similar` lists active"
        " entries on the same subject, and `tried` reversed ones: read them before you go on.",
    ),
    _write(
        "revise",
        "Correct or add to an entry, keeping all else and its date.",
        Journal.revise,
        [
            _id(tool_help="The whole id of the active entry to correct."),
            _message("A better title.", "The corrected title, in one line."),
            _type("[default: as it was]", "The corrected type."),
            *_fields(scope='The corrected scope; "" removes it.'),
            Parameter(
                "drop",
                "A path, rule or link to remove. Repeatable.",
                "A path, id, rule or forbidden text to remove from the entry's lists. One, or a list.",
                many=True,
                metavar="VALUE",
            ),
            *_body("Markdown that replaces the whole body."),
        ],
        to_text=_revised,
        access="write",
        tool_title="Correct an entry",
        tool_help="Correct an active entry without changing what was decided: fix its wording, or add or drop a"
        " path, ground or rule. All that you do not give is kept, with the date of the decision, and a list"
        " that you give is added to the entry's own. The result has the id of the new version. For a different"
        " decision, use arx_supersede.",
    ),
    _write(
        "supersede",
        "Replace one entry or several, keeping type, scope and paths.",
        Journal.supersede,
        [
            _argument(
                "ids",
                tool_help="The whole id, or ids, of the active entries to replace.",
                kind="id",
                many=True,
                metavar="ID...",
                alias="id",
            ),
            _message(
                "Without it, the entry is repeated: it still holds.",
                "The new title, in one line. Without it the old entry is repeated, to say that it still holds.",
            ),
            _type("[default: the old entry's]", "The new entry's type. By default the first old entry's."),
            *_fields(scope="The new entry's scope. By default the first old entry's.", superseding=True),
            _SPLIT,
            *_body(),
        ],
        to_text=_superseded,
        access="write",
        tool_title="Replace an entry",
        tool_help="Replace an active entry with a new decision, because needs changed or a better way was found."
        ' Also: resolve a blocker, risk or deferral (type "clarification"), merge duplicates or close a fork'
        " (several ids), and reinstate what a tombstone undid (the tombstone's id). The old entry stays as"
        " history; its reasons, grounds and rules do not carry over. `put_in_doubt` in the result lists what"
        " rested on it.",
    ),
    _write(
        "reverse",
        "Undo an entry that failed or was a mistake.",
        Journal.reverse,
        [
            _id(tool_help="The whole id of the active entry to undo."),
            Parameter(
                "reason",
                "Why it failed or was a mistake: the tombstone's title.",
                "Why it failed, in one line. This is the tombstone's title.",
                required=True,
                metavar="TEXT",
            ),
            _RESTORE,
            *_body("Markdown: the evidence, and what would have to change before another try."),
        ],
        to_text=_reversed,
        access="write",
        tool_title="Undo an entry",
        tool_help="Undo an active entry because it failed or was a mistake, so that nobody tries it again. This"
        " writes a tombstone and returns its id. The old entry stays as history. `put_in_doubt` in the result"
        " lists what rested on it.",
    ),
    _write(
        "resolve",
        "Close a blocker, risk or deferral with a clarification.",
        Journal.resolve,
        [_ANY_ID, _message("How it was resolved.", "How it was resolved, in one line."), *_body()],
        to_text=_superseded,
        access="write",
    ),
    _write(
        "confirm",
        "Say that an entry still holds: end a doubt, store moved paths.",
        Journal.confirm,
        [_ANY_ID, _field(_FIELDS["review_by"]), _ACTOR],
        to_text=_revised,
    ),
    _write(
        "propose",
        "Suggest a decision, which holds only once it is accepted.",
        partial(Journal.add, type="proposal"),
        [_TITLE, _field(_FIELDS["supersedes"]), *_fields(), *_body()],
        to_text=_created,
        effect="adds",
        access="propose",
    ),
    _write(
        "accept",
        "Make a proposal a decision, in place of what it challenges.",
        Journal.accept,
        [_ANY_ID, _type("[default: decision]"), _ACTOR],
        to_text=_superseded,
        access="person",
    ),
    _write(
        "reject",
        "Turn a proposal down, and keep the reason.",
        Journal.reject,
        [_ANY_ID, Parameter("reason", "Why not: the tombstone's title.", metavar="TEXT"), _RESTORE, *_body()],
        to_text=_reversed,
    ),
    Operation("review", "List what needs a person: forks, doubts, proposals and more.", Journal.review),
    Operation(
        "list",
        "List entries, newest first.",
        Journal.list,
        [*_FILTERS, _LIMIT],
        access="read",
        tool_title="List entries",
        tool_help='List entries, newest first. Before you edit a file, pass its `path` and state "active" to'
        " learn which decisions govern it; `related` adds some that may. An inactive entry comes with"
        " `current`, what holds in its place.",
    ),
    Operation(
        "search",
        "Search, and find what holds now in place of old matches.\n\n"
        'QUERY is words, "a phrase", -word, and type: state: scope: actor: author: path: status: is: since:'
        " until: as-of:",
        Journal.search,
        [
            _argument(
                "query",
                tool_help='Words (any may match; more rank higher), "a phrase", -word, and the filters type:'
                " state: scope: actor: author: status: path: since: until: as-of: is:doubt is:fork is:amended."
                " A plain question works too. Filters alone list the newest first.",
            ),
            *_FILTERS,
            _LIMIT,
            _flag(
                "exact",
                "Every version that has the words: no lineage, meaning or correction of typos.",
                "Return only entries that match themselves, and correct no typos.",
            ),
        ],
        access="read",
        tool_title="Search the journal",
        tool_help="Find what was decided, assumed or tried on a subject. Call it before you choose an approach"
        " and before you record anything. The best matches come first, and an overturned entry comes behind"
        " the one that holds in its place, even if that shares no word with the query. Act only on active"
        " entries; a proposal is not in force. `unmatched` lists words that no entry has, and a hit marked"
        " `by_meaning` has no word of the query.",
    ),
    Operation(
        "show",
        "Show one entry, with its links and reasons.",
        _show,
        [_ANY_ID],
        access="read",
        tool_title="Read an entry",
        tool_help="Read one entry in full: its reasons (`content`), its links, grounds and rules,"
        " who committed it, and `current`, what holds now. If its state is not active, follow"
        " `current` instead.",
    ),
    Operation(
        "lineage",
        "Draw an entry's whole family, oldest first.",
        Journal.lineage,
        [_ANY_ID],
        access="read",
        tool_title="Trace an entry's history",
        tool_help="Trace how a decision came to be: every entry linked to this one, oldest first, with"
        " `current`, what holds now. A long history comes in pages, each with `total` and `current`.",
    ),
    Operation(
        "check",
        "Check a change against the journal; exit 1 on an error.\n\n"
        "By default the change is the work tree against HEAD, with untracked files.",
        Journal.check,
        [
            Parameter(
                "paths",
                tool_help="Check only these files or folders.",
                kind="path",
                many=True,
                positional=True,
                metavar="[PATH]...",
            ),
            _flag("staged", "Check what would be committed.", "Check what would be committed."),
            Parameter(
                "base",
                "Check all since the work tree parted from REF, or A...B.",
                "Check all since the branch parted from this git ref, such as main, commits included.",
                metavar="REF",
            ),
            _flag(
                "all",
                "Check every line of every file that git does not ignore.",
                "Check every line of every file, changed or not. This works without git too.",
            ),
            Parameter("try_", "Show what breaks this rule in the PATHs, and save nothing.", metavar='"KIND VALUE"'),
        ],
        access="read",
        tool_title="Check a change against the journal",
        tool_help="Call this before you finish or commit. It compares the work tree with HEAD, and gives"
        " `governing`, the entries in force over the changed files, and `findings`: broken rules, citations"
        " of overturned decisions, new forks and doubts. Fix each error in the code, never by ending the"
        " entry; tell the user of the rest.",
    ),
    Operation(
        "why",
        "List the entries that govern files, most specific first.",
        Journal.why,
        [
            _argument("paths", tool_help="Files or folders.", kind="path", many=True, metavar="PATH..."),
            Parameter("state", f"{', '.join(STATES)} or all. [default: active]", choices=(*STATES, "all")),
        ],
        access="read",
    ),
    Operation(
        "changes",
        "Print what changed since a git commit, for a pull request.\n\n"
        "A...B is what B has gained since it parted from A.",
        Journal.changes,
        [
            Parameter("revision", positional=True, metavar="[REF | A...B]"),
            Parameter("base", "Since the work tree parted from this commit.", metavar="REF"),
        ],
        to_text=lambda changes: changes.to_markdown(),
    ),
    Operation(
        "checkpoint show",
        "Show the checkpoint.",
        Journal.checkpoint,
        to_json=lambda checkpoint: checkpoint.to_json() if checkpoint else {"exists": False},
        access="read",
        tool_title="Read the checkpoint",
        tool_help="Read which task is under way. If `is_stale`, confirm with the user before you take it up.",
        uses_entries=False,
    ),
    Operation(
        "checkpoint set",
        "Say which task is under way, and how it stands.",
        Journal.set_checkpoint,
        [
            _argument("task_id", tool_help="A short name for the task, or its ticket number."),
            Parameter(
                "status",
                f"{', '.join(STATUSES)}. [default: in_progress]",
                "Where the task stands. By default in_progress.",
                choices=STATUSES,
            ),
            Parameter(
                "note",
                "A few words for whoever takes over.",
                "A sentence or two for whoever takes over: what is done, and what comes next.",
                metavar="TEXT",
            ),
            _ALLOW_SECRET,
        ],
        effect="sets",
        access="propose",
        tool_title="Set the checkpoint",
        tool_help="Say which task is under way, when you begin, pause or finish a long one. There is one"
        " checkpoint, and this replaces it; `replaced` names another task that it held. Setting the same task"
        " again keeps its start time.",
        uses_entries=False,
    ),
    Operation(
        "checkpoint clear",
        "Remove the checkpoint.",
        Journal.clear_checkpoint,
        to_json=lambda _: {"success": True, "message": "Checkpoint cleared successfully"},
        to_text=lambda _: "Checkpoint cleared.",
        effect="removes",
        access="propose",
        tool_title="Clear the checkpoint",
        tool_help="Remove the checkpoint, when there is no task to come back to. Entries are not touched.",
        uses_entries=False,
    ),
    Operation(
        "resume",
        "Sum up what holds and what was undone, for an assistant.",
        Journal.resume,
        [
            _count(
                "budget",
                f"At most this long; 0 is all. [default: {RESUME_BUDGET}]",
                f"The most characters of markdown; 0 is all. Without it, up to {RESUME_BUDGET:,}.",
                metavar="CHARS",
            ),
            Parameter(
                "about",
                "Put entries on this topic first.",
                "A few words on your task. Entries on that topic come first.",
                metavar="QUERY",
            ),
        ],
        to_json=lambda markdown: {"markdown": markdown},
        access="read",
        tool_title="Catch up on the project",
        tool_help="Call this at the start of work. It gives the checkpoint, open blockers and forks, the"
        " decisions in force with the gist of their reasons, open proposals, what is in doubt, and what was"
        " tried and undone.",
    ),
    Operation(
        "import",
        "Import a folder of decision records, or a DECISIONS.md.\n\n"
        "The records are never changed. Without PATH, import what has changed in all that was imported before.",
        Journal.import_adrs,
        [
            Parameter("directory", kind="file", positional=True, metavar="[PATH]"),
            _flag("dry_run", "Only say what would be imported."),
        ],
        effect="sets",
    ),
    Operation(
        "export",
        "Print the journal as a decision log, JSON or a Mermaid graph.",
        Journal.export,
        [
            Parameter(
                "format",
                "markdown, json, mermaid. [default: markdown]",
                choices=("markdown", "json", "mermaid"),
            ),
            *_FILTERS,
        ],
    ),
    Operation(
        "site",
        "Write the journal as a static website.\n\n"
        "DIR must be new, empty, or a site that this command wrote, which it then replaces.",
        Journal.site,
        [
            _argument("directory", kind="file", metavar="DIR"),
            Parameter("title", "The name on every page. [default: Decision journal]", metavar="TEXT"),
            *_FILTERS,
        ],
    ),
    Operation("init", "Create the journal. Any first write does this too.", Journal.init, effect="sets"),
    Operation(
        "meaning",
        "Switch search by meaning on or off, or say how it stands.\n\n"
        "`on` fetches a small English model (23 MB), remembers it for you in all projects, and embeds this"
        " journal. MODEL names another: an ONNX model on the Hugging Face hub, or a folder. No journal text"
        " leaves this machine.",
        Journal.meaning,
    ),
    Operation(
        "compact",
        "Move old inactive entries to the archive.",
        Journal.compact,
        [
            _count(
                "older_than",
                f"0 moves every inactive entry. [default: {COMPACT_DAYS}]",
                f"Move only entries older than this many days; 0 is all. Without it, {COMPACT_DAYS}.",
                metavar="DAYS",
            ),
            _flag("dry_run", "Only say what would move.", "Count what would move, and change nothing."),
        ],
        effect="removes",
        access="write",
        tool_title="Archive old inactive entries",
        tool_help="Move old superseded and reversed entries from their files into the archive, where they can"
        " still be found and read. It changes many files in git: do it only when the user asks, and on the"
        " main branch.",
    ),
    Operation(
        "doctor",
        "Check the journal, and say how to fix each problem.",
        Journal.doctor,
        [_flag("fix", "Fix what can be fixed without losing anything.")],
        effect="sets",
    ),
    Operation(
        "redact",
        "Replace a text by [redacted] in every title, body and note.\n\n"
        "TEXT needs eight characters or more. Give - to read it from standard input, which keeps it out of"
        " your shell's history.",
        Journal.redact,
        [_argument("text")],
        effect="removes",
        access="person",
    ),
)
