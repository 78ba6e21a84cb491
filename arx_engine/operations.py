"""Every operation, declared once. The commands, the MCP tools and Pi's tool are all built from this table.

To add one, write its method of `Journal` and give it a row in `OPERATIONS`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from arx_engine.entry import Entry
from arx_engine.fields import FIELDS, SEVERITIES, STATES, SUGGESTION_KINDS, TYPES, Field
from arx_engine.journal import Journal
from arx_engine.limits import COMPACT_DAYS, RESUME_BUDGET, SUGGESTIONS
from arx_engine.search.filters import CONDITIONS
from arx_engine.storage.checkpoint import STATUSES
from arx_engine.text.clean import present

if TYPE_CHECKING:
    from arx_engine.check.waivers import Waiver
    from arx_engine.git.provenance import Provenance
    from arx_engine.suggest.answers import Answer

Json = dict[str, Any]

_FIELDS = {field.key: field for field in FIELDS}
_ASSISTANT_ACCESS = ("read", "propose", "write")


class Parameter(NamedTuple):
    name: str
    """The keyword that the operation's call takes."""
    help: str = ""
    tool_help: str | None = None
    """What an assistant is told of it, which is nothing if its name says enough. With None, no tool has it."""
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
    mostly_one: bool = False
    """Whether a tool's schema offers one text as well as a list. The server takes either for any list."""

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
            schema = {"type": "integer"}
        elif self.kind == "flag":
            schema = {"type": "boolean"}
        elif self.many:
            listed = {"type": "array", "items": schema}
            schema = {"anyOf": [schema, listed]} if self.mostly_one else listed
        elif self.choices:
            schema["enum"] = list(self.choices)
        return schema | present(description=self.tool_help or None)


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
        operation._replace(parameters=[one for one in operation.parameters if one.tool_help is not None])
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


def _answers_json(answers: "Sequence[Answer]") -> Json:
    """Give the first answer as any write does, and all of them in a list."""
    return answers[0].to_json() | {"answers": [answer.to_json() for answer in answers]}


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

_ANY_ID = _id(tool_help="")
_IDS_OR_KEYS = _argument("ids", kind="id", many=True, metavar="KEY|ID...")
_TITLE = _argument("title", tool_help="The point, in one short line.", metavar="MESSAGE", alias="message")
_SPLIT = _flag("split", "It stands beside another successor on purpose.", "")
_RESTORE = _flag("restore", "Bring back what it had replaced.", "Bring back what it had replaced.")
_ACTOR = Parameter("actor", "Who records it. [default: ARX_ACTOR, else human]")
_ALLOW_SECRET = _flag("allow_secret", "Record it though it looks like a credential.")
_LIMIT = _count("limit", "At most this many; 0 is all.", "", metavar="N")
_FILTERS = (
    _filter("type", f"{', '.join(TYPES)}.", "", choices=TYPES),
    _filter("state", f"{', '.join(STATES)}.", "", choices=STATES),
    _filter("scope", "This scope and those below it. Repeatable, as every filter is.", ""),
    _filter("actor", "Who recorded it."),
    _filter("since", "Dated on or after.", metavar="DATE"),
    _filter("until", "Dated on or before.", metavar="DATE"),
    _filter("as_of", "The journal as it stood then.", "A date.", metavar="DATE"),
    _filter("author", "Who committed it.", metavar="NAME"),
    _filter("status", "What an imported record says of itself."),
    _filter("is_", f"{', '.join(CONDITIONS)}.", metavar="WHAT", choices=CONDITIONS),
    _filter("journal", "From this inherited, nested or included journal; . is its own.", metavar="NAME"),
)
_PUBLISHING_FILTERS = (
    *_FILTERS[:-1],
    _filter("journal", "Publish this other journal's entries too; all is every one.", metavar="NAME"),
)


_SPELLINGS: dict[str, Json] = {
    "paths": {"kind": "path", "metavar": "PATH", "flags": ["--path"]},
    "forbids": {"flags": ["--forbid"]},
    "rules": {"metavar": '"KIND VALUE"', "flags": ["--rule"]},
    "severity": {"metavar": "LEVEL", "choices": SEVERITIES},
    "review_by": {"metavar": "DATE"},
}


_FIELD_HELP = {
    "scope": "An area, such as api/auth.",
    "body": "Markdown: the reasons, and the options rejected.",
    "challenges": "Ids that this proposal would replace.",
    "rests_on": "Ids that it depends on. It is reviewed when one falls.",
    "amends": "Ids that it changes in part.",
    "paths": "Files, folders or globs that it governs; ! excludes.",
    "forbids": "Literal texts to keep out of the code.",
    "rules": "no-import NAME, no-command WORDS, no-pattern REGEX, must-have TEXT or no-edit.",
    "severity": "Of its rules.",
    "review_by": "A date, or a time such as 3m.",
}
"""What an assistant is told of each field. Every conversation pays for these, so only arx_add has them."""


def _field(field: Field[Any], tool_help: str = "") -> Parameter:
    """Make the parameter for a field of an entry."""
    help = f"{field.help}. Repeatable." if field.many else f"{field.help}."
    parameter = Parameter(field.key, help, tool_help, many=field.many, metavar="TEXT")
    if field.is_link:
        return parameter._replace(kind="id", metavar="ID", mostly_one=not field.given)
    return parameter._replace(**_SPELLINGS.get(field.key, {}))


def _fields(told: Mapping[str, str] = {}) -> list[Parameter]:
    """Make a parameter for each field that a write takes, except the body."""
    others = (field for field in FIELDS if field.given and field.key not in ("scope", "body"))
    return [
        Parameter("scope", "The part of the project, such as backend/auth.", told.get("scope", "")),
        *(_field(field, told.get(field.key, "")) for field in others),
    ]


def _body(tool_help: str = "") -> list[Parameter]:
    body = Parameter("body", "The reasons, in markdown; - reads standard input.", tool_help, metavar="TEXT")
    return [body, _ALLOW_SECRET, _ACTOR]


_write = partial(Operation, effect="ends", to_json=Entry.written_json)

OPERATIONS = (
    _write(
        "add",
        "Record a decision, an assumption, a risk or the like.",
        Journal.add,
        [
            _argument(
                "type",
                tool_help="assumption: relied on, unverified. override: against a decision or advice. defer: put off."
                " proposal: not in force until a person accepts it.",
                choices=TYPES,
            ),
            _TITLE,
            _field(_FIELDS["supersedes"]),
            _field(_FIELDS["reverses"]),
            *_fields(_FIELD_HELP),
            _SPLIT,
            Parameter(
                "evidence",
                "A commit or a suggestion's key, which must hold all that the body quotes.",
                "A commit, or a suggestion's key. It must hold each `>` line of the body.",
                metavar="COMMIT|KEY",
            ),
            *_body(_FIELD_HELP["body"]),
        ],
        to_text=_created,
        effect="adds",
        access="propose",
        tool_title="Record an entry",
        tool_help="Record what a later reader could not work out from the code. Search first. Read `similar` and"
        " `tried` in the result. Writes take whole ids.",
    ),
    _write(
        "revise",
        "Correct or add to an entry, keeping all else and its date.",
        Journal.revise,
        [
            _ANY_ID,
            _message("A better title.", ""),
            _type("[default: as it was]", ""),
            *_fields(),
            Parameter(
                "drop",
                "A path, rule or link to remove. Repeatable.",
                "Paths, ids or rules to remove.",
                many=True,
                metavar="VALUE",
            ),
            *_body(),
        ],
        to_text=_revised,
        access="write",
        tool_title="Correct an entry",
        tool_help="Correct an active entry without changing what was decided. Inputs are as for arx_add: a text"
        " replaces, a list is added to, and all else is kept.",
    ),
    _write(
        "supersede",
        "Replace one entry or several, keeping type, scope and paths.",
        Journal.supersede,
        [
            _argument("ids", tool_help="", kind="id", many=True, mostly_one=True, metavar="ID...", alias="id"),
            _message("Without it, the entry is repeated: it still holds.", ""),
            _type("[default: the old entry's]", ""),
            *_fields(),
            _SPLIT,
            *_body(),
        ],
        to_text=_superseded,
        access="write",
        tool_title="Replace an entry",
        tool_help="Replace active entries with a new decision. Inputs are as for arx_add; only type, scope and paths"
        ' carry over. Type "clarification" resolves a blocker, risk or deferral. A tombstone\'s id reinstates what it'
        " undid. Without `message`, it confirms the entry.",
    ),
    _write(
        "reverse",
        "Undo an entry that failed or was a mistake.",
        Journal.reverse,
        [
            _ANY_ID,
            Parameter(
                "reason",
                "Why it failed or was a mistake: the tombstone's title.",
                "Why it failed, in one line.",
                required=True,
                metavar="TEXT",
            ),
            _RESTORE,
            *_body(),
        ],
        to_text=_reversed,
        access="write",
        tool_title="Undo an entry",
        tool_help="Undo an active entry that failed or was a mistake, so that nobody tries it again.",
    ),
    _write(
        "resolve",
        "Close a blocker, risk or deferral with a clarification.",
        Journal.resolve,
        [_ANY_ID, _message("How it was resolved.", ""), *_body()],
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
    Operation(
        "suggest",
        "List decisions that the repository shows and the journal lacks.\n\n"
        "They come from decision records, instruction files and the history, best first. Nothing is written until"
        " you accept one.",
        Journal.suggest,
        [
            Parameter("kind", f"{', '.join(SUGGESTION_KINDS)}.", "", choices=SUGGESTION_KINDS),
            _LIMIT._replace(help=f"At most this many; 0 is all. [default: {SUGGESTIONS}]"),
        ],
        access="read",
        tool_title="Find unrecorded decisions",
        tool_help="List decisions that the repository shows and the journal lacks, best first. Some commits are only"
        " fixes. To record one, give its key to arx_add as `evidence`.",
    ),
    Operation(
        "accept",
        "Say yes to suggestions, proposals or assistants' entries.\n\n"
        "A suggestion becomes an entry, a proposal a decision in place of what it challenges, and an assistant's entry"
        " yours.",
        Journal.accept_all,
        [
            _IDS_OR_KEYS,
            _type("[default: decision, or an assistant's entry's own]"),
            Parameter("reason", "Why; it is added to the body.", metavar="TEXT"),
            _ACTOR,
        ],
        to_json=_answers_json,
        effect="sets",
    ),
    Operation(
        "dismiss",
        "Say no to suggestions, or clear away an assistant's junk.\n\n"
        "Neither comes back. Whatever the junk had ended holds again.",
        Journal.dismiss_all,
        [_IDS_OR_KEYS, _ACTOR],
        to_json=_answers_json,
        effect="sets",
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
        tool_help='List entries, newest first. Before you edit a file, pass its `path` and state "active" to learn what'
        " governs it.",
    ),
    Operation(
        "search",
        "Search, and find what holds now in place of old matches.\n\n"
        'QUERY is words, "a phrase", -word, and type: state: scope: actor: author: path: status: is: since:'
        " until: as-of: journal:",
        Journal.search,
        [
            _argument(
                "query",
                tool_help='Words or a question, "a phrase", -word, actor: author: path: since: until: journal:'
                " is:doubt.",
            ),
            *_FILTERS,
            _LIMIT,
            _flag(
                "exact",
                "Every version that has the words: no lineage, meaning or correction of typos.",
                "No successors, and no fixing of typos.",
            ),
        ],
        access="read",
        tool_title="Search the journal",
        tool_help="Find what was decided, assumed or tried, before you choose an approach or record anything. What"
        " holds now comes before what it replaced. Act only on active entries.",
    ),
    Operation(
        "show",
        "Show one entry, with its links and reasons.",
        _show,
        [_ANY_ID],
        access="read",
        tool_title="Read an entry",
        tool_help="Read one entry in full. If it is not active, follow `current`.",
    ),
    Operation(
        "lineage",
        "Draw an entry's whole family, oldest first.",
        Journal.lineage,
        [_ANY_ID],
        access="read",
        tool_title="Trace an entry's history",
        tool_help="List all that an entry replaced and was replaced by, oldest first.",
    ),
    Operation(
        "check",
        "Check a change against the journal; exit 1 on an error.\n\n"
        "By default the change is the work tree against HEAD, with untracked files.",
        Journal.check,
        [
            Parameter(
                "paths",
                tool_help="",
                kind="path",
                many=True,
                positional=True,
                metavar="[PATH]...",
            ),
            _flag("staged", "Check what would be committed.", ""),
            Parameter(
                "base",
                "Check all since the work tree parted from REF, or A...B.",
                "Also check the commits since this ref.",
                metavar="REF",
            ),
            _flag(
                "all",
                "Check every line of every file that git does not ignore.",
                "Check every file.",
            ),
            Parameter("try_", "Show what breaks this rule in the PATHs, and save nothing.", metavar='"KIND VALUE"'),
        ],
        access="read",
        tool_title="Check a change against the journal",
        tool_help="Check your uncommitted change against the journal before you finish. Fix each error in the code,"
        " never by ending the entry; tell the user of the rest.",
    ),
    Operation(
        "why",
        "List the entries that govern files, most specific first.",
        Journal.why,
        [
            _argument("paths", tool_help="", kind="path", many=True, metavar="PATH..."),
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
        tool_help="Read which task is under way. If `is_stale`, ask the user first.",
        uses_entries=False,
    ),
    Operation(
        "checkpoint set",
        "Say which task is under way, and how it stands.",
        Journal.set_checkpoint,
        [
            _argument("task_id", tool_help=""),
            Parameter(
                "status",
                f"{', '.join(STATUSES)}. [default: in_progress]",
                "",
                choices=STATUSES,
            ),
            Parameter(
                "note",
                "A few words for whoever takes over.",
                "What is done, and what comes next.",
                metavar="TEXT",
            ),
            _ALLOW_SECRET,
        ],
        effect="sets",
        access="propose",
        tool_title="Set the checkpoint",
        tool_help="Say which task is under way, when you begin, pause or finish a long one.",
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
        tool_help="Remove the checkpoint.",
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
                "Characters; 0 is all.",
                metavar="CHARS",
            ),
            Parameter(
                "about",
                "Put entries on this topic first.",
                "A topic to put first.",
                metavar="QUERY",
            ),
        ],
        to_json=lambda markdown: {"markdown": markdown},
        access="read",
        tool_title="Catch up on the project",
        tool_help="Call this at the start of work: it sums up what holds, what is open, and what was undone.",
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
        "include",
        "Keep a pinned copy of another journal, whose rules then apply here.\n\n"
        "SOURCE is a git URL or a folder. Commit the copy, which is in .arx/included/. With no argument, list the"
        " copies.",
        Journal.include,
        [
            Parameter("source", positional=True, metavar="[SOURCE | NAME]"),
            Parameter("name", "What to call it here.", flags=["--as"]),
            Parameter("ref", "The branch, tag or commit to copy. [default: the source's HEAD]"),
            _flag("update", "Refresh every copy, or the one named, and say what changed."),
            _flag("check", "Write nothing, and exit with 1 if a copy is behind its source."),
            Parameter("remove", "Drop this copy.", metavar="NAME"),
        ],
        to_text=lambda inclusions: inclusions.to_text(),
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
            *_PUBLISHING_FILTERS,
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
            *_PUBLISHING_FILTERS,
        ],
    ),
    Operation("init", "Create the journal, and say what there is to fill it with.", Journal.init, effect="sets"),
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
                f"Days; by default {COMPACT_DAYS}.",
                metavar="DAYS",
            ),
            _flag("dry_run", "Only say what would move.", ""),
        ],
        effect="removes",
        access="write",
        tool_title="Archive old inactive entries",
        tool_help="Archive old inactive entries. Only when the user asks, and on the main branch.",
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
