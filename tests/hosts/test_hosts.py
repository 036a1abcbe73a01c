"""Host set-up in scratch folders, and hooks with payloads written here."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decisionpack.hosts.jsonc import JsoncDocument
from decisionpack.hosts.setup import CONFIGS
from tests.support import DPACK, dpack, questions, snapshot, statuses, write


@pytest.mark.parametrize("host", CONFIGS)
def test_setup_can_be_previewed_and_repeated(host, here):
    assert "dpack" in dpack("setup", host, "--dry-run", code=0).out
    assert snapshot(here) == {}
    dpack("setup", host, code=0)
    file, key = CONFIGS[host]
    server = (tomllib if host == "codex" else json).loads(Path(file).read_text())[key]["decisionpack"]
    assert (server["command"], server["args"][-1]) == ("dpack", "mcp")
    written = snapshot(here)
    dpack("setup", host, code=0)
    assert snapshot(here) == written


@pytest.mark.parametrize(
    ("host", "before"),
    [
        (
            "vscode",
            '\ufeff// mine\r\n{\r\n\t"servers": { /* } */\r\n\t\t"a": {"url": "http://x"} // last\r\n\t},\r\n}\r\n',
        ),
        ("codex", '# mine\nmodel = "x"  # why\n\n[mcp_servers.a]\ncommand = "a"\n\n[other]\nkey = 1\n'),
    ],
)
def test_setup_keeps_everything_else(host, before):
    file = write(CONFIGS[host][0], before)
    dpack("setup", host, code=0)
    after = file.read_bytes().decode()
    remaining = iter(after)
    assert all(character in remaining for character in before)
    parsed = tomllib.loads(after) if host == "codex" else JsoncDocument(after[1:], "x").get([])
    assert list(parsed[CONFIGS[host][1]]) == ["a", "decisionpack"]


JSON = st.recursive(
    st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.text(max_size=3), JSON), st.sampled_from([None, 2]))
def test_an_edit_changes_only_its_own_key(data, indent):
    document = JsoncDocument(json.dumps(data, indent=indent), "x")
    document.append(["ours", "list"], 1)
    document.append(["ours", "list"], {"two": 2})
    assert json.loads(document.text) == data | {"ours": {"list": [1, {"two": 2}]}}


def test_claude_gets_hooks_and_deny_rules_beside_the_users_own():
    own = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}
    file = write(".claude/settings.json", {"hooks": {"PostToolUse": [own]}, "permissions": {"deny": ["Read(.env)"]}})
    dpack("setup", "claude", code=0)
    settings = json.loads(file.read_text())
    assert [hook["matcher"] for hook in settings["hooks"]["PostToolUse"]] == ["Bash", "AskUserQuestion"]
    assert {"Read(.env)", "Bash(dpack answer:*)", "Bash(dpack *--answers*)"} <= set(settings["permissions"]["deny"])


def test_a_broken_config_stops_setup_before_any_change_and_doctor_names_it(here):
    write(".claude/settings.json", '{"hooks": ')
    before = snapshot(here)
    assert ".claude/settings.json: line 1" in dpack("setup", "claude", code=2).err
    assert "PROBLEM claude: .claude/settings.json" in dpack("doctor", code=1).out
    assert snapshot(here) == before


def test_doctor_finds_the_ledger_and_a_half_done_setup(here):
    assert f"{here}/.decisionpack/ledger.db" in dpack("doctor", code=0).out
    dpack("setup", "claude")
    write(".claude/settings.json", {})
    assert "Run `dpack setup claude`" in dpack("doctor", code=1).out


def dialog(answer="Redis", **response):
    options = [{"label": "Redis", "description": "Fast."}, {"label": "None", "description": "Simple."}]
    payload = {
        "hook_event_name": "PostToolUse",
        "tool_name": "AskUserQuestion",
        "cwd": str(Path.cwd()),
        "tool_input": {"questions": [{"question": "Which cache?", "header": "Cache", "options": options}]},
        "tool_response": {"answers": {"Which cache?": answer}, **response},
    }
    return dpack("hook", "claude", stdin=json.dumps(payload), code=0)


def test_a_dialog_answer_is_a_note_until_one_key_promotes_it(terminal):
    for _ in range(2):
        dialog(annotations={"Which cache?": {"notes": "We run it already"}})
    dialog("Ask me later")
    assert dpack("list", "--json").json["questions"] == []
    assert [one["binding"] for one in dpack("search", "cache", "--json").json["decisions"]] == [False, False]
    session = terminal("inbox")
    session.reply("Promote? ", "p")
    session.reply("Promote? ", "")
    assert session.exit_code() == 0
    assert statuses() == {"N-001": "answered", "N-002": "filed"}
    assert questions()["N-001"]["answer"]["reason"] == "We run it already"


@pytest.mark.parametrize(
    "response", [{"afkTimeoutMs": 60000}, {"unanswered": ["x"]}, {"response": "Hm"}, {"answer": "[No preference]"}]
)
def test_what_no_person_chose_is_not_captured(response):
    dialog(**response)
    assert statuses() == {}


@pytest.mark.parametrize(
    "payload", ["", "[]", "{", '{"cwd": 3}', '{"hook_event_name": "PostToolUse", "tool_name": "AskUserQuestion"}']
)
def test_a_failing_hook_never_blocks(payload):
    done = dpack("hook", "claude", stdin=payload)
    assert (done.code, done.out) == (0, "")


def test_an_event_that_is_not_ours_loads_no_heavy_library():
    command = [DPACK[0], "-X", "importtime", *DPACK[1:], "hook", "claude"]
    payload = json.dumps({"hook_event_name": "PostToolUse", "tool_name": "Edit"})
    done = subprocess.run(command, input=payload, capture_output=True, text=True, check=True)
    assert (done.stdout, "click" in done.stderr, "pydantic" in done.stderr) == ("", True, False)
