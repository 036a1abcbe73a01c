"""The stop blames exactly this conversation's work."""

import json
import re
from pathlib import Path

import pytest

from decisionpack.service import stops
from tests.hosts.conversation import Conversation
from tests.support import commit_all, decide, dpack, flagged, git, write

BAD = "import jwt\n"
FILLER = "".join(f"line_{number} = {number}\n" for number in range(9))


def blamed(agent):
    return re.findall(r"(\S+:\d+): “", agent.stop())


@pytest.fixture(autouse=True)
def _decided():
    write("shared.py", FILLER)
    write("old.py", BAD + FILLER)
    write("migrations/1.sql", "one")
    commit_all()
    decide("No JWT", {"forbid_import": ["jwt"]})
    decide("Applied migrations stay", {"frozen": ["migrations/**"]})


@pytest.fixture
def teammate(here, tmp_path):
    """A clone with a commit that breaks both rules."""
    clone = tmp_path / "clone"
    git("clone", "-q", here, clone)
    write(clone / "theirs.py", BAD)
    write(clone / "shared.py", BAD + FILLER)
    write(clone / "migrations/1.sql", "two")
    commit_all(clone)
    return clone


@pytest.mark.parametrize(
    "command",
    [
        "git add -A && git commit -m Work",
        "git add -A && git commit -m Work && git commit --amend -m Better",
        "git checkout -b side && git add -A && git commit -m Work && git checkout main && git merge --no-ff side",
        "git stash -u && git stash pop",
    ],
)
def test_its_own_work_is_blamed_committed_or_not(command):
    agent = Conversation()
    write("mine.py", BAD)
    agent.shell(command)
    assert blamed(agent) == ["mine.py:1"]


@pytest.mark.parametrize("command", ["true", "git add -A && git commit -m Work", "git stash -u && git stash pop"])
def test_what_lay_uncommitted_before_is_not(command):
    write("yours.py", BAD)
    write("shared.py", BAD + FILLER)
    write("migrations/1.sql", "two")
    agent = Conversation()
    agent.write("shared.py", "import os\n" + BAD + FILLER)
    agent.shell(command)
    assert agent.stop() == ""
    agent.write("yours.py", BAD + BAD)
    assert blamed(agent) == ["yours.py:2"]


@pytest.mark.parametrize(
    "command", ["mv old.py new.py", "git mv old.py new.py && git commit -m Move", "mv yours.py new.py"]
)
def test_a_moved_file_is_not(command):
    write("yours.py", BAD + "yours = 1\n")
    agent = Conversation()
    assert agent.shell(command) == ""
    assert (agent.write("new.py", Path("new.py").read_text() + "more = 1\n"), agent.stop()) == ("", "")


@pytest.mark.parametrize(
    "command",
    [
        "git pull --rebase --autostash {} main",
        "git add -A && git commit -m Work && git pull --no-rebase --no-edit {} main",
        "git add -A && git commit -m Work && git pull --rebase {} main",
        "git add -A && git commit -m Work && git pull --no-rebase --no-commit {} main",
        "git stash -u && git fetch {} main:theirs && git checkout theirs && git stash pop",
    ],
)
def test_what_a_merge_or_a_pull_brings_in_is_not(teammate, command):
    agent = Conversation()
    write("shared.py", FILLER + "mine = 1\n")
    write("mine.py", BAD)
    agent.shell(command.format(teammate))
    assert Path("shared.py").read_text() == BAD + FILLER + "mine = 1\n"
    assert blamed(agent) == ["mine.py:1"]


def test_a_branch_that_was_there_before_is_not_its_work():
    git("checkout", "-qb", "side")
    commit_all(write("theirs.py", BAD).parent)
    git("checkout", "-q", "main")
    agent = Conversation()
    agent.shell("git merge --no-ff side")
    assert (Path("theirs.py").exists(), agent.stop()) == (True, "")


def test_what_a_person_changes_between_turns_is_not():
    agent = Conversation()
    assert agent.stop() == ""
    commit_all(write("committed.py", BAD).parent)
    write("yours.py", BAD)
    agent.prompt("Go on")
    write("mine.py", BAD)
    agent.prompt("A prompt that interrupts it")
    assert blamed(agent) == ["mine.py:1"]


def test_agents_in_one_checkout_are_blamed_each_for_their_own():
    one, other = Conversation(), Conversation()
    one.write("one.py", BAD)
    helper = other.subagent("Help")
    other.write("other.py", BAD)
    helper.write("helper.py", BAD)
    assert [blamed(one), blamed(helper), blamed(other)] == [
        ["one.py:1"],
        ["helper.py:1"],
        ["helper.py:1", "other.py:1"],
    ]
    assert helper.stop(stop_hook_active=True) == ""


@pytest.mark.parametrize("place", [".claude/worktrees/w", "../beside"])
def test_it_holds_in_a_worktree_that_the_agent_entered(here, monkeypatch, place):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(here))
    agent = Conversation()
    git("worktree", "add", place)
    commit_all(write(f"{place}/mine.py", BAD).parent)
    agent.go_to(place)
    assert blamed(agent) == ["mine.py:1"]
    agent.go_to(here)
    assert f"In {Path(place).resolve()}: mine.py:1" in agent.stop()


def test_it_holds_from_a_subfolder():
    agent = Conversation(cwd=str(Path("migrations").resolve()))
    assert "mine.py:1" in agent.shell("echo import jwt > ../mine.py")
    assert blamed(agent) == ["mine.py:1"]


def test_it_holds_in_each_root_of_a_workspace(here, tmp_path):
    def send(event):
        payload = {"hook_event_name": event, "conversation_id": "c", "workspace_roots": [str(first), str(here)]}
        return dpack("hook", "cursor", stdin=json.dumps(payload)).out

    commit_all(first := write(tmp_path / "first/a.py", "").parent)
    write("yours.py", BAD)
    assert "No JWT" in send("sessionStart")
    write("mine.py", BAD)
    write(first / "free.py", BAD)
    assert re.findall(r"\w+\.py", send("stop")) == ["mine.py"]


def test_before_the_first_commit_it_holds_too(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "new/yours.py", BAD).parent)
    git("init", "-q")
    decide("No JWT", {"forbid_import": ["jwt"]})
    agent = Conversation()
    commit_all(write("mine.py", BAD).parent)
    assert blamed(agent) == ["mine.py:1"]


def test_out_of_time_it_says_what_it_left_unchecked(monkeypatch):
    agent = Conversation()
    for number in range(3):
        write(f"f{number}.py", BAD)
    monkeypatch.setattr(stops, "SECONDS", -1)
    assert "no time to check 3 changed files" in agent.stop()
    assert "3 changed files" in agent.reply["systemMessage"]


def test_two_agents_in_one_file_are_blamed_each_for_their_own_line():
    one, other = Conversation(), Conversation()
    assert "shared.py:10" in one.append("shared.py", BAD)
    assert (other.append("shared.py", "more = 1\n"), other.stop(), blamed(one)) == ("", "", ["shared.py:10"])
    git("checkout", ".")
    assert "shared.py:10" in other.append("shared.py", BAD)


def test_its_commits_in_a_worktree_that_is_gone_are_its_own_after_a_merge():
    agent = Conversation()
    git("worktree", "add", "-b", "side", "../tree")
    write("../tree/mine.py", BAD)
    agent.subagent("Help").shell("cd ../tree && git add . && git commit -m Work")
    agent.shell("git worktree remove ../tree && git merge side")
    assert blamed(agent) == ["mine.py:1"]


def test_a_squash_is_a_merge(teammate):
    git("fetch", teammate, "main:theirs")
    agent = Conversation()
    write("mine.py", BAD)
    agent.shell("git merge --squash theirs && git commit -m Merge")
    assert blamed(agent) == ["mine.py:1"]


def test_the_command_that_the_person_is_given_shows_a_committed_break():
    agent = Conversation()
    agent.shell("echo two > migrations/1.sql && git commit -am Work")
    assert (blamed(agent), agent.stop(stop_hook_active=True)) == (["migrations/1.sql:1"], "")
    command = re.search(r"`dpack (.*)`", agent.reply["systemMessage"])[1]
    assert "migrations/1.sql:1" in dpack(*command.split(), code=1).out


def test_a_break_that_stays_goes_to_the_person_and_holds_up_no_turn_that_only_talks():
    agent = Conversation()
    agent.write("mine.py", BAD)
    assert (blamed(agent), agent.stop(stop_hook_active=True)) == (["mine.py:1"], "")
    assert "left 1 violation" in agent.reply["systemMessage"]
    agent.prompt("Explain that")
    assert agent.stop() == ""
    agent.prompt("Go on")
    agent.write("other.py", "")
    assert blamed(agent) == ["mine.py:1"]


def test_when_it_cannot_check_the_person_is_told():
    agent = Conversation()
    write("decisionpack.toml", "<<<<<<< HEAD")
    assert (agent.stop(), "decisionpack.toml" in agent.reply["systemMessage"]) == ("", True)


def test_a_rule_that_comes_between_turns_holds_its_earlier_work():
    agent = Conversation()
    agent.write("mine.py", "import jose\n")
    assert agent.stop() == ""
    decide("No JOSE", {"forbid_import": ["jose"]})
    dpack("export")
    write("yours.py", "import jose\n")
    agent.prompt("Go on")
    assert blamed(agent) == ["mine.py:1"]


def test_a_break_that_an_earlier_conversation_made_and_undid_is_its_own():
    for _ in range(2):
        agent = Conversation()
        write("shared.py", BAD)
        assert "shared.py:1" in agent.send("PostToolUse", tool_name="Edit", tool_input={"file_path": "shared.py"})
        git("checkout", ".")


@pytest.mark.parametrize(
    "command", ["git rebase main side", "git checkout side && git commit --amend -m Better", "git stash pop"]
)
def test_older_work_that_it_only_rewrites_or_takes_from_the_stash_is_not(command):
    git("checkout", "-b", "side")
    commit_all(write("yours.py", BAD).parent)
    git("checkout", "main")
    commit_all(write("later.py", FILLER).parent)
    write("yours.py", BAD)
    git("stash", "-u")
    agent = Conversation()
    agent.shell(command)
    assert blamed(agent) == []
    agent.write("yours.py", BAD + BAD)
    assert blamed(agent) == ["yours.py:2"]


def test_a_break_is_its_own_though_an_untouched_branch_has_the_same():
    git("checkout", "-b", "side")
    commit_all(write("mine.py", BAD).parent)
    git("checkout", "main")
    agent = Conversation()
    agent.write("mine.py", BAD)
    assert blamed(agent) == ["mine.py:1"]


def test_a_remark_on_an_old_violation_does_not_make_it_new():
    agent = Conversation()
    agent.write("old.py", "import jwt  # For the old tokens\n" + FILLER)
    assert blamed(agent) == []


@pytest.mark.parametrize("is_accepted", [False, True])
def test_a_copy_of_an_old_violation_is_its_own_and_is_named_by_its_own_line(is_accepted):
    write("old.py", FILLER + BAD)
    commit_all()
    if is_accepted:
        dpack("accept", "DEC-001")
    agent = Conversation()
    assert "old.py:1: " in agent.write("old.py", BAD + FILLER + BAD)
    assert blamed(agent) == ["old.py:1"]
    if is_accepted:
        assert flagged("--since", "HEAD") == flagged() == ["rule old.py:1"]


def test_where_a_file_has_too_many_to_list_the_rest_are_counted():
    write("many.py", BAD * 25)
    assert "(as do 5 more in this file)" in dpack("check", code=1).out


def test_a_stash_excuses_only_the_files_that_it_changed():
    decide("No env files", {"forbid_file": ["*.env"]})
    write("shared.py", "")
    git("stash")
    commit_all(write("old.py", FILLER).parent)
    agent = Conversation()
    agent.write("prod.env", "KEY=1")
    agent.write("old.py", BAD + FILLER)
    assert sorted(blamed(agent)) == ["old.py:1", "prod.env:1"]
