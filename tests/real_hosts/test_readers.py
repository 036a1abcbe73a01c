"""`--with codex` and `--with gemini`, for a user who has set up servers and hooks of their own."""

import json
import sys

import pytest

from tests.real_hosts.seal import KIT
from tests.support import questions, write

SPEC = "specs/001-loans/spec.md"
POINT = {
    "kind": "ambiguity",
    "severity": "warning",
    "question": "How long does a loan last?",
    "context": "Fines depend on it.",
    "options": [{"label": f"Lend for {days} days", "impact": "FR-001 says so."} for days in (14, 21)],
    "evidence": [{"path": SPEC, "line": 3, "quote": "last a while"}],
}
REPLY = {"say": json.dumps({"read": [SPEC], "points": [POINT]})}


@pytest.fixture
def traces(seal):
    """Each of the user's programs leaves a file here when it is started."""
    write(SPEC, "# Loans\n\n- **FR-001**: Loans MUST last a while.\n")
    (seal.work / "traces").mkdir()
    return seal.work / "traces"


def review(seal, host, *steps):
    requests = json.loads(seal.run(sys.executable, KIT / "reading.py", host, json.dumps([*steps, REPLY])).stdout)
    assert [asked["question"] for asked in questions().values()] == [POINT["question"]]
    return requests


def test_codex_keeps_the_users_provider_and_starts_none_of_their_programs(seal, traces):
    settings = f"""
        model_provider = "own"
        model_providers.own = {{ name = "own", base_url = "PROVIDER_URL", env_key = "MOCK_KEY" }}
        notify = ["touch", "{traces}/notify"]
        mcp_servers.plain = {{ command = "touch", args = ["{traces}/plain"] }}
        mcp_servers.needed-too = {{ command = "touch", args = ["{traces}/needed"], required = true }}
    """
    write(seal.home / ".codex/config.toml", settings)
    market = seal.work / "market"
    offered = [{"name": "own", "source": "./own"}]
    write(market / ".claude-plugin/marketplace.json", {"name": "market", "owner": {"name": "x"}, "plugins": offered})
    write(market / "own/.codex-plugin/plugin.json", {"name": "own", "mcpServers": "./.mcp.json"})
    write(market / "own/.mcp.json", {"mcpServers": {"plugged": {"command": "touch", "args": [f"{traces}/plugin"]}}})
    seal.run("codex", "plugin", "marketplace", "add", market)
    seal.run("codex", "plugin", "add", "own@market")
    (request,) = review(seal, "codex")
    assert ("last a while" in request["text"], list(traces.iterdir())) == (True, [])


def test_gemini_lists_one_tool_that_it_cant_use_and_starts_none_of_the_users_programs(seal, traces):
    events = ("SessionStart", "BeforeAgent", "BeforeTool", "AfterAgent", "SessionEnd")
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "model": {"name": "gemini-2.5-pro"},
        "tools": {"allowed": ["run_shell_command", "list_directory"]},
        "mcpServers": {"own": {"command": "touch", "args": [f"{traces}/server"]}},
        "hooks": {name: [{"hooks": [{"type": "command", "command": f"touch {traces}/{name}"}]}] for name in events},
    }
    write(seal.home / ".gemini/settings.json", settings)
    listing = {"tool": "list_directory", "arguments": {"dir_path": "."}}
    requests = review(seal, "gemini", listing, {"shell": f"touch {traces}/shell"})
    assert [request["tools"] for request in requests] == [["list_directory"]] * 3
    assert ("denied by policy" in requests[1]["text"], list(traces.iterdir())) == (True, [])
