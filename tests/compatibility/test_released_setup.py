"""The files that a release's `setup` wrote go on working, and can be upgraded and removed."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from tests.compatibility.surface import released
from tests.support import commit_all, decide, dpack, snapshot, statuses, write

SETUPS = released("setup", "0.2.0")
_USUAL = ("SessionStart", "UserPromptSubmit", "Stop")
_CURSORS = ("sessionStart", "beforeSubmitPrompt", "stop")
_GITHUB = ".github/hooks/decisionpack.json"
_NESTED = "hookSpecificOutput.additionalContext"
# The hooks file, its events at the start, a prompt and the stop, and where a reply holds context and a refusal.
HOOKS = {
    "claude": (".claude/settings.json", _USUAL, _NESTED, "reason"),
    "codex": (".codex/hooks.json", _USUAL, _NESTED, "reason"),
    "cursor": (".cursor/hooks.json", _CURSORS, "additional_context", "followup_message"),
    "vscode": (_GITHUB, ("sessionStart", "userPromptSubmitted", "agentStop"), _NESTED, "hookSpecificOutput.reason"),
    "copilot": (_GITHUB, ("sessionStart", "userPromptSubmitted", "agentStop"), "additionalContext", "reason"),
    "gemini": (".gemini/settings.json", ("SessionStart", "BeforeAgent", "AfterAgent"), _NESTED, "reason"),
}


def payload(host, event):
    folder, time = str(Path.cwd()), "2026-01-01T00:00:00Z"
    if host == "copilot":
        return {"sessionId": "s", "timestamp": 1767225600000, "cwd": folder}
    if host == "vscode":
        sent_as = dict(zip(HOOKS[host][1], _USUAL, strict=True))
        return {"hookEventName": sent_as[event], "sessionId": "s", "timestamp": time, "cwd": folder}
    if host == "cursor":
        return {"hook_event_name": event, "conversation_id": "s", "cursor_version": "3", "workspace_roots": [folder]}
    more = {"codex": {"turn_id": "t", "model": "m"}, "gemini": {"timestamp": time}}.get(host, {})
    return {"hook_event_name": event, "session_id": "s", "cwd": folder, **more}


def fire(host, event, **more):
    """Run the command that the settings give for the event."""
    groups = json.loads(Path(HOOKS[host][0]).read_text())["hooks"][event]
    (group,) = [group for group in groups if group.get("matcher") == more.get("tool_name")]
    (handler,) = group.get("hooks", [group])
    words = re.fullmatch(r"dpack ([\w ]+?)(; exit 0| \|\| true)?", handler.get("command") or handler["bash"])[1]
    return json.loads(dpack(*words.split(), stdin=json.dumps(payload(host, event) | more)).out or "null")


def text_at(place, reply):
    for key in place.split("."):
        reply = reply[key]
    return reply


def install(files):
    for path, text in files.items():
        write(path, text)


@pytest.mark.parametrize("host", SETUPS)
def test_each_hook_command_answers_its_host(host):
    _, (start, prompt, stop), context, refusal = HOOKS[host]
    install(SETUPS[host])
    commit_all()
    decide("No JWT", {"forbid_import": ["jwt"]})
    assert "No JWT" in text_at(context, fire(host, start))
    decide("Money is whole cents")
    assert "whole cents" in text_at(context, fire(host, prompt, prompt="Go on."))
    write("a.py", "import jwt")
    assert "a.py:1" in text_at(refusal, fire(host, stop))


def answer_a_dialog():
    options = [{"label": label, "description": "x"} for label in ("Redis", "None")]
    asked = {"questions": [{"question": "Which cache?", "header": "Cache", "options": options}]}
    answered = {"answers": {"Which cache?": "Redis"}}
    fire("claude", "PostToolUse", tool_name="AskUserQuestion", tool_input=asked, tool_response=answered)


def test_claude_codes_tool_hooks_answer():
    install(SETUPS["claude"])
    plan = {"tool_name": "ExitPlanMode", "tool_input": {"plan": "## Open questions\n\n- Who may export reports?\n"}}
    assert fire("claude", "PreToolUse", **plan)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert fire("claude", "PreToolUse", **plan) is None
    fire("claude", "PostToolUse", **plan)
    assert "Who may export reports?" in str(fire("claude", "PreToolUse", **plan))
    answer_a_dialog()
    assert list(statuses().values()) == ["noted"]


def test_the_first_releases_hook_commands_answer():
    install(released("setup", "0.1.0"))
    commit_all()
    answer_a_dialog()
    assert list(statuses().values()) == ["noted"]
    decide("No JWT", {"forbid_import": ["jwt"]})
    assert "No JWT" in text_at(_NESTED, fire("claude", "SessionStart"))
    write("a.py", "import jwt")
    assert "a.py:1" in fire("claude", "Stop")["reason"]


def in_any_order(value):
    if isinstance(value, dict):
        return {key: in_any_order(value[key]) for key in sorted(value)}
    return sorted(map(in_any_order, value), key=str) if isinstance(value, list) else value


def settings_in(folder):
    parsers = {".json": json.loads, ".toml": tomllib.loads}
    return {
        path.relative_to(folder): in_any_order(parsers.get(path.suffix, str)(content.decode()))
        for path, content in snapshot(folder).items()
    }


@pytest.mark.parametrize("host", SETUPS)
def test_setting_up_again_gives_what_a_new_project_gets(host, here, tmp_path):
    install(SETUPS[host])
    (fresh := tmp_path / "fresh").mkdir()
    dpack("setup", host)
    dpack("-C", fresh, "setup", host)
    assert settings_in(here) == settings_in(fresh)


@pytest.mark.parametrize("host", SETUPS)
def test_remove_leaves_nothing(host, here):
    install(SETUPS[host])
    dpack("setup", host, "--remove")
    assert snapshot(here) == {}
