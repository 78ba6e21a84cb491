"""The table of clients: the files that each reads, the events that it sends, and the answers that it takes.

Setup, the hooks and the server know a client only by its row. The files get committed, so they hold no path that
exists on only one machine.
"""

from collections.abc import Mapping
from enum import Flag, IntEnum, auto
from typing import Any, NamedTuple

Json = dict[str, Any]

SERVER_NAME = "arx"
PROGRAM = "arx-mcp"
PAGE_BYTES = 40_000

# Placeholders in an answer's template, for the event's name and for what arx has to say.
EVENT, TEXT = "<event>", "<text>"


class Access(IntEnum):
    """What the assistant may do to the journal. A higher value is stricter."""

    WRITE = 0
    PROPOSE = 1
    READ = 2

    @property
    def flags(self) -> list[str]:
        return {Access.WRITE: [], Access.PROPOSE: ["--propose-only"], Access.READ: ["--read-only"]}[self]


class Duty(Flag):
    """What a hook can do at an event."""

    RESUME = auto()
    REFUSE = auto()
    REFUSE_COMMAND = auto()
    REMIND = auto()
    PROMPT = auto()
    STOP = auto()


class Server(NamedTuple):
    """How the client is told to start the MCP server."""

    files: tuple[str, ...]
    """The client reads the first of these that exists."""
    key: str
    """The key under which the file lists servers."""
    template: Json

    def entry(self, flags: list[str]) -> Json:
        """Return the server's settings, with the flags added to its arguments."""
        return {key: value + flags if isinstance(value, list) else value for key, value in self.template.items()}


class Answers(NamedTuple):
    """The template of each kind of answer that a hook gives."""

    # This holds no permission decision, so the client still asks the user whatever it would have asked.
    context: Json = {"hookSpecificOutput": {"hookEventName": EVENT, "additionalContext": TEXT}}
    refusal: Json = {
        "hookSpecificOutput": {"hookEventName": EVENT, "permissionDecision": "deny", "permissionDecisionReason": TEXT}
    }
    go_on: Json = {"decision": "block", "reason": TEXT}
    """Keeps an assistant from stopping."""
    notice: Json | None = {"systemMessage": TEXT}
    """A message for the user, in a client that can show one."""
    nothing: Json | None = None
    """What to print when there is nothing to say."""
    prompt_passes: Json | None = None


class Hooks(NamedTuple):
    """The events that the client sends to a hook, and how it takes the answers."""

    events: Mapping[str, Duty]
    reads: tuple[str, ...]
    """The tools that read a file."""
    edits: tuple[str, ...]
    """The tools that change one."""
    shells: tuple[str, ...] = ()
    """The tools that run a command. A client with none has an event of its own for that."""
    answers: Answers = Answers()
    context_bytes: int = PAGE_BYTES
    """The most that the client passes on whole to its model."""
    keeps_resume_text: bool = False
    """Whether a continued conversation still holds its resume text, so that the same one must not be sent again."""
    forgets_at: tuple[str, ...] = ("compact", "clear")
    """The values of a start event's `source` that mean that the conversation has lost what it was told."""
    guesses_paths: bool = False
    """Whether it takes `@src/a.py` and `a.py` for `src/a.py`."""
    unnamed_events: Mapping[str, str] = {}
    """The events that it sends without a name: a key that only such an event has, and the name."""
    guest: tuple[str, "Hooks"] | None = None
    """Another client that runs these hooks too: a key that only its events have, and its own row."""

    def tools_for(self, event: str) -> tuple[str, ...]:
        duty = self.events[event]
        reads = self.reads if Duty.REMIND in duty else ()
        edits = self.edits if duty & (Duty.REMIND | Duty.REFUSE) else ()
        return reads + edits + (self.shells if Duty.REFUSE_COMMAND in duty else ())

    @property
    def events_for_the_stop(self) -> list[str]:
        """The stop itself, and the prompts, which are looked at only for its sake."""
        return [event for event, duty in self.events.items() if duty in (Duty.PROMPT, Duty.STOP)]

    @property
    def stop_event(self) -> str | None:
        return next((event for event, duty in self.events.items() if duty is Duty.STOP), None)


class HooksFile(NamedTuple):
    """The JSON file that lists the client's hooks."""

    file: str
    grouped: bool = True
    """Whether an event lists groups of commands, each with its matcher, rather than commands."""
    version: int | None = None
    here_document: bool = False
    """Whether the client appends the event to the command, so that only the command's last program gets it."""


class Permissions(NamedTuple):
    """The list of tools that run without a prompt, in a client that ignores their annotations."""

    file: str
    keys: tuple[str, ...]
    prefix: str


class Client(NamedTuple):
    name: str
    next_step: str
    hooks: Hooks
    server: Server | None = None
    hooks_file: HooksFile | None = None
    plugin: str | None = None
    """Where `plugins/NAME.js` goes, for a client whose hooks are code."""
    permissions: Permissions | None = None
    skill: str = ".agents/skills/arx/SKILL.md"
    page_bytes: Mapping[str, int] = {}
    """The longest result of a tool that it passes on whole, keyed by part of the name that it tells the server.

    Codex cuts the middle out of a longer one; VS Code and Copilot put it in a file and show only where that is.
    """

    @property
    def hook_command(self) -> str:
        return f"{PROGRAM} hook {self.name}"


_PLAIN = {"command": PROGRAM, "args": []}
_TYPED = {"type": "stdio", **_PLAIN}
# An editor may start the server outside the project.
_IN_WORKSPACE = _TYPED | {"args": ["--root", "${workspaceFolder}"]}

_REFUSE = Duty.REFUSE | Duty.REFUSE_COMMAND
_CLAUDE_EVENTS = {
    "SessionStart": Duty.RESUME,
    "SubagentStart": Duty.RESUME,
    "UserPromptSubmit": Duty.PROMPT,
    "PreToolUse": _REFUSE | Duty.REMIND,
    "Stop": Duty.STOP,
}
# Our own plugins send these. They put the resume text in the system prompt, and a reminder in a tool's result.
_PLUGIN_EVENTS = {"SessionStart": Duty.RESUME, "PreToolUse": _REFUSE, "PostToolUse": Duty.REMIND}

# Copilot and VS Code's Local harness both run all of `.github/hooks`. The first documents flat answers and the
# second nested ones, so an answer holds both.
_GITHUB_HOOKS = Hooks(
    _CLAUDE_EVENTS | {"userPromptTransformed": Duty.PROMPT},
    reads=("Read", "read_file"),
    edits=(
        "Edit",
        "Write",
        "create_file",
        "replace_string_in_file",
        "multi_replace_string_in_file",
        "insert_edit_into_file",
        "apply_patch",
        "edit_notebook_file",
    ),
    shells=("Bash", "run_in_terminal"),
    answers=Answers(
        go_on=Answers().go_on | {"hookSpecificOutput": {"hookEventName": EVENT, **Answers().go_on}},
        context=Answers().context | {"additionalContext": TEXT},
        refusal=Answers().refusal | {"permissionDecision": "deny", "permissionDecisionReason": TEXT},
    ),
    context_bytes=10_000,
    forgets_at=("resume",),
    unnamed_events={"agentName": "SubagentStart", "transformedPrompt": "userPromptTransformed"},
)

_CLIENTS = (
    Client(
        "claude-code",
        "Start Claude Code in this project, and approve the arx server when it asks.",
        Hooks(
            _CLAUDE_EVENTS,
            reads=("Read",),
            edits=("Edit", "MultiEdit", "Write", "NotebookEdit"),
            shells=("Bash",),
            guest=("timestamp", _GITHUB_HOOKS),
        ),
        Server((".mcp.json",), "mcpServers", _TYPED),
        HooksFile(".claude/settings.json"),
        permissions=Permissions(".claude/settings.json", ("permissions", "allow"), "mcp__arx__"),
        skill=".claude/skills/arx/SKILL.md",
    ),
    Client(
        "codex",
        "Start Codex in this project, trust the project, and then trust the arx hooks in /hooks.",
        Hooks(
            _CLAUDE_EVENTS,
            reads=(),
            edits=("apply_patch",),
            shells=("Bash",),
            context_bytes=10_000,
            keeps_resume_text=True,
        ),
        Server((".codex/config.toml",), "mcp_servers", _PLAIN),
        HooksFile(".codex/hooks.json"),
        page_bytes={"codex": 10_000},
    ),
    Client(
        "copilot",
        "Start Copilot CLI in this project, and trust the folder when it asks.",
        _GITHUB_HOOKS,
        Server((".mcp.json", ".github/mcp.json"), "mcpServers", _TYPED),
        HooksFile(".github/hooks/arx-copilot.json", grouped=False, version=1),
        page_bytes={"copilot": 8000},
    ),
    Client(
        "cursor",
        "Open this folder in Cursor, and switch the arx server on in its MCP settings.",
        Hooks(
            {
                "sessionStart": Duty.RESUME,
                "beforeSubmitPrompt": Duty.PROMPT,
                "preToolUse": Duty.REFUSE,
                "beforeShellExecution": Duty.REFUSE_COMMAND,
                "postToolUse": Duty.REMIND,
                "stop": Duty.STOP,
            },
            reads=("Read",),
            edits=("Write", "StrReplace"),
            answers=Answers(
                context={"additional_context": TEXT},
                refusal={"permission": "deny", "user_message": TEXT, "agent_message": TEXT},
                go_on={"followup_message": TEXT},
                notice=None,
                nothing={},
                prompt_passes={"continue": True},
            ),
        ),
        Server((".cursor/mcp.json",), "mcpServers", _IN_WORKSPACE),
        HooksFile(".cursor/hooks.json", grouped=False, version=1, here_document=True),
    ),
    Client(
        "gemini",
        "Start Gemini CLI in this folder, and trust the folder when it asks.",
        Hooks(
            {
                "SessionStart": Duty.RESUME,
                "BeforeAgent": Duty.PROMPT,
                "BeforeTool": _REFUSE,
                "AfterTool": Duty.REMIND,
                "AfterAgent": Duty.STOP,
            },
            reads=("read_file",),
            edits=("replace", "write_file"),
            shells=("run_shell_command",),
            answers=Answers(refusal={"decision": "deny", "reason": TEXT}, go_on={"decision": "deny", "reason": TEXT}),
            guesses_paths=True,
        ),
        Server((".gemini/settings.json",), "mcpServers", _PLAIN),
        HooksFile(".gemini/settings.json"),
        # No permissions: a project's `tools.allowed` would replace the user's own list.
    ),
    Client(
        "opencode",
        "Start OpenCode in this project.",
        Hooks(
            _PLUGIN_EVENTS,
            reads=("read",),
            edits=("edit", "write", "apply_patch", "patch"),
            shells=("bash", "shell"),
            answers=Answers(notice=None),
        ),
        Server(("opencode.json", "opencode.jsonc"), "mcp", {"type": "local", "command": [PROGRAM]}),
        plugin=".opencode/plugins/arx.js",
    ),
    Client(
        "pi",
        "Start Pi in this folder, and trust the project when it asks.",
        Hooks(_PLUGIN_EVENTS | {"Stop": Duty.STOP}, reads=("read",), edits=("edit", "write"), shells=("bash",)),
        plugin=".pi/extensions/arx.js",
    ),
    Client(
        "vscode",
        "Open this folder in VS Code, and trust the arx server when it asks.",
        _GITHUB_HOOKS,
        Server((".vscode/mcp.json",), "servers", _IN_WORKSPACE),
        HooksFile(".github/hooks/arx.json", grouped=False, version=1),
        page_bytes={"visual studio code": 8000, "code - oss": 8000},
    ),
)
CLIENTS = {client.name: client for client in _CLIENTS}
