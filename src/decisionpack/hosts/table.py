"""All that differs between coding agents. This file imports nothing slow, since every hook event loads it."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

Moment = Literal["start", "prompt", "stop", "plan", "plan approved", "dialog"]
Reply = dict[str, Any]


class Host(NamedTuple):
    """`signs` are paths that show a project uses it. `events` names its hook events for our moments.

    `context` adds text for the model at the named event, and `send_back` makes it go on at the end of its turn.
    """

    title: str
    signs: tuple[str, ...]
    mcp_file: str
    mcp_key: str
    hooks_file: str
    events: dict[Moment, str]
    context: Callable[[str, str], Reply]
    send_back: Callable[[str], Reply]
    # Whether text that is added at a prompt surely reaches the model. If not, it is given again at the stop.
    hears_at_a_prompt: bool = True
    context_characters: int = 9000


def _nested(event: str, text: str) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def _block(text: str) -> Reply:
    return {"decision": "block", "reason": text}


_USUAL: dict[Moment, str] = {"start": "SessionStart", "prompt": "UserPromptSubmit", "stop": "Stop"}
_GITHUB_HOOKS = ".github/hooks/decisionpack.json"

HOSTS = {
    "claude": Host(
        "Claude Code", (".claude", "CLAUDE.md", ".mcp.json"), ".mcp.json", "mcpServers", ".claude/settings.json",
        _USUAL, _nested, _block,
    ),
    "codex": Host(
        "Codex", (".codex",), ".codex/config.toml", "mcp_servers", ".codex/hooks.json",
        _USUAL, _nested, _block, context_characters=7000,
    ),
    "cursor": Host(
        "Cursor", (".cursor", ".cursorrules"), ".cursor/mcp.json", "mcpServers", ".cursor/hooks.json",
        {"start": "sessionStart", "prompt": "beforeSubmitPrompt", "stop": "stop"},
        lambda _event, text: {"additional_context": text},
        lambda text: {"followup_message": text},
        hears_at_a_prompt=False,
    ),
    "vscode": Host(
        "VS Code", (".vscode",), ".vscode/mcp.json", "servers", _GITHUB_HOOKS,
        _USUAL, _nested,
        lambda text: {"hookSpecificOutput": {"hookEventName": "Stop", **_block(text)}},
    ),
    "copilot": Host(
        "Copilot CLI", (".github/copilot-instructions.md", ".github/mcp.json"),
        ".github/mcp.json", "mcpServers", _GITHUB_HOOKS,
        {"start": "sessionStart", "prompt": "userPromptSubmitted", "stop": "agentStop"},
        lambda _event, text: {"additionalContext": text},
        _block,
        hears_at_a_prompt=False,
    ),
    "gemini": Host(
        "Gemini CLI", (".gemini", "GEMINI.md"), ".gemini/settings.json", "mcpServers", ".gemini/settings.json",
        {"start": "SessionStart", "prompt": "BeforeAgent", "stop": "AfterAgent"},
        _nested,
        lambda text: {"decision": "deny", "reason": text},
    ),
}  # fmt: skip

# Only Claude Code has these: an event and a tool.
TOOL_MOMENTS: dict[tuple[str, str], Moment] = {
    ("PreToolUse", "ExitPlanMode"): "plan",
    ("PostToolUse", "ExitPlanMode"): "plan approved",
    ("PostToolUse", "AskUserQuestion"): "dialog",
}
