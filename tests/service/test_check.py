"""Rules, `dpack check`, and the hooks that use it."""

import subprocess
import sys
from pathlib import Path

import pytest

from decisionpack.binding import work
from tests.mcp_client import connect
from tests.support import ask, commit_all, dpack, finding, git, hook, prompt, questions, write, write_plan

ID = "D-design-001"


def decide(*rules, reason="It is small"):
    options = [{"label": "Use SQLite", "description": "x", "rules": list(rules)}, prompt()["options"][1]]
    ask(prompt(options=options))
    dpack("answer", ID, "A", "--reason", reason, code=0)


def violations(*options, code=1):
    return [
        (one["kind"], one["path"], one["line"])
        for one in dpack("check", "--json", *options, code=code).json["violations"]
    ]


FORBID = {"forbid": "psycopg$", "in": ["src/**/*.{py,pyi}"]}


def test_choosing_an_option_switches_on_its_rule():
    write("src/db.py", "import os\r\nimport psycopg\r\n".encode("utf-16"))
    write("notes.py", "import psycopg")
    ask(prompt(options=[{"label": "Use SQLite", "description": "x", "rules": [FORBID]}, prompt()["options"][1]]))
    assert "forbids /psycopg$/" in dpack("show", ID).out
    dpack("check", code=0)
    dpack("answer", ID, "A", "--reason", "It is small", code=0)
    out = dpack("check", code=1).out
    assert all(part in out for part in ("src/db.py:2", f"{ID} decided: Use SQLite", "It is small", "1 checked in code"))
    dpack("check", "notes.py", code=0)
    dpack("supersede", ID, "B", code=0)
    assert "0 checked in code, 0 only in the plan, 0 judged by a model, 1 not checked" in dpack("check", code=0).out


def test_a_rule_that_matches_no_file_is_not_counted_as_checked():
    decide(FORBID)
    done = dpack("check", "--json", code=0)
    assert (done.json["checked"], done.json["unchecked"]) == ([], [ID])
    assert "no file matches" in done.err


def test_a_person_attaches_a_rule_later():
    decide()
    dpack("rule", ID, "--require", "sqlite3", "--in", "*.py", code=0)
    write("a.py", "")
    assert violations() == [("rule", "", 1)]
    write("b.py", "import sqlite3")
    dpack("check", code=0)
    assert "not inside the project" in dpack("rule", ID, "--forbid", "x", "--in", "../*", code=2).err


def test_hostile_patterns_finish_links_stay_inside_and_each_file_is_read_once(tmp_path, monkeypatch):
    decide({"forbid": "(a+)+$", "in": ["*a" * 30 + "b", "*.txt"]}, {"forbid": "secret", "in": ["*.txt"]})
    write("a" * 90 + ".txt", "a" * 100_000 + "!")
    Path("link.txt").symlink_to(write(tmp_path / "outside.txt", "secret"))
    reads, read = [], work.read_bytes
    monkeypatch.setattr(work, "read_bytes", lambda path, name: reads.append(name) or read(path, name))
    dpack("check", code=0)
    assert len(reads) == 1


def test_the_writer_forbids_the_losing_library_in_the_affected_modules_only():
    write_plan(
        findings=[finding("web uses Vitest but admin uses Jest", ["web", "admin"])],
        modules={"web": [], "admin": [], "old": []},
    )
    for module in ("admin", "old"):
        write(f"apps/{module}/package.json", {"devDependencies": {"jest-dom": "^1", "jest": "^29"}})
    dpack("run", "--answers", write("a.json", {"CQ-001": "A"}), code=0)
    assert violations() == [("rule", "apps/admin/package.json", 4)]


def test_an_overruled_statement_and_open_questions_fail(specs):
    dpack("run", code=3)
    conflict = next(name for name, one in questions().items() if one["source"].get("found_as") == "conflict")
    dpack("answer", conflict, "A", code=0)
    assert violations() == [("contradiction", "specs/002-shopping-list/plan.md", 7)]
    write("specs/002-shopping-list/plan.md", "## Technical Context\n**Testing**: Vitest\n")
    dpack("check", code=0)
    assert len(violations("--fail-on", "warning")) == 4
    ask(prompt(severity="critical"))
    assert violations() == [("open_question", "", 1)]
    write("decisionpack.toml", 'fail_on = "never"')
    dpack("check", code=0)


def test_as_a_pre_commit_hook_it_checks_what_is_staged():
    commit_all()
    decide(FORBID)
    write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {sys.executable} -m decisionpack check --staged\n").chmod(0o755)
    write("src/db.py", "import psycopg\n")
    git("add", "-A")
    write("src/db.py", "import sqlite3\n")
    with pytest.raises(subprocess.CalledProcessError):
        git("commit", "-m", "Staged, though fixed on disk")
    commit_all()


def test_a_fresh_clone_is_checked_from_its_files_alone(example, tmp_path, monkeypatch):
    commit_all()
    decide(FORBID)
    dpack("run", code=3)
    dpack("answer", "CQ-001", "A", code=0)
    dpack("export", code=0)
    write("src/db.py", "import psycopg\n")
    commit_all()
    git("clone", ".", tmp_path / "ci")
    monkeypatch.chdir(tmp_path / "ci")
    assert [kind for kind, *_ in violations()] == ["rule", "open_question"]
    assert "agents' open questions can't be seen" in dpack("check", code=1).err
    assert not Path(".git/decisionpack").exists()

    record = next(Path("decisions").glob("*sqlite*"))
    since, text = ("--since", "HEAD", "--fail-on", "never"), record.read_text()
    dpack("check", *since, code=0)
    for change in (lambda: write(record, text + "More."), record.unlink):
        change()
        assert violations(*since) == [("record", str(record), 1)]
    write(record, text[:40])
    assert record.name in dpack("check", code=2).err
    assert "git rev-parse failed" in dpack("check", "--since", "--output=x", code=2).err


def test_the_stop_hook_blocks_only_on_what_this_worktree_newly_breaks():
    write("src/old.py", "import psycopg\n")
    commit_all()
    decide(FORBID)
    ask(prompt("other", severity="critical"))
    write("src/old.py", "import os\nimport psycopg\n")
    assert hook("Stop") is None
    write("src/new.py", "import psycopg\n")
    blocked = hook("Stop")
    assert (blocked["decision"], "src/new.py:1" in blocked["reason"], "old.py" in blocked["reason"]) == (
        "block",
        True,
        False,
    )
    assert hook("Stop", stop_hook_active=True) is None


def test_each_conversation_starts_with_the_brief():
    assert hook("SessionStart") is None
    decide()
    assert "Use SQLite" in hook("SessionStart", source="compact")["hookSpecificOutput"]["additionalContext"]


@pytest.mark.anyio
async def test_brief_and_check_over_mcp():
    decide(FORBID)
    write("src/db.py", "import psycopg")
    async with connect() as tools:
        assert (await tools.client.read_resource("decisionpack://brief")).contents[0].text == (await tools("brief"))[
            "brief"
        ]
        assert (await tools("check"))["violations"][0]["path"] == "src/db.py"
        assert "inside the project" in await tools.error("check", paths=["/etc"])


def test_a_regular_expression_matches_within_a_line():
    decide({"forbid": r"import\s+jwt|a[^b]+z", "in": ["*.py"]})
    write("a.py", "import\njwt\na\nz\nimport  jwt")
    assert violations() == [("rule", "a.py", 5)]


def test_a_large_binary_file_under_a_glob_is_passed_over_and_a_large_text_is_reported():
    decide({"forbid": "secret", "in": ["media/**"]})
    write("media/film.mp4", b"\0\0\0 ftypisom" + b"secret" * 7_000_000)
    dpack("check")
    write("media/dump.sql", b"secret" * 7_000_000)
    assert violations() == [("unread", "media/dump.sql", 1)]


def test_what_git_ignores_anywhere_is_not_read(tmp_path, monkeypatch):
    commit_all()
    decide({"forbid": "secret", "in": ["*.txt"]})
    git("config", "--global", "core.excludesFile", write(tmp_path / "ignored", "mine.txt\n"))
    write(".git/info/exclude", "ours.txt\n")
    git("worktree", "add", tmp_path / "other")
    monkeypatch.chdir(tmp_path / "other")
    for name in ("mine", "ours", "seen"):
        write(f"{name}.txt", "secret")
    assert violations() == [("rule", "seen.txt", 1)]
