// The arx decision journal for Pi: a `journal` tool and the hooks. `arx-mcp setup pi` writes this file.
// The tool runs `arx`, and `arx-mcp hook` decides what the hooks say.
import { execFile } from "node:child_process";

const ACCESS = "write";
const CHECKS_AT_STOP = true;

const LEVELS = ["read", "propose", "write"];
const MOST_CHARS = 40000;

// Generated from arx's table of operations. `needs` are a command's arguments, in order, and `takes` its options.
// <table>
const ACTIONS = {
  add: {"level": "propose", "needs": ["type", "message"], "takes": ["scope", "rests_on", "amends", "paths", "forbids", "rules", "severity", "review_by", "evidence", "body"]},
  revise: {"level": "write", "needs": ["id"], "takes": ["message", "type", "scope", "rests_on", "amends", "paths", "forbids", "rules", "severity", "review_by", "drop", "body"]},
  supersede: {"level": "write", "needs": ["id"], "takes": ["message", "type", "scope", "rests_on", "amends", "paths", "forbids", "rules", "severity", "review_by", "body"]},
  reverse: {"level": "write", "needs": ["id"], "takes": ["reason", "body"]},
  resolve: {"level": "write", "needs": ["id"], "takes": ["message", "body"]},
  propose: {"level": "propose", "needs": ["message"], "takes": ["scope", "challenges", "rests_on", "paths", "forbids", "rules", "severity", "review_by", "body"]},
  suggest: {"level": "read", "needs": [], "takes": ["kind", "limit"]},
  list: {"level": "read", "needs": [], "takes": ["type", "state", "scope", "limit"]},
  search: {"level": "read", "needs": ["query"], "takes": ["type", "state", "scope", "limit"]},
  show: {"level": "read", "needs": ["id"], "takes": []},
  lineage: {"level": "read", "needs": ["id"], "takes": []},
  check: {"level": "read", "needs": [], "takes": []},
  why: {"level": "read", "needs": ["paths"], "takes": []},
  checkpoint_show: {"level": "read", "needs": [], "takes": []},
  checkpoint_set: {"level": "propose", "needs": ["task_id"], "takes": ["status", "note"]},
  checkpoint_clear: {"level": "propose", "needs": [], "takes": []},
  resume: {"level": "read", "needs": [], "takes": ["about"]},
  compact: {"level": "write", "needs": [], "takes": ["older_than"]},
};
const OPTIONS = {
  rests_on: "--rests-on",
  paths: "--path",
  forbids: "--forbid",
  rules: "--rule",
  review_by: "--review-by",
  older_than: "--older-than",
};
const PARAMETERS = {
  type: {"type": "string", "description": "decision, assumption, clarification, blocker, risk, override or defer"},
  message: {"type": "string", "description": "The point, in one short line"},
  scope: {"type": "string", "description": "An area, such as api/auth"},
  rests_on: {"type": "array", "items": {"type": "string"}, "description": "Ids that it depends on. It is reviewed when one falls"},
  amends: {"type": "array", "items": {"type": "string"}, "description": "Ids that it changes in part"},
  paths: {"type": "array", "items": {"type": "string"}, "description": "Files, folders or globs, from the working directory"},
  forbids: {"type": "array", "items": {"type": "string"}, "description": "Literal texts to keep out of the code"},
  rules: {"type": "array", "items": {"type": "string"}, "description": "no-import NAME, no-command WORDS, no-pattern REGEX, must-have TEXT or no-edit"},
  severity: {"type": "string", "description": "Of its rules: error, warning, note"},
  review_by: {"type": "string", "description": "A date, or a time such as 3m"},
  evidence: {"type": "string", "description": "A commit, or a suggestion's key. It must hold each `>` line of the body"},
  body: {"type": "string", "description": "Markdown: the reasons, and the options rejected"},
  id: {"type": "string", "description": "An entry's id. To supersede several, part them with spaces"},
  drop: {"type": "array", "items": {"type": "string"}, "description": "Paths, ids or rules to remove"},
  reason: {"type": "string", "description": "Why it failed, in one line"},
  challenges: {"type": "array", "items": {"type": "string"}},
  kind: {"type": "string", "description": "records, instruction, dependency, revert, commit, path"},
  limit: {"type": "integer", "description": "By default 20"},
  state: {"type": "string", "description": "active, superseded, reversed"},
  query: {"type": "string", "description": "Words or a question, \"a phrase\", -word, actor: author: path: since: until: journal: is:doubt"},
  task_id: {"type": "string"},
  status: {"type": "string", "description": "in_progress, paused, completed, failed"},
  note: {"type": "string", "description": "What is done, and what comes next"},
  about: {"type": "string", "description": "A topic to put first"},
  older_than: {"type": "integer", "description": "Days; by default 30"},
};
// </table>

const allows = (level) => LEVELS.indexOf(level) <= LEVELS.indexOf(ACCESS);
// An amendment can lift a person's rule, and a rule binds everyone, so without write access `add` takes only these.
const HARMLESS = ["scope", "body", "paths", "rests_on", "review_by", "evidence"];
const needsWrite = (name, key) => name === "add" && !HARMLESS.includes(key);
const offered = Object.entries(ACTIONS)
  .filter(([, { level }]) => allows(level))
  .map(([name, { needs, takes }]) => {
    const run = [...name.split("_"), name === "resume" ? "--print" : "--json"];
    return { name, needs, takes: takes.filter((key) => allows("write") || !needsWrite(name, key)), run };
  });
const usage = ({ name, needs, takes }) => `${name}(${[...needs, ...takes.map((key) => `${key}?`)].join(", ")})`;

function run(program, args, input, options) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { maxBuffer: Infinity, ...options }, (error, output, errors) =>
      resolve({ error, output, errors }),
    );
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  });
}

function option(key, value) {
  const flag = OPTIONS[key] ?? `--${key}`;
  if (PARAMETERS[key].type === "boolean") return value ? flag : [];
  return `${flag}=${value}`;
}

/** Return the arguments for `arx`. No value can be read as an option, and the body goes to standard input. */
function commandLine(name, given) {
  const action = offered.find((one) => one.name === name);
  if (!action) throw new Error(`The actions are ${offered.map(usage).join(", ")}.`);
  const { needs, takes } = action;
  const values = { ...(takes.includes("limit") && { limit: 20 }), ...given };
  if (needs.some((key) => !(key in values)) || Object.keys(values).some((key) => ![...needs, ...takes].includes(key))) {
    throw new Error(`Call it as ${usage(action)}.`);
  }
  if (values.body) values.body = "-";
  if (values.id) values.id = values.id.trim().split(/[\s,]+/);
  const options = takes.flatMap((key) => [values[key] ?? []].flat().flatMap((value) => option(key, value)));
  return [...action.run, ...options, "--", ...needs.flatMap((key) => values[key])];
}

const journal = {
  name: "journal",
  label: "Journal",
  description:
    "Read and keep the project's arx decision journal: why things are as they are, and what was tried and undone." +
    " Where the arx skill names a tool such as arx_search, use the action of that name here. Actions: " +
    offered.map(usage).join(", "),
  promptSnippet: "Read and keep the project's decision journal",
  promptGuidelines: [
    "Search the journal before you choose an approach, record what is decided, and run its check before you finish.",
  ],
  parameters: {
    type: "object",
    required: ["action"],
    properties: {
      action: { type: "string", enum: offered.map(({ name }) => name) },
      ...Object.fromEntries(offered.flatMap(({ needs, takes }) => [...needs, ...takes]).map((key) => [key, PARAMETERS[key]])),
    },
  },
  async execute(_, { action, ...given }, signal, __, { cwd }) {
    const options = { cwd, signal, env: { ...process.env, ARX_ACTOR: "system" } };
    const { error, output, errors } = await run("arx", commandLine(action, given), given.body ?? "", options);
    if (error?.code === "ENOENT") throw new Error("The arx command is not on PATH. Ask the user to install it.");
    // A check that finds an error exits with 1, and has still answered.
    if (error && !output) throw new Error(errors || error.message);
    const shown = output.length > MOST_CHARS ? `${output.slice(0, MOST_CHARS)}\n[Cut: ask for less.]\n` : output;
    return { content: [{ type: "text", text: shown + errors }], details: {} };
  },
};

/** Return the hook's answer. If arx is missing or fails there is none, and work goes on. */
function hook(name, context, details) {
  const session = context.sessionManager.getSessionId();
  const event = JSON.stringify({ hook_event_name: name, session_id: session, cwd: context.cwd, ...details });
  return run("arx-mcp", ["hook", "pi"], event, { timeout: 10000 })
    .then(({ output }) => {
      const { systemMessage, hookSpecificOutput, reason } = JSON.parse(output);
      if (systemMessage) context.ui?.notify(systemMessage, "warning");
      return { ...hookSpecificOutput, reason };
    })
    .catch(() => ({}));
}

// Pi drops the @ that a model may put before a path.
const toolCall = ({ toolName, input }) => ({
  tool_name: toolName,
  tool_input: { ...input, path: String(input.path).replace(/^@/, "") },
});

export default function arx(pi) {
  let registered = false;
  // Asked for once a session, since a system prompt that changes loses the provider's cache.
  let resume;
  // Pi has no guard against a loop, so it is sent back once at most for each prompt.
  let wasSentBack = false;
  let lastPrompt;

  pi.on("session_start", (_, context) => {
    // With both the package and a project's own copy of this file, the first to load does the work.
    if (!pi.getAllTools().some(({ name }) => name === journal.name)) {
      pi.registerTool(journal);
      registered = true;
    }
    if (registered) resume = hook("SessionStart", context, { source: "startup" });
  });
  for (const event of ["session_compact", "session_tree"]) {
    pi.on(event, (_, context) => {
      if (registered) resume = hook("SessionStart", context, { source: "compact" });
    });
  }
  pi.on("before_agent_start", async ({ prompt, systemPrompt }) => {
    lastPrompt = prompt;
    wasSentBack = false;
    const answer = await resume;
    if (answer?.additionalContext) return { systemPrompt: `${systemPrompt}\n\n${answer.additionalContext}` };
  });
  pi.on("tool_call", async (event, context) => {
    if (!registered || !["edit", "write", "bash"].includes(event.toolName)) return;
    const answer = await hook("PreToolUse", context, toolCall(event));
    if (answer.permissionDecision === "deny") return { block: true, reason: answer.permissionDecisionReason };
  });
  pi.on("agent_before_settle", async ({ entries = [], outcome = "completed" }, context) => {
    if (!registered || !CHECKS_AT_STOP || wasSentBack || outcome !== "completed") return;
    const { reason } = await hook("Stop", context, { prompt: lastPrompt });
    if (!reason) return;
    wasSentBack = true;
    return { entries: [...entries, { type: "custom_message", customType: "arx", content: reason, display: true }], continue: true };
  });
  pi.on("tool_result", async (event, context) => {
    if (!registered || !["read", "edit", "write"].includes(event.toolName)) return;
    const { additionalContext } = await hook("PostToolUse", context, toolCall(event));
    if (additionalContext) return { content: [...event.content, { type: "text", text: additionalContext }] };
  });
}
