"""Payloads that no sealed host can be made to send: those of Cursor and VS Code follow their documentation."""

import pytest

from tests.support import commit_all, decide, hook, write

VSCODE = {"host": "vscode", "session_id": "s", "timestamp": "2026-01-01T00:00:00Z"}
CURSOR = {"host": "cursor", "conversation_id": "s", "cursor_version": "3"}


@pytest.fixture(autouse=True)
def _no_jwt():
    commit_all()
    decide("No JWT", {"forbid_import": ["jwt"]})


def test_vs_code_hears_of_a_break_in_any_file_of_one_edit_and_its_subagent_is_held():
    hook("SubagentStart", agent_id="a", **VSCODE)
    edits = [{"filePath": str(write(name, text).resolve())} for name, text in (("a.py", "a"), ("b.py", "import jwt"))]
    call = {"tool_name": "multi_replace_string_in_file", "tool_input": {"replacements": edits}}
    assert "b.py:1" in hook("PostToolUse", **call, **VSCODE)["hookSpecificOutput"]["additionalContext"]
    write("c.py", "import jwt")
    held = hook("SubagentStop", agent_id="a", **VSCODE)
    assert (held["decision"], "c.py:1" in held["reason"]) == ("block", True)


def test_a_command_of_cursors_runs_in_its_own_folder():
    hook("sessionStart", **CURSOR)
    folder = write("app/a.py", "import jwt").resolve().parent
    given = {"command": "echo import jwt > a.py", "working_directory": str(folder)}
    assert "app/a.py:1" in hook("postToolUse", tool_name="Shell", tool_input=given, **CURSOR)["additional_context"]


def test_claude_codes_own_helpers_are_not_held():
    hook("SessionStart", session_id="s")
    write("a.py", "import jwt")
    assert hook("SubagentStop", session_id="s", agent_id="a", agent_type="") is None
    assert hook("SubagentStop", session_id="s", agent_id="b", agent_type="Explore")["decision"] == "block"
