"""What a hook's payload means. This file imports nothing slow, so that an event which isn't ours costs little."""

from typing import Any, NamedTuple

from decisionpack.hosts.table import HOSTS, TOOL_MOMENTS, Moment


class Event(NamedTuple):
    """`configured` is the host whose settings ran us, and `host` the one that really did."""

    configured: str
    host: str
    moment: Moment

    @property
    def is_borrowed(self) -> bool:
        """VS Code, Copilot and Cursor also run Claude Code's hooks."""
        return self.configured == "claude" != self.host


def event_of(configured: str, payload: dict[str, Any], named: str = "") -> Event | None:
    """None unless it is ours. Copilot's payload doesn't name its event, so its settings do."""
    stated = payload.get("hook_event_name") or payload.get("hookEventName")
    if configured not in HOSTS:
        return None
    host = _sender(configured, payload, names_its_event=bool(stated))
    by_name = {
        name: moment
        for known in (HOSTS["copilot"], HOSTS["claude"], HOSTS[host])
        for moment, name in known.events.items()
    }
    moment = by_name.get(stated or named or _told_by_its_keys(payload))
    if host == "claude" and not moment:
        moment = TOOL_MOMENTS.get((stated or "", payload.get("tool_name", "")))
    is_a_second_stop = any(map(payload.get, ("stop_hook_active", "stopHookActive", "loop_count")))
    # In plan mode, the agent has changed nothing and can mend nothing.
    cannot_mend = payload.get("status", "completed") != "completed" or payload.get("permission_mode") == "plan"
    if moment == "stop" and (is_a_second_stop or cannot_mend):
        return None
    return Event(configured, host, moment) if moment else None


def _sender(configured: str, payload: dict[str, Any], *, names_its_event: bool) -> str:
    if configured == "claude" and "cursor_version" in payload:
        return "cursor"
    # Claude Code sends no time. Copilot and VS Code do, and they share a hooks file.
    if configured in ("copilot", "vscode") or (configured == "claude" and "timestamp" in payload):
        return "vscode" if names_its_event and "stop_reason" not in payload else "copilot"
    return configured


def _told_by_its_keys(payload: dict[str, Any]) -> str:
    keys = {"stopReason": "agentStop", "source": "sessionStart", "prompt": "userPromptSubmitted"}
    return next((name for key, name in keys.items() if key in payload), "")
