"""A break that a model found outlasts its commit, and existing code can be judged."""

import json
import shutil
from pathlib import Path

import pytest

from tests.mcp_client import connect
from tests.service.test_judging import BROKEN, GUARDED, assigned, assignment, reply, verdict
from tests.support import commit_all, decide, dpack, flagged, git, write

AT_THE_LINE = ["judged app/loans.py:2"]
WHOLE = ("--whole", "app")


@pytest.fixture(autouse=True)
def decided():
    write("app/loans.py", GUARDED)
    write("app/other.py", "x = 1\n")
    commit_all()
    decide("Loans are never deleted")


def commit_a_break(text=BROKEN, quote="db.delete(loan)"):
    write("app/loans.py", text)
    reply(verdict(quote), code=1)
    commit_all()


def test_it_fails_until_its_line_is_gone_wherever_that_moves():
    commit_a_break()
    assert (flagged(), assigned()) == (AT_THE_LINE, [])
    assert "1 judged by a model, 0 not checked" in dpack("check", code=1).out
    write("app/loans.py", "import db\n" + BROKEN.replace("    ", "\t").replace("delete(loan)", "delete(loan)  # noqa"))
    assert flagged() == ["judged app/loans.py:3"]
    git("checkout", ".")
    git("mv", "app/loans.py", "app/lending.py")
    assert flagged() == flagged("--staged") == ["judged app/lending.py:2"]
    commit_all()
    assert flagged() == ["judged app/lending.py:2"]
    write("app/lending.py", GUARDED)
    assert flagged() == []


def test_as_with_a_rule_only_the_files_that_are_checked_count():
    commit_a_break()
    write("app/other.py", "x = 2\n")
    git("add", "-A")
    assert flagged("--staged") == flagged("--since", "HEAD") == flagged("app/other.py") == []
    assert flagged("app") == flagged("--since", "HEAD~1") == AT_THE_LINE
    write("app/loans.py", BROKEN + "y = 1\n")
    git("add", "-A")
    write("app/loans.py", GUARDED)
    assert (flagged("--staged"), flagged()) == (AT_THE_LINE, [])


def test_each_quoted_line_must_go_but_what_it_replaced_need_not_return():
    write("app/loans.py", BROKEN)
    write("app/other.py", "purge(loans)\n")
    quotes = [{"quote": quote} for quote in ("db.delete(loan)", "purge(loans)", "loan.returned = True")]
    reply(verdict() | {"evidence": quotes}, code=1)
    commit_all()
    write("app/loans.py", "def close(loan):\n    loan.archive()\n")
    assert flagged() == ["judged app/other.py:1"]
    Path("app/other.py").unlink()
    assert flagged() == []


@pytest.mark.parametrize(
    ("before", "after", "quote"),
    [
        (GUARDED, BROKEN, "db.delete(loan)"),
        (GUARDED, GUARDED.replace("    require_admin()\n", ""), "require_admin()"),
        (GUARDED * 2, GUARDED + GUARDED.replace("    require_admin()\n", ""), "require_admin()"),
        (BROKEN, BROKEN + BROKEN.replace("close", "cancel"), "db.delete(loan)"),
        ("if draft:\n    db.delete(loan)\nx = 1\n", "if draft:\n    pass\ndb.delete(loan)\nx = 1\n", "db.delete(loan)"),
    ],
    ids=["added", "removed", "one of two removed", "added beside a harmless copy", "only moved"],
)
def test_only_a_checkout_that_has_the_change_fails(before, after, quote, tmp_path, monkeypatch):
    write("app/loans.py", "def close(loan):\n    pass\n")
    git("commit", "-a", "--amend", "-m", "Before those lines")
    write("app/loans.py", before)
    commit_all()
    commit_a_break(after, quote)
    assert len(flagged()) == 1
    write("app/loans.py", before)
    assert flagged() == []
    git("checkout", ".")
    git("worktree", "add", "--detach", tmp_path / "other")
    monkeypatch.chdir(tmp_path / "other")
    assert len(flagged()) == 1
    for _ in range(2):
        git("checkout", "HEAD~1")
        assert flagged() == []


@pytest.mark.parametrize(("path", "content"), [("package-lock.json", "{}"), ("loans.db", b"\0\1")])
def test_a_file_that_is_not_shown_breaks_it_while_it_is_there(path, content):
    write(path, content)
    reply(verdict("is added", path=path), code=1)
    commit_all()
    assert flagged() == [f"judged {path}:1"]
    Path(path).unlink()
    assert flagged() == []


@pytest.mark.parametrize(
    ("quote", "line"), [("db.delete(loan)", "+    db.delete(loan)"), ("require_admin", "-require_")]
)
def test_it_is_read_again_with_the_next_change_and_only_kept_clears_it(quote, line):
    commit_a_break(quote=quote)
    for number, (ruling, code) in enumerate([("untouched", 1), ("broken", 1), ("kept", 0)]):
        write("app/other.py", f"soft_delete_everywhere({number})\n")
        handed = assignment()
        (shown,) = (change for change in handed["changes"] if change["status"] == "existing")
        assert line in shown["diff"]
        assert quote in handed["decisions"][0]["found_broken"][0]
        reply(verdict(quote, ruling), code=code)
        assert assigned() == []
        commit_all()
        assert len(flagged()) == code


def test_it_ends_with_the_decisions_words_or_scope_and_not_with_a_new_rule():
    commit_a_break()
    dpack("rule", "DEC-001", "--forbid-dependency", "shredder")
    assert flagged() == AT_THE_LINE
    dpack("rule", "DEC-001", "--paths", "web/**")
    assert flagged() == []
    dpack("rule", "DEC-001", "--paths", "app/**")
    assert flagged() == AT_THE_LINE
    dpack("supersede", "DEC-001", "--custom", "Loans may be deleted", "--drop-rules")
    assert flagged() == []


@pytest.mark.parametrize("quote", ["db.delete(loan)", "require_admin()"])
def test_a_person_overrules_it_after_the_commit(quote):
    commit_a_break(quote=quote)
    assert f"app/loans.py:2: {quote}" in dpack("overrule", "DEC-001").out
    git("mv", "app/loans.py", "app/lending.py")
    assert flagged() == []
    dpack("overrule", "DEC-001", code=1)


def test_whole_files_are_held_against_the_decisions_without_a_rule():
    write("app/loans.py", BROKEN)
    write("app/logo.png", b"\0\1")
    write("web/page.html", "<p>")
    commit_all()
    decide("No prints", {"forbid": "print", "in": ["**"]})
    handed = assignment(*WHOLE)
    assert [change["path"] for change in handed["changes"]] == ["app/loans.py", "app/other.py"]
    assert "choice" not in json.dumps(handed).replace("--whole", "")
    assert "check --whole app --reply" in handed["instructions"]
    assert (assigned(), assigned(*WHOLE)) == ([], ["DEC-001"])
    reply(verdict(), options=WHOLE, code=1)
    assert (flagged(), assigned(*WHOLE)) == (AT_THE_LINE, [])
    write("app/loans.py", "@soft\n" + BROKEN)
    commit_all()
    reply(verdict(ruling="kept"), options=WHOLE, code=0)
    assert flagged() == []


def test_whole_files_meet_every_decision_and_need_no_git():
    write("AGENTS.md", "".join(f"- Never paint wall number {number} green.\n" for number in range(45)))
    dpack("adopt", "--yes")
    dpack("export")
    shutil.rmtree(".git")
    write("decisionpack.toml", "")
    write("app/loans.py", BROKEN)
    seen = []
    while names := assigned(*WHOLE):
        seen += names
        verdicts = (verdict() if name == "DEC-001" else {"id": name, "verdict": "untouched"} for name in names)
        reply(*verdicts, options=WHOLE, code=(0, 1))
    assert (len(seen), len(set(seen)), flagged()) == (46, 46, AT_THE_LINE)


@pytest.mark.parametrize("options", [(), ("app", "--staged"), ("app", "--since", "HEAD")])
def test_whole_needs_paths_and_no_change(options):
    assert "--whole takes the files" in dpack("check", "--judge", "--whole", *options, code=2).err


@pytest.mark.anyio
async def test_whole_files_over_mcp():
    write("app/loans.py", BROKEN)
    commit_all()
    async with connect() as tools:
        handed = await tools("check", judge=True, whole=True, paths=["app"])
        checked = await tools("check", whole=True, paths=["app"], as_of=handed["as_of"], verdicts=[verdict()])
    assert (checked["ok"], flagged()) == (False, AT_THE_LINE)
