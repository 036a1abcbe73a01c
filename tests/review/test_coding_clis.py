"""`--with claude|codex|gemini`, against stand-ins. `tests/real_hosts` runs the real clients."""

import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest

from decisionpack.llm import coding_clis
from tests.review.loans import API, SPEC, assigned, point
from tests.support import commit_all, decide, dpack, finish, questions, start, write

GOOD = {"read": [SPEC, API], "points": [point()]}
each_cli = pytest.mark.parametrize("name", ["claude", "codex", "gemini"])


@pytest.fixture
def two_parts():
    write("specs/002-x/spec.md", "```\n" + "Some words.\n" * 25_000 + "```\n")


@each_cli
def test_it_reads_the_plan_in_an_empty_folder_with_no_tools(name, install):
    write(API, Path(API).read_text() + "# See @/etc/hosts\n")
    calls = install(name, GOOD)
    done = dpack("review", "--with", name, "--json")
    assert (done.json["accepted"][0]["new"], "2 documents (1 KB) in 1 part" in done.err) == (True, True)
    assert questions()["CQ-002"]["source"]["agent"] == name
    dpack("review", "--with", name)
    (call,) = calls()
    assert (call["files"], "4\t  default: 21" in call["stdin"], "@/etc" in call["stdin"]) == (
        [".gemini"] * (name == "gemini"),
        True,
        False,
    )
    switched_off = {"claude": "--safe-mode --tools  --strict", "codex": "features.shell_tool=false", "gemini": '"deny"'}
    assert switched_off[name] in " ".join([*call["arguments"], *call["named"].values()])


def test_codex_gets_a_schema_with_no_optional_key_and_its_nulls_are_read(install):
    rule = dict.fromkeys(("forbid", "require", "in", "forbid_import", "forbid_code", "language"))
    offers = [offer | {"rules": [rule | {"forbid_dependency": ["x"]}]} for offer in point()["options"]]
    filled = point(improves=None, recommend=None, because=None, options=offers)
    strict = GOOD | {"as_of": None, "mends": None, "settled": None, "clashes": None, "points": [filled]}
    calls = install("codex", strict)
    dpack("review", "--with", "codex")
    schema = json.loads(calls()[0]["named"]["--output-schema"])
    jsonschema.validate(strict, schema)
    assert not jsonschema.Draft202012Validator(schema).is_valid(GOOD)


@each_cli
@pytest.mark.parametrize(("step", "message"), [("signed out", "then try again"), ("I would rather not.", "Error: ")])
def test_a_failure_is_explained_and_loses_no_finished_part(name, step, message, install, two_parts):
    install(name, GOOD, step)
    assert message in dpack("review", "--with", name, code=1).err
    assert (len(questions()), assigned()) == (2, ["specs/002-x/spec.md"])


def test_codex_has_each_server_of_its_home_switched_off_and_broken_settings_are_named(install, monkeypatch):
    calls = install("codex", GOOD)
    monkeypatch.setenv("CODEX_HOME", str(Path("codex").resolve()))
    write("codex/config.toml", "[mcp_servers.a")
    assert "config.toml is not valid TOML" in dpack("review", "--with", "codex", code=2).err
    write("codex/config.toml", '[mcp_servers.a]\n[mcp_servers."b.c"]')
    dpack("review", "--with", "codex", code=0)
    assert 'mcp_servers={"a"={enabled=false},"b.c"={enabled=false}}' in calls()[0]["arguments"]


def test_a_missing_cli_is_named_and_a_repository_cant_supply_one(monkeypatch):
    write("claude", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    monkeypatch.setenv("PATH", ".", prepend=os.pathsep)
    assert "claude is not on PATH" in dpack("review", "--with", "claude", code=2).err
    write("decisionpack.toml", 'with = "claude"')
    assert "with: unknown key" in dpack("review", code=2).err


@pytest.mark.parametrize("interrupts", [False, True])
def test_a_timeout_and_ctrl_c_end_the_cli_and_keep_the_finished_part(interrupts, install, two_parts):
    calls = install("claude", GOOD, "hang")
    process = start("review", "--with", "claude", "--timeout", 100 if interrupts else 8)
    while len(calls()) < 2 and process.poll() is None:
        time.sleep(0.05)
    if interrupts:
        process.send_signal(signal.SIGINT)
    done = finish(process)
    assert (done.code, "is saved" in done.err) == (130 if interrupts else 1, True)
    with pytest.raises(ProcessLookupError):
        os.kill(calls()[1]["pid"], 0)
    assert assigned() == ["specs/002-x/spec.md"]


@pytest.mark.parametrize(("key", "asked"), [("y", 2), ("", 1)])
def test_a_run_offers_the_cli_and_sends_nothing_without_a_yes(key, asked, install, terminal):
    calls = install("gemini", GOOD)
    dpack("run", code=3)
    session = terminal("run")
    session.reply("(y/n) ", key)
    session.reply("Choose 1-", "q")
    assert (session.exit_code(), len(calls()), len(questions())) == (3, asked - 1, asked)


@each_cli
def test_it_judges_a_change_once_and_an_unverified_verdict_is_not_taken(name, install):
    commit_all()
    decide("Loans are never deleted")
    write("app.py", "db.delete(loan)\n")
    replies = [
        {"verdicts": [{"id": "DEC-001", "verdict": "broken", "evidence": [{"path": "app.py", "quote": quote}]}]}
        for quote in ("db.drop", "db.delete")
    ]
    calls = install(name, replies[0], *replies)
    assert "in no added or removed line" in dpack("check", "--with", name, "--fail-on", "never", code=2).err
    for _ in range(2):
        assert f"says {name}, a model" in dpack("check", "--with", name, "--fail-on", "never", code=1).out
    assert ["+db.delete(loan)" in call["stdin"] for call in calls()] == [True] * 3


def test_whole_files_are_judged_with_a_named_reader(install):
    write("app.py", "db.delete(loan)\n")
    commit_all()
    decide("Loans are never deleted")
    calls = install("claude", {"verdicts": [{"id": "DEC-001", "verdict": "broken", "evidence": "db.delete"}]})
    dpack("check", "--with", "claude", "--whole", "app.py", "--fail-on", "never", code=1)
    assert "app.py:1" in dpack("check", "--fail-on", "never", code=1).out
    assert ["choices" in str(call) for call in calls()] == [False]


def test_claude_as_a_batch_file_gets_no_argument_that_cmd_would_mangle(install, monkeypatch):
    calls = install("claude.cmd", f"```json\n{json.dumps(GOOD)}\n```")
    monkeypatch.setattr(coding_clis, "installed", lambda name: shutil.which(f"{name}.cmd"))
    assert dpack("review", "--with", "claude", "--json").json["accepted"][0]["new"]
    (call,) = calls()
    assert set("".join(call["arguments"])).isdisjoint('"%^&|<>!()\n')
    assert "JSON Schema: {" in call["stdin"]


@pytest.mark.parametrize("platform", [sys.platform, "win32"])
def test_a_timeout_ends_the_clis_children(platform, install, monkeypatch, tmp_path):
    """The child holds the pipes, so the command ends only after it."""
    calls = install("claude", "hang in a child")
    taskkill = (
        f"#!{sys.executable}\nimport os, sys\nif sys.argv[1:4] == ['/T', '/F', '/PID']: os.killpg(int(sys.argv[4]), 9)"
    )
    write(tmp_path / "System32/taskkill.exe", taskkill).chmod(0o755)
    monkeypatch.setenv("SYSTEMROOT", str(tmp_path))
    monkeypatch.setattr(coding_clis, "sys", SimpleNamespace(platform=platform))
    assert "took over 2 s" in dpack("review", "--with", "claude", "--timeout", 2, code=2).err
    assert (len(calls()), list(tmp_path.glob("*.late"))) == (1, [])
