"""A database that `decisionpack.toml` names is used only once a person has agreed, or has written it here."""

import hashlib
import json
import os
import select
import socket
import time
from pathlib import Path

import pytest

from decisionpack.cache import cache_file
from tests.hosts.conversation import Conversation
from tests.mcp_client import connect
from tests.support import commit_all, decide, dpack, git, write

REFUSAL = "nobody in this clone has agreed"


def name(address):
    return write("decisionpack.toml", f"db = '{address}'\n")


@pytest.fixture
def clone(here, tmp_path, monkeypatch):
    """Commits the current folder, and goes into a clone of it."""

    def make():
        commit_all()
        git("clone", "-q", here, tmp_path / "clone")
        monkeypatch.chdir(tmp_path / "clone")

    return make


@pytest.fixture
def outside(tmp_path):
    return tmp_path / "outside.db"


@pytest.mark.anyio
async def test_nothing_connects_from_a_clone(clone):
    with socket.create_server(("127.0.0.1", 0)) as server:
        name(f"postgresql://ada:s3cr@t@127.0.0.1:{server.getsockname()[1]}/d?connect_timeout=2&password=s3cr")
        clone()
        for command in (["list"], ["check"], ["brief"], ["decide", "x"], ["setup", "claude", "--yes"]):
            said = dpack(*command, stdin="y\n", code=2).err
            assert (REFUSAL in said, "DECISIONPACK_DB" in said, "127.0.0.1" in said, "s3cr" in said) == (
                True,
                True,
                True,
                False,
            )
        agent = Conversation("Stop")
        assert REFUSAL in agent.reply["systemMessage"]
        async with connect() as tools:
            assert REFUSAL in await tools.error("brief")
        assert select.select([server], [], [], 0)[0] == []


@pytest.mark.parametrize("form", ["{}", "../outside.db", "sqlite:///{}", "link/outside.db"])
def test_a_file_outside_needs_agreeing_and_the_environment_agrees_only_for_itself(form, clone, outside, monkeypatch):
    Path("link").symlink_to(outside.parent)
    name(form.format(outside))
    write("specs/001-a/spec.md", "# A\n")  # Reading a plan must leave no trace that counts as agreeing.
    clone()
    assert REFUSAL in dpack("decide", "x", code=2).err
    assert not outside.exists()
    with monkeypatch.context() as named:
        named.setenv("DECISIONPACK_DB", str(outside))
        decide("x")
        dpack("brief")
    dpack("check", "--db", outside)
    assert REFUSAL in dpack("list", code=2).err


def test_a_file_inside_needs_nothing(clone):
    name("data/ledger.db")
    clone()
    decide("x")
    assert Path("data/ledger.db").exists()


def test_a_person_agrees_once_for_each_address(clone, outside, terminal, monkeypatch, here, tmp_path):
    name(outside)
    clone()
    with monkeypatch.context() as agents:
        agents.setenv("CLAUDECODE", "1")
        assert terminal("list").exit_code() == 2
    for key, code in (("", 2), ("y", 0)):
        session = terminal("list")
        session.reply("(y/n) ", key)
        assert session.exit_code() == code
    decide("x")
    git("worktree", "add", "-q", tmp_path / "tree")
    dpack("-C", tmp_path / "tree", "show", "DEC-001")
    write(here / "decisionpack.toml", "db = '../other.db'\n")
    commit_all(here)
    git("pull", "-q")
    assert REFUSAL in dpack("list", code=2).err


@pytest.mark.parametrize("state", ["no git", "untracked", "added to a cloned file", "committed", "edited by others"])
def test_what_was_written_here_goes_on_working(state, clone, outside, here, monkeypatch):
    if state != "no git":
        write("decisionpack.toml" if "cloned" in state else "a.txt", "semantic = false\n")
        clone()
    name(outside)
    if state in ("committed", "edited by others"):
        commit_all()
    if state == "edited by others":
        git("pull", "-q", Path.cwd(), cwd=here)
        write(here / "decisionpack.toml", f"semantic = false\ndb = '{outside}'\n")
        commit_all(here)
        git("pull", "-q")
    decide("x")
    assert outside.exists()


@pytest.mark.parametrize("way", ["merging", "picked", "link", "other line edited", "archive"])
def test_what_was_received_does_not_pass_for_written_here(way, clone, outside, here):
    if way == "archive":
        name(f"sqlite:///{outside}")
    elif way == "link":
        name(outside).rename("real.toml")
        Path("decisionpack.toml").symlink_to("real.toml")
        clone()
    else:
        write("decisionpack.toml", "semantic = false\n")
        clone()
        write(here / "decisionpack.toml", f"db = '{outside}'\n")
        commit_all(here)
        git("fetch", "-q")
        git(
            *{"merging": ("merge", "--no-ff", "--no-commit"), "picked": ("cherry-pick",)}.get(way, ("merge",)),
            "origin/main",
        )
    if way == "other line edited":
        write("decisionpack.toml", f"db = '{outside}'\nexport = true\n")
        commit_all()
    assert REFUSAL in dpack("list", code=2).err


@pytest.mark.parametrize(("kind", "age", "code"), [("plans", -5, 0), ("handed", -5, 0), ("plans", 5, 2)])
def test_an_address_that_the_last_release_used_here_goes_on_working(kind, age, code, clone, outside):
    name(outside)
    clone()
    named = {"plans": f"findings {Path.cwd()} ()", "handed": json.dumps([str(Path.cwd())])}
    trace = cache_file(kind, hashlib.sha256(named[kind].encode()).hexdigest())
    os.utime(write(trace, ""), (time.time() - age,) * 2)
    dpack("list", code=code)
    trace.unlink()
    dpack("list", code=code)
