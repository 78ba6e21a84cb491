// The arx decision journal for Pi: a `journal` tool and the hooks. `arx-mcp setup pi` writes this file.
// The tool runs `arx`, and `arx-mcp hook` decides what the hooks say.
import { execFile } from "node:child_process";

const ACCESS = "write";

const LEVELS = ["read", "propose", "write"];
const FILTERS = ["type", "state", "scope", "limit"];
const DETAILS = ["scope", "body", "paths", "rests_on", "forbids"];
// `needs` are the command's arguments, in order, and `takes` its options.
const ACTIONS = {
  resume: { level: "read", takes: ["about"], run: ["resume", "--print"] },
  search: { level: "read", needs: ["query"], takes: FILTERS },
  list: { level: "read", takes: FILTERS },
  show: { level: "read", needs: ["id"] },
  lineage: { level: "read", needs: ["id"] },
  why: { level: "read", needs: ["paths"] },
  check: { level: "read" },
  checkpoint_show: { level: "read" },
  add: { level: "propose", needs: ["type", "message"], takes: [...DETAILS, "amends"] },
  propose: { level: "propose", needs: ["message"], takes: [...DETAILS, "challenges"] },
  checkpoint_set: { level: "propose", needs: ["task_id"], takes: ["status", "note"] },
  checkpoint_clear: { level: "propose" },
  supersede: { level: "write", needs: ["id"], takes: ["message", "type", ...DETAILS, "amends"] },
  revise: { level: "write", needs: ["id"], takes: ["message", "type", ...DETAILS, "amends", "drop"] },
  reverse: { level: "write", needs: ["id"], takes: ["reason", "body"] },
  resolve: { level: "write", needs: ["id"], takes: ["message", "body"] },
  compact: { level: "write", takes: ["older_than"] },
};
const OPTIONS = { paths: "path", forbids: "forbid", rests_on: "rests-on", older_than: "older-than" };
const MOST_CHARS = 40000;

const text = (description) => ({ type: "string", description });
const texts = (description) => ({ type: "array", items: { type: "string" }, description });
const PARAMETERS = {
  about: text("A topic to put first"),
  query: text("Words or a question"),
  id: text("An entry's id. To supersede several, part them with spaces"),
  type: text("decision, assumption, clarification, blocker, risk, override or defer"),
  state: text("active, superseded or reversed"),
  limit: { type: "integer", description: "By default 20" },
  message: text("The title: the point, stated by itself"),
  body: text("The reasons, and the options rejected"),
  reason: text("Why it failed"),
  scope: text("An area, such as backend/auth"),
  paths: texts("Files, folders or globs, from the working directory"),
  rests_on: texts("Ids of the entries that it depends on"),
  forbids: texts("Literal texts that must not be added to its paths"),
  amends: texts("Ids of the entries that it makes an exception to"),
  challenges: texts("Ids of the entries that it would replace"),
  drop: texts("Paths, ids or forbidden texts to take off"),
  task_id: text("The task's name"),
  status: text("The task's status, by default in_progress"),
  note: text("Where the task stands"),
  older_than: { type: "integer", description: "Days" },
};

const allows = (level) => LEVELS.indexOf(level) <= LEVELS.indexOf(ACCESS);
// An amendment can lift a person's rule, and a rule binds everyone, so without write access only a proposal has either.
const needsWrite = (name, key) => name === "add" && ["amends", "forbids"].includes(key);
const offered = Object.entries(ACTIONS)
  .filter(([, { level }]) => allows(level))
  .map(([name, { needs = [], takes = [], run = [...name.split("_"), "--json"] }]) => {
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
  const options = takes.flatMap((key) => [values[key] ?? []].flat().map((one) => `--${OPTIONS[key] ?? key}=${one}`));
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
      const { systemMessage, hookSpecificOutput } = JSON.parse(output);
      if (systemMessage) context.ui?.notify(systemMessage, "warning");
      return { ...hookSpecificOutput };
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
  pi.on("before_agent_start", async ({ systemPrompt }) => {
    const answer = await resume;
    if (answer?.additionalContext) return { systemPrompt: `${systemPrompt}\n\n${answer.additionalContext}` };
  });
  pi.on("tool_call", async (event, context) => {
    if (!registered || !["edit", "write"].includes(event.toolName)) return;
    const answer = await hook("PreToolUse", context, toolCall(event));
    if (answer.permissionDecision === "deny") return { block: true, reason: answer.permissionDecisionReason };
  });
  pi.on("tool_result", async (event, context) => {
    if (!registered || !["read", "edit", "write"].includes(event.toolName)) return;
    const { additionalContext } = await hook("PostToolUse", context, toolCall(event));
    if (additionalContext) return { content: [...event.content, { type: "text", text: additionalContext }] };
  });
}
