// Loads a plugin as its client does, plays the steps on standard input to it, and prints what came of each.
// Usage: node host.mjs pi|opencode|opencode2 FILE...
import { readFileSync } from "node:fs";

const [client, ...files] = process.argv.slice(2);
const source = (file, at) => `data:text/javascript,${encodeURIComponent(`${readFileSync(file, "utf8")}// ${at}`)}`;
const modules = await Promise.all(files.map((file, at) => import(source(file, at))));

async function pi() {
  const handlers = [];
  const tools = [];
  const notices = [];
  const ui = { notify: (text) => notices.push(text) };
  const context = { cwd: process.cwd(), sessionManager: { getSessionId: () => "one" }, ui };
  const on = (name, handler) => handlers.push({ name, handler });
  for (const module of modules) module.default({ on, getAllTools: () => tools, registerTool: (tool) => tools.push(tool) });
  const play = async (step, details) => {
    if (step === "tools") return tools;
    if (step === "notices") return notices;
    if (step === "journal") return (await tools[0].execute("call", details, undefined, undefined, context)).content[0].text;
    const results = [];
    for (const { name, handler } of handlers) if (name === step) results.push(await handler(details, context));
    return results.filter(Boolean);
  };
  await play("session_start", {});
  return play;
}

async function opencode() {
  const hooks = await modules[0].default.server({ directory: process.cwd() });
  await modules[0].default.setup({});
  return async (step, input, output) => {
    await hooks[step]({ sessionID: "one", ...input }, output);
    return output ?? null;
  };
}

async function opencode2() {
  const hooks = {};
  const domain = { hook: async (name, handler) => (hooks[name] = handler) };
  await modules[0].default.setup({ location: { directory: process.cwd() }, session: domain, tool: domain });
  return async (step, details) => {
    const event = { sessionID: "one", ...details };
    await hooks[step](event);
    return event;
  };
}

const play = await { pi, opencode, opencode2 }[client]();
const results = [];
for (const step of JSON.parse(readFileSync(0, "utf8"))) {
  results.push(await play(...step).catch((error) => ({ error: error.message })));
}
console.log(JSON.stringify(results));
