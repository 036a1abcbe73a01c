"""Copilot CLI. It also runs Claude Code's hooks. Its own payloads don't name their event, so our commands do."""

from decisionpack.hosts.adapters.interface import HOOK_SECONDS, Event, Host, Json, Moment

_EVENT_BY_KEY = {"stopReason": "agentStop", "source": "sessionStart", "prompt": "userPromptSubmitted"}


class Adapter(Host):
    title = "Copilot CLI"
    signs = (".github/copilot-instructions.md", ".github/mcp.json")
    mcp_file = ".github/mcp.json"
    hooks_file = ".github/hooks/decisionpack.json"
    hooks_version = 1
    events = {"start": "sessionStart", "prompt": "userPromptSubmitted", "stop": "agentStop"}
    is_imitated = True
    hears_at_a_prompt = False

    def hook(self, moment: Moment, command: str) -> Json:
        line = f"{command} {self.events[moment]}"
        return {"type": "command", "bash": line, "powershell": line, "timeoutSec": HOOK_SECONDS}

    def has_sent(self, payload: Json, configured: str) -> bool:
        """Claude Code sends no time. VS Code does, but it is asked before this."""
        return configured in ("copilot", "vscode") or (configured == "claude" and "timestamp" in payload)

    def moment_of(self, payload: Json, named: str) -> Moment | None:
        guessed = next((event for key, event in _EVENT_BY_KEY.items() if key in payload), "")
        return super().moment_of(payload, named or guessed)

    def inform(self, event: Event, text: str) -> Json:
        return {"additionalContext": text}
