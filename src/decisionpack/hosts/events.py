"""Which hook events are ours. This file imports nothing, so that the others are passed over quickly."""

from typing import Any


def is_ours(payload: dict[str, Any]) -> bool:
    event = payload.get("hook_event_name")
    if event == "Stop":
        return not payload.get("stop_hook_active")
    return event == "SessionStart" or (event == "PostToolUse" and payload.get("tool_name") == "AskUserQuestion")
