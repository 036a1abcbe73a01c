"""Each host's hooks, run as its settings say, with payloads written here."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from decisionpack.hosts.adapters import HOSTS
from tests.preloaded import path_with_dpack
from tests.support import ROOT, ask, commit_all, decide, dpack, gap, git, hook, needs, prompt, write, write_plan

ID = "D-design-001"
# What each host sends beside the event's name.
PAYLOADS = {
    "claude": {"session_id": "s"},
    "codex": {"session_id": "s", "turn_id": "t", "model": "m"},
    "gemini": {"session_id": "s", "timestamp": "2026-01-01T00:00:00Z"},
    "copilot": {"sessionId": "s", "timestamp": 1767225600000},
    "vscode": {"sessionId": "s", "timestamp": "2026-01-01T00:00:00Z"},
    "cursor": {"conversation_id": "s", "cursor_version": "3", "status": "completed", "loop_count": 0},
}
# Each host's reply at the start and at the stop, with the text left out.
NESTED = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": ...}}
BLOCK = {"decision": "block", "reason": ...}
REPLIES = {
    "claude": (NESTED, BLOCK),
    "codex": (NESTED, BLOCK),
    "gemini": (NESTED, {"decision": "deny", "reason": ...}),
    "copilot": ({"additionalContext": ...}, BLOCK),
    "vscode": (NESTED, {"hookSpecificOutput": {"hookEventName": "Stop", **BLOCK}}),
    "cursor": ({"additional_context": ...}, {"followup_message": ...}),
}


def fire(host, moment, *, settings_of=None, path=None, **more):
    """Runs the command that is set up for the moment, through a shell."""
    owner = HOSTS[settings_of or ("copilot" if host == "vscode" else host)]
    (entry,) = json.loads(Path(owner.hooks_file).read_text())["hooks"][owner.events[moment]]
    handler = entry.get("hooks", [entry])[0]
    naming = (
        {}
        if host == "copilot"
        else {"hookEventName" if host == "vscode" else "hook_event_name": HOSTS[host].events[moment]}
    )
    place = {"workspace_roots": [str(Path.cwd())]} if host == "cursor" else {"cwd": str(Path.cwd())}
    done = subprocess.run(
        ["/bin/sh", "-c", handler.get("command") or handler["bash"]],
        input=json.dumps(PAYLOADS[host] | naming | place | more),
        env=os.environ | {"PATH": path or path_with_dpack()},
        capture_output=True,
        text=True,
        check=True,
    )
    # A line for the person is no reply to the model.
    reply = json.loads(done.stdout.splitlines()[-1] if done.stdout else "{}")
    return {key: value for key, value in reply.items() if key != "systemMessage"} or None


def shape(reply):
    return {
        key: shape(value) if isinstance(value, dict) else ... if "\n" in value else value
        for key, value in reply.items()
    }


@pytest.fixture
def broken():
    commit_all()
    decide("No JWT", {"forbid_import": ["jwt"]})
    write("a.py", "import jwt")


# OpenCode's hooks are JavaScript, which only the real host can run.
@pytest.mark.parametrize("host", [name for name in HOSTS if name != "opencode"])
def test_brief_and_check_in_each_hosts_own_form(host, broken):
    dpack("setup", host)
    started = fire(host, "start")
    write("a.py", "import jwt\nimport jwt.utils")
    stopped = fire(host, "stop")
    assert (shape(started), shape(stopped)) == REPLIES[host]
    assert ("No JWT" in str(started), "a.py:2" in str(stopped)) == (True, True)
    assert fire(host, "stop", **({"loop_count": 1} if host == "cursor" else {"stop_hook_active": True})) is None


def test_only_an_adapter_names_a_host():
    package = ROOT / "src/decisionpack"
    shared = [
        "hosts/*.py",
        "cli/hook.py",
        "cli/hosts.py",
        "service/moments.py",
        "service/stops.py",
        "service/news.py",
        "service/workplace.py",
    ]
    names = re.compile("|".join(f"{name}|{host.title}" for name, host in HOSTS.items()), re.IGNORECASE)
    assert [file.name for pattern in shared for file in package.glob(pattern) if names.search(file.read_text())] == []


def test_copilot_has_its_own_word_for_a_second_stop(broken):
    dpack("setup", "copilot")
    assert fire("copilot", "stop", stopHookActive=False)["decision"] == "block"
    assert fire("copilot", "stop", stopHookActive=True) is None


def test_no_stop_is_held_up_in_plan_mode(broken):
    assert (hook("Stop", permission_mode="plan"), hook("Stop")["decision"]) == (None, "block")


def test_the_stop_says_which_changed_file_it_could_not_check():
    write("old/package.json", "{")
    commit_all()
    decide("No pg", {"forbid_dependency": ["pg"]})
    assert hook("Stop") is None
    write("package.json", '{"dependencies": {"pg": "8",}}')
    assert "can't be checked" in hook("Stop")["reason"]


def test_a_ruined_record_does_not_silence_the_stop(broken):
    dpack("export")
    git("add", "decisions")
    git("commit", "-m", "Decide")
    (record,) = Path("decisions").glob("*-d_*.md")
    record.write_text(record.read_text().partition("\n")[2])
    assert all(part in hook("Stop")["reason"] for part in ("a.py:1", record.name))


def test_a_stop_outside_the_project_checks_it_unless_in_a_worktree(broken, here, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(here))
    commit_all(write(tmp_path / "sibling/a.py", "").parent)
    (tmp_path / "plain").mkdir()
    git("worktree", "add", tmp_path / "tree")
    write(tmp_path / "tree/b.py", "import jwt")
    for folder, file in (("sibling", "a.py"), ("plain", "a.py"), ("tree", "b.py")):
        assert f"{file}:1" in hook("Stop", cwd=str(tmp_path / folder))["reason"]


def test_a_running_conversation_hears_once_what_is_decided_or_revoked():
    def heard():
        return str(hook("UserPromptSubmit", session_id="one") or "")

    old = decide("Use tabs")
    hook("SessionStart", session_id="one", source="startup")
    assert heard() == ""
    write_plan([gap("GET /a")])
    dpack("run", code=3)
    dpack("answer", "GQ-001", "A")
    dpack("revoke", old)
    news = heard()
    assert ("GET /a" in news, "Use tabs”: revoked" in news, heard()) == (True, True, "")
    for number in range(7):
        decide(f"Paint wall {number}")
    assert "2 more decisions" in heard()


@pytest.mark.parametrize("host", ["vscode", "copilot", "cursor"])
def test_a_hook_that_two_hosts_load_runs_once(host, broken):
    dpack("setup", "claude")
    borrowed = {
        "settings_of": "claude",
        **({"hook_event_name": "Stop", "stop_reason": "end_turn"} if host == "copilot" else {}),
    }
    assert shape(fire(host, "stop", **borrowed)) == REPLIES[host][1]
    dpack("setup", host)
    assert (fire(host, "stop", **borrowed), shape(fire(host, "stop"))) == (None, REPLIES[host][1])


def test_without_dpack_geminis_hook_still_exits_0(tmp_path):
    dpack("setup", "gemini")
    assert fire("gemini", "prompt", path=str(tmp_path)) is None


def test_answers_and_remarks_reach_an_agent_that_stopped_waiting_once(db):
    def heard(session="one"):
        return str(hook("UserPromptSubmit", session_id=session) or "")

    ask([prompt(assuming=0), prompt("other")])
    assert heard() == ""
    dpack("discuss", ID, "How large?")
    assert ("How large?" in heard(), heard()) == (True, "")
    for name in (ID, "D-design-002"):
        dpack("answer", name, "B")
    dpack("wait", "D-design-002")
    news = heard()
    assert ("Use PostgreSQL" in news, "Redo" in news, "D-design-002" in news, heard()) == (True, True, False, "")
    hook("SessionStart", session_id="new", source="startup")
    assert heard("new") == ""


def test_a_host_that_may_not_hear_at_a_prompt_is_told_at_the_stop():
    dpack("setup", "cursor")
    ask(prompt())
    dpack("answer", ID, "B")
    assert ["Use PostgreSQL" in str(fire("cursor", moment)) for moment in ("prompt", "stop", "stop")] == [
        True,
        True,
        False,
    ]


def test_inside_a_submodule_the_projects_ledger_is_used(tmp_path):
    commit_all(write(tmp_path / "library/a.py", "").parent)
    commit_all()
    git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library", "vendor/library")
    decide("Be brief")
    dpack("-C", "vendor/library", "ask", "-", stdin=json.dumps(prompt()), code=3)
    assert "Be brief" in str(hook("SessionStart", cwd=str(Path("vendor/library").resolve())))


# The published types of each host's replies, at the start, a prompt and the stop.
TYPES = {
    "claude": ("claude-agent-sdk/sdk.js", ["SyncHookJSONOutput"] * 3),
    "gemini": (
        "gemini-cli-core/dist/src/hooks/types.js",
        ["SessionStartOutput", "BeforeAgentOutput", "AfterAgentOutput"],
    ),
    "copilot": (
        "copilot-sdk/dist/types.js",
        ["SessionStartHookOutput", "UserPromptSubmittedHookOutput", "AgentStopHookOutput"],
    ),
}


def test_replies_fit_the_hosts_published_types(broken):
    packages = ROOT / "tests/typescript/types"
    needs(packages.is_dir(), "The hosts' types")
    ask(prompt())
    lines = []
    for host, (module, names) in TYPES.items():
        dpack("setup", host)
        for moment, name in zip(("start", "prompt", "stop"), names, strict=True):
            dpack("discuss", ID, f"{host} {moment}")
            write(f"{host}-{moment}.py", "import jwt")
            lines.append((module, name, fire(host, moment)))
    plan = hook("PreToolUse", tool_name="ExitPlanMode", tool_input={"plan": "## Open questions\n- Who pays for it?"})
    lines += [
        (TYPES["claude"][0], "SyncHookJSONOutput", plan),
        (TYPES["claude"][0], "Settings", json.loads(Path(".claude/settings.json").read_text())),
    ]

    def errors(declared):
        write(
            "replies.ts",
            "\n".join(
                f'export const r{at}: import("{packages / module}").{name} = {json.dumps(reply)};'
                for at, (module, name, reply) in enumerate(declared)
            ),
        )
        compiler = ROOT / "tests/typescript/node_modules/.bin/tsc"
        options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "esnext", "--moduleResolution", "bundler"]
        return subprocess.run([compiler, *options, "replies.ts"], capture_output=True, text=True).stdout

    assert errors(lines) == ""
    assert errors([(module, name, {"followup_message": "x"}) for module, name, _ in lines[::3]]).count("error TS") == 4
