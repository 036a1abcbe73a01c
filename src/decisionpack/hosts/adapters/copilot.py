"""Copilot CLI. It also runs Claude Code's hooks. Its own payloads don't name their event, so our commands do."""

import json

from decisionpack.hosts.adapters.interface import HOOK_SECONDS, Event, Host, Json, Moment

_EVENT_BY_KEY = {"stopReason": "agentStop", "source": "sessionStart", "prompt": "userPromptSubmitted"}


class Adapter(Host):
    title = "Copilot CLI"
    signs = (".github/copilot-instructions.md", ".github/mcp.json")
    mcp_file = ".github/mcp.json"
    hooks_file = ".github/hooks/decisionpack.json"
    hooks_version = 1
    events = {
        "start": "sessionStart",
        "prompt": "userPromptSubmitted",
        "before tool": "preToolUse",
        "after tool": "postToolUse",
        "stop": "agentStop",
        "compaction": "preCompact",
        "subagent start": "subagentStart",
        "subagent stop": "subagentStop",
    }
    tool_kinds = {
        "view": "read",
        **dict.fromkeys(("create", "edit", "apply_patch"), "edit"),
        **dict.fromkeys(("bash", "powershell"), "shell"),
    }
    is_imitated = True
    shell_variable = "COPILOT_CLI"

    def hook(self, moment: Moment, command: str) -> Json:
        line = f"{command} {self.events[moment]}"
        if moment == "before tool":
            # It denies the tool if this hook fails, which would stop a teammate who lacks dpack.
            line += "; exit 0"
        return {"type": "command", "bash": line, "powershell": line, "timeoutSec": HOOK_SECONDS}

    def has_sent(self, payload: Json, configured: str) -> bool:
        """Claude Code sends no time. VS Code does, but it is asked before this."""
        return configured in ("copilot", "vscode") or (configured == "claude" and "timestamp" in payload)

    def moment_of(self, payload: Json, named: str) -> Moment | None:
        guessed = next((event for key, event in _EVENT_BY_KEY.items() if key in payload), "")
        return super().moment_of(payload, named or guessed)

    def inform(self, event: Event, text: str) -> Json:
        return {"additionalContext": text}

    def deny(self, event: Event, text: str) -> Json:
        return {"permissionDecision": "deny", "permissionDecisionReason": text}

    def printed(self, reply: Json) -> str:
        """It shows the person only a line of progress that comes before the reply."""
        rest = {key: value for key, value in reply.items() if key != "systemMessage"}
        progress = [{"type": "progress", "message": reply["systemMessage"]}] if rest != reply else []
        return "\n".join(map(json.dumps, [*progress, rest]))
