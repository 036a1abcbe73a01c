"""Cursor. It may start a server outside the project, and it also runs Claude Code's hooks."""

import re

from decisionpack.hosts.adapters.interface import HOOK_SECONDS, TOKEN, Event, Host, Json, Moment


class Adapter(Host):
    title = "Cursor"
    signs = (".cursor", ".cursorrules")
    mcp_file = ".cursor/mcp.json"
    server_options = ("-C", "${workspaceFolder}")
    token_reference = "${env:" + TOKEN + "}"
    hooks_file = ".cursor/hooks.json"
    hooks_version = 1
    events = {
        "start": "sessionStart",
        "prompt": "beforeSubmitPrompt",
        "before tool": "preToolUse",
        "after tool": "postToolUse",
        "stop": "stop",
        "compaction": "preCompact",
    }
    tool_kinds = {"Read": "read", "Write": "edit", "Shell": "shell"}
    hears_before_a_tool = False
    shell_variable = "CURSOR_AGENT"
    hears_at_a_prompt = False

    def hook(self, moment: Moment, command: str) -> Json:
        limit = {"loop_limit": 1} if moment == "stop" else {}
        return {"command": command, "timeout": HOOK_SECONDS, **limit, **self.matcher(moment)}

    def has_sent(self, payload: Json, configured: str) -> bool:
        return configured == "claude" and "cursor_version" in payload

    def home(self, payload: Json) -> str | None:
        return next(iter(_roots(payload)), None)

    def read(self, event: Event, payload: Json) -> Event | None:
        event = event._replace(workspace=_roots(payload))
        return super().read(
            event, payload | {"sessionId": payload.get("conversation_id"), "cwd": _path(payload.get("cwd") or "")}
        )

    def lets_it_stop(self, payload: Json) -> bool:
        is_cut_short = payload.get("status", "completed") != "completed"
        return bool(payload.get("loop_count")) or is_cut_short or super().lets_it_stop(payload)

    def inform(self, event: Event, text: str) -> Json:
        return {"additional_context": text}

    def send_back(self, event: Event, text: str) -> Json:
        return {"followup_message": text}

    def deny(self, event: Event, text: str) -> Json:
        return {"permission": "deny", "agent_message": text}

    def with_a_line(self, reply: Json, line: str) -> Json:
        return reply


def _roots(payload: Json) -> list[str]:
    return [_path(root) for root in payload.get("workspace_roots", ()) if root]


def _path(written: str) -> str:
    """On Windows, it writes "/c:/Users/…"."""
    return re.sub(r"^/(?=[A-Za-z]:[/\\])", "", written)
