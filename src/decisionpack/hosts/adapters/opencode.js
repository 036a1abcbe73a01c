// Written by `dpack setup`, which replaces it. It only relays OpenCode's events to `dpack hook opencode`.
import { execFile } from "node:child_process"

const TIMEOUT_MS = 60_000

// Without dpack, or if it fails, the reply is empty and the work goes on.
function dpack(payload) {
  const output = new Promise((resolve) => {
    const child = execFile("dpack", ["hook", "opencode"], { timeout: TIMEOUT_MS }, (_error, text) => resolve(text))
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
  })
  return output.then(JSON.parse).catch(() => ({}))
}

export const DecisionPack = async ({ client, directory }) => {
  const sessions = new Map()
  let isClosing = false

  function relay(event, id, more) {
    const parent = sessions.get(id)?.parent
    const who = parent ? { session_id: parent, agent_id: id } : { session_id: id }
    return dpack({ hook_event_name: event, cwd: directory, ...who, ...more })
  }

  async function start(id) {
    const { data } = await client.session.get({ path: { id } })
    const earlier = await client.session.messages({ path: { id }, query: { limit: 1 } })
    sessions.set(id, { parent: data?.parentID })
    const source = earlier.data?.length ? "resume" : "startup"
    return relay(data?.parentID ? "SubagentStart" : "SessionStart", id, { source })
  }

  // No hook can hold an agent, so it is given one more turn. Returns what it says then.
  async function stop(event, id) {
    const session = sessions.get(id)
    if (!session || session.isSentBack) return
    const { reason } = await relay(event, id, { permission_mode: session.turn.agent })
    if (!reason || isClosing) return
    session.isSentBack = true
    const body = { ...session.turn, parts: [{ type: "text", text: reason }] }
    const reply = await client.session.prompt({ path: { id }, body }).catch(() => ({}))
    await relay(event, id, { stop_hook_active: true })
    session.isSentBack = false
    return reply.data?.parts?.findLast((part) => part.type === "text")?.text
  }

  // The result of an MCP tool has `content`, and that of the others `output`.
  function add(result, text) {
    if (text && result.content) result.content.push({ type: "text", text })
    else if (text) result.output += `\n\n${text}`
  }

  function addPart(message, parts, text) {
    const ids = { id: `${parts.at(-1)?.id ?? "prt_"}d`, sessionID: message.sessionID, messageID: message.id }
    if (text) parts.push({ ...ids, type: "text", text, synthetic: true })
  }

  return {
    "chat.message": async ({ sessionID: id }, { message, parts }) => {
      const prompt = parts.map((part) => part.text ?? "").join("\n")
      if (!sessions.has(id)) addPart(message, parts, (await start(id)).context)
      const session = sessions.get(id)
      session.turn = { agent: message.agent, model: message.model }
      session.isCutShort = false
      if (!session.isSentBack) addPart(message, parts, (await relay("UserPromptSubmit", id, { prompt })).context)
    },
    "tool.execute.before": async ({ tool, sessionID: id }, { args }) => {
      if (tool !== "bash") return
      const { reason } = await relay("PreToolUse", id, { tool_name: tool, tool_input: args })
      if (reason) throw new Error(reason)
    },
    "tool.execute.after": async ({ tool, sessionID: id, args }, result) => {
      if (!result) return
      if (tool === "task") return add(result, await stop("SubagentStop", result.metadata?.sessionId))
      const call = { tool_name: tool, tool_input: args, tool_response: result.content ?? result.output }
      add(result, (await relay("PostToolUse", id, call)).context)
    },
    "experimental.session.compacting": ({ sessionID: id }) => relay("PreCompact", id),
    event: async ({ event: { type, properties } }) => {
      const session = sessions.get(properties?.sessionID)
      if (!session || session.parent) return
      // An agent that was interrupted, or can't reach its model, is left alone. After an overflow it goes on.
      if (type === "session.error") session.isCutShort = properties.error?.name !== "ContextOverflowError"
      if (type === "session.idle" && !session.isCutShort) await stop("Stop", properties.sessionID)
    },
    // `opencode run` leaves at the first stop, and a call after that would keep it from exiting.
    dispose: async () => {
      isClosing = true
    },
  }
}
