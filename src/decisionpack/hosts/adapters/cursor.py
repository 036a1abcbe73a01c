"""Cursor. It may start a server outside the project, and it also runs Claude Code's hooks."""

from decisionpack.hosts.adapters.interface import HOOK_SECONDS, TOKEN, Event, Host, Json, Moment


class Adapter(Host):
    title = "Cursor"
    signs = (".cursor", ".cursorrules")
    mcp_file = ".cursor/mcp.json"
    server_options = ("-C", "${workspaceFolder}")
    token_reference = "${env:" + TOKEN + "}"
    hooks_file = ".cursor/hooks.json"
    hooks_version = 1
    events = {"start": "sessionStart", "prompt": "beforeSubmitPrompt", "stop": "stop"}
    hears_at_a_prompt = False

    def hook(self, moment: Moment, command: str) -> Json:
        limit = {"loop_limit": 1} if moment == "stop" else {}
        return {"command": command, "timeout": HOOK_SECONDS, **limit}

    def has_sent(self, payload: Json, configured: str) -> bool:
        return configured == "claude" and "cursor_version" in payload

    def home(self, payload: Json) -> str | None:
        return next(filter(None, payload.get("workspace_roots", ())), None)

    def read(self, event: Event, payload: Json) -> Event | None:
        return super().read(event, payload | {"sessionId": payload.get("conversation_id")})

    def lets_it_stop(self, payload: Json) -> bool:
        is_cut_short = payload.get("status", "completed") != "completed"
        return bool(payload.get("loop_count")) or is_cut_short or super().lets_it_stop(payload)

    def inform(self, event: Event, text: str) -> Json:
        return {"additional_context": text}

    def send_back(self, event: Event, text: str) -> Json:
        return {"followup_message": text}
