"""What the model is sent in each real host, after `dpack setup`."""

import pytest

from tests.real_hosts.seal import PATH_WITHOUT_DPACK, REAL_HOSTS
from tests.real_hosts.shop import CORE, FOR_BILLING, HIDDEN_BREAK, NO_JWT, READ, first_with, set_up
from tests.support import dpack, prompt, statuses, write

pytestmark = pytest.mark.usefixtures("shop")
STOP_TWICE = ({"say": "Finished."}, {"say": "I leave it."})


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_the_whole_loop(seal, host):
    set_up(host)
    played = seal.play(
        host,
        READ,
        {"write": "app/tokens.py", "text": "import jwt\n"},
        {"shell": "rm app/tokens.py"},
        {"shell": "dpack decide 'Tokens are fine'"},
        {"mcp": "ask", "arguments": prompt() | {"wait_seconds": 0}},
        {"person": "dpack answer D-design-001 B --reason 'We outgrew one file'"},
        READ,
        HIDDEN_BREAK,
        *STOP_TWICE,
        served=host == "opencode",
    )
    sent = played.sent()
    expected = {
        CORE: 0,
        FOR_BILLING: 1,
        "app/tokens.py:1": 2,
        NO_JWT: 2,
        "`dpack decide` is for people": 4,
        "We outgrew one file": 6,
        "app/hidden.py:1": 8,
    }
    assert {text: first_with(text, sent) for text in expected} == expected
    assert len(sent) == 9
    assert [sent[-1].count(text) for text in (CORE, FOR_BILLING, "We outgrew one file")] == [1, 1, 1]
    assert "Tokens are fine" not in dpack("brief").out


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_a_subagent_is_a_context_of_its_own_and_is_held_at_its_stop(seal, host):
    set_up(host)
    played = seal.play(host, READ, {"subagent": "Look into it", "steps": [READ, HIDDEN_BREAK, *STOP_TWICE]})
    sent = played.sent("sub")
    assert [first_with(text, sent) for text in (CORE, FOR_BILLING, "app/hidden.py:1")] == [0, 1, 3]
    assert (len(sent), sent[-1].count(CORE), played.sent()[-1].count(FOR_BILLING)) == (4, 1, 1)


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_a_subagent_hears_the_decisions_for_its_task_and_the_answer_to_what_it_asked_in_its_shell(seal, host):
    set_up(host)
    write("question.json", prompt())
    steps = [{"shell": "dpack ask question.json"}, {"person": "dpack answer D-design-001 B --reason Outgrown"}, READ]
    sent = seal.play(host, {"subagent": "Delete old invoices", "steps": steps}).sent("sub")
    assert [first_with(text, sent) for text in (FOR_BILLING, "Outgrown")] == [0, 2]


# There Claude Code and Gemini load no hooks of the project. Their plugins serve, as `test_plugins.py` shows.
@pytest.mark.parametrize("host", ["codex", "copilot", "opencode"])
def test_a_start_in_a_subfolder(seal, host):
    set_up(host)
    sent = seal.play(host, {"read": "invoice.py"}, cwd="billing").sent()
    assert [first_with(text, sent) for text in (CORE, FOR_BILLING)] == [0, 1]


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_work_in_a_worktree_that_the_agent_entered_is_checked(seal, host):
    set_up(host)
    enter, folder = {"shell": "git worktree add -q trees/side"}, "trees/side"
    if host == "claude":
        enter, folder = {"tool": "EnterWorktree", "arguments": {"name": "side"}}, ".claude/worktrees/side"
    edit = {"write": f"{folder}/app/tokens.py", "text": "import jwt\n"}
    sent = seal.play(host, enter, edit, *STOP_TWICE, served=host == "opencode").sent()
    *before, after_the_edit, after_the_stop = (text.count("app/tokens.py:1") for text in sent)
    assert (before, after_the_edit, after_the_stop > 1) == ([0, 0], 1, True)


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_a_teammate_without_dpack_is_not_blocked(seal, host, here):
    set_up(*REAL_HOSTS)
    steps = {"shell": "echo a >a.txt"}, {"write": "b.txt", "text": "b"}
    played = seal.play(host, *steps, env={"PATH": PATH_WITHOUT_DPACK})
    assert (len(played.sent()), (here / "a.txt").exists(), (here / "b.txt").exists()) == (3, True, True)


@pytest.mark.parametrize("hosts", [["claude"], ["claude", "copilot"]])
def test_copilot_also_runs_claude_codes_hooks_and_hears_each_thing_once(seal, hosts):
    set_up(*hosts)
    played = seal.play("copilot", READ, {"shell": "dpack decide x"}, {"subagent": "Look around"}, HIDDEN_BREAK)
    texts = (CORE, FOR_BILLING, "is for people", "app/hidden.py:1")
    assert [played.sent()[-1].count(text) for text in texts] == [1, 1, 1, 1]
    assert played.sent("sub")[0].count(CORE) == 1


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "opencode"])
def test_nobody_is_asked_for_permission(seal, host):
    set_up(host)
    steps = [{"mcp": "ask", "arguments": prompt() | {"wait_seconds": 0}}]
    if host != "gemini":
        steps.append({"shell": "dpack withdraw D-design-001"})
    seal.play(host, *steps, asks=True, args=["--sandbox", "workspace-write"] if host == "codex" else [])
    assert statuses()["D-design-001"] == ("pending" if host == "gemini" else "withdrawn")


@pytest.mark.parametrize(("host", "resume"), [("gemini", ["--resume", "latest"]), ("copilot", ["--continue"])])
def test_a_host_that_loses_the_brief_when_it_is_resumed_is_told_all_again(seal, host, resume):
    set_up(host)
    seal.play(host, READ)
    before, after = seal.play(host, READ, prompt="Next, please.", args=resume).sent()
    assert (CORE in before, "Next, please." in before) == (True, True)
    assert after.count(FOR_BILLING) == before.count(FOR_BILLING) + 1


def test_claude_code_resumed_is_told_nothing_twice_until_it_is_compacted(seal):
    host = "claude"
    set_up(host)
    seal.play(host, READ)
    resumed = seal.play(host, READ, args=["--continue"]).sent()[-1]
    assert [resumed.count(text) for text in (CORE, FOR_BILLING)] == [1, 1]
    seal.play(host, prompt="/compact", args=["--continue"])
    before, after = seal.play(host, READ, args=["--continue"]).sent()
    assert (CORE in before, after.count(FOR_BILLING) - before.count(FOR_BILLING)) == (True, 1)


@pytest.mark.parametrize("host", ["codex", "opencode"])
def test_after_a_compaction_in_the_middle_of_a_turn_all_is_told_again(seal, host):
    set_up(host)
    sent = seal.play(host, READ | {"tokens": 990_000}, {"shell": "true"}, READ).sent()
    assert "call_0001" not in sent[-1]
    assert [sent[-1].count(text) for text in (CORE, FOR_BILLING)] == [1, 1]


def test_copilot_is_briefed_again_when_it_begins_to_compact_in_the_background(seal):
    set_up("copilot")
    sent = seal.play("copilot", READ | {"tokens": 990_000}, {"shell": "true"}, READ).sent()
    assert any(CORE in text.partition("call_0001")[2] for text in sent)
