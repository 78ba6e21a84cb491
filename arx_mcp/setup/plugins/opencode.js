// The arx decision journal's hooks for OpenCode, written by `arx-mcp setup opencode`.
// `arx-mcp hook` decides what to say; this file only passes events on.
import { execFile } from "node:child_process";

const EDITS = ["edit", "write", "apply_patch", "patch"];
const SHELLS = ["bash", "shell"];

/** Return the hook's answer. If arx is missing or fails there is none, and work goes on. */
function hook(event) {
  return new Promise((resolve) => {
    const child = execFile("arx-mcp", ["hook", "opencode"], { timeout: 10000 }, (_, output) => resolve(output));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(event));
  })
    .then((output) => ({ ...JSON.parse(output).hookSpecificOutput }))
    .catch(() => ({}));
}

function journalOf(directory) {
  // Asked for once a session, since a system prompt that changes loses the provider's cache.
  const resumeTexts = new Map();
  const send = (name, session, details) =>
    hook({ hook_event_name: name, session_id: session, cwd: directory, ...details });
  const start = (session, source) => void resumeTexts.set(session, send("SessionStart", session, { source }));

  return {
    compacted: (session) => start(session, "compact"),
    async resumeText(session) {
      if (!resumeTexts.has(session)) start(session, "startup");
      return (await resumeTexts.get(session)).additionalContext;
    },
    async check(session, tool, input) {
      if (![...EDITS, ...SHELLS].includes(tool)) return;
      const answer = await send("PreToolUse", session, { tool_name: tool, tool_input: input });
      if (answer.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason);
    },
    async reminder(session, tool, input) {
      if (tool !== "read" && !EDITS.includes(tool)) return;
      return (await send("PostToolUse", session, { tool_name: tool, tool_input: input })).additionalContext;
    },
  };
}

/** OpenCode 1. */
async function server({ directory }) {
  const journal = journalOf(directory);
  return {
    event: async ({ event }) => {
      if (event.type === "session.compacted") journal.compacted(event.properties.sessionID);
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = await journal.resumeText(sessionID);
      if (text) system.push(text);
    },
    "tool.execute.before": ({ tool, sessionID }, { args }) => journal.check(sessionID, tool, args),
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const text = await journal.reminder(sessionID, tool, args);
      if (text) result.output += `\n\n${text}`;
    },
  };
}

/** OpenCode 2. Version 1 calls this too, without `tool`. */
async function setup(context) {
  if (!context.tool) return;
  const journal = journalOf(context.location.directory);
  await context.session.hook("compaction", ({ sessionID }) => journal.compacted(sessionID));
  await context.session.hook("context", async ({ sessionID, system }) => {
    const text = await journal.resumeText(sessionID);
    if (text) system.push({ type: "text", text });
  });
  await context.tool.hook("execute.before", ({ tool, sessionID, input }) => journal.check(sessionID, tool, input));
  await context.tool.hook("execute.after", async (call) => {
    const text = call.status === "completed" && (await journal.reminder(call.sessionID, call.tool, call.input));
    if (!text) return;
    const { content = [] } = call.result;
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
    call.result = { ...call.result, content: [...parts, { type: "text", text }] };
  });
}

export default { id: "arx", server, setup };
