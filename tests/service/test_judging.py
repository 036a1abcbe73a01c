"""A model's verdicts on a change."""

import json
from pathlib import Path

import pytest

from tests.mcp_client import connect
from tests.support import commit_all, decide, dpack, flagged, git, hook, write

GUARDED = "def close(loan):\n    require_admin()\n    loan.returned = True\n"
BROKEN = "def close(loan):\n    db.delete(loan)\n"


@pytest.fixture(autouse=True)
def changed(request):
    if "db" in request.fixturenames:
        request.getfixturevalue("db")
    write("app/loans.py", GUARDED)
    commit_all()
    decide("Loans are never deleted")
    decide("Pages have no inline styles", options=("--paths", "web/**"))
    write("app/loans.py", BROKEN)


def assignment(*options):
    return dpack("check", "--judge", "--json", *options).json


def assigned(*options):
    return [decision["id"] for decision in assignment(*options)["decisions"]]


def verdict(quote="db.delete(loan)", ruling="broken", path="app/loans.py"):
    return {"id": "DEC-001", "verdict": ruling, "why": "It deletes.", "evidence": [{"path": path, "quote": quote}]}


def reply(*verdicts, code, options=(), **more):
    return dpack("check", "--reply", "-", *options, stdin=json.dumps({"verdicts": verdicts, **more}), code=code)


def test_our_skill_is_no_part_of_the_work():
    dpack("setup", "claude")
    dpack("decide", "No Redis", "--rule", json.dumps({"forbid": "redis", "in": ["**"]}))
    assert flagged() == []
    assert not any("SKILL" in change["path"] for change in assignment()["changes"])


def test_the_assignment_holds_the_change_and_the_decisions_that_may_bear_on_it():
    write("package-lock.json", "secret\n" * 1000)
    dpack("export")
    handed = assignment()
    assert {"instructions", "reply_schema"} < handed.keys()
    assert assigned() == ["DEC-001"]
    assert {change["path"]: change["diff"] for change in handed["changes"]} == {
        "app/loans.py": "@@ line 1\n def close(loan):\n-    require_admin()\n-    loan.returned = True\n"
        "+    db.delete(loan)",
        "package-lock.json": "+package-lock.json is added (not shown)",
    }
    assert assigned("--staged") == []


@pytest.mark.parametrize("quote", ["db.delete( loan )", "-    require_admin()", "def close(loan):\n+    db.delete"])
def test_a_verified_break_fails_and_is_remembered_when_staged_or_committed(db, quote):
    assert "It deletes." in reply(verdict(quote), code=1).out
    assert (assigned(), flagged()) == ([], ["judged app/loans.py:2"])
    assert "Not assigned" in reply(verdict(ruling="kept"), code=1).err
    git("add", "-A")
    assert flagged("--staged") == ["judged app/loans.py:2"]
    commit_all()
    assert (assigned("--since", "HEAD~1"), flagged("--since", "HEAD~1")) == ([], ["judged app/loans.py:2"])
    dpack("verify")


@pytest.mark.parametrize(
    ("verdicts", "said"),
    [
        ([], "no verdicts"),
        ([verdict(), verdict()], "2 verdicts"),
        ([verdict("db.drop(loan)")], "in no added or removed line"),
        ([verdict("def close(loan):")], "in no added or removed line"),
        ([verdict(path="other.py")], "not among the changes"),
        ([verdict() | {"evidence": []}], "needs evidence"),
        ([verdict(), verdict() | {"id": "DEC-9"}], "no standing decision"),
        ([verdict(ruling="fine")], "verdicts[0].verdict"),
    ],
)
def test_a_reply_that_fails_verification_saves_nothing(verdicts, said):
    assert said in reply(*verdicts, code=2).err
    assert assigned() == ["DEC-001"]


def test_only_what_is_new_is_judged_again():
    as_of = assignment()["as_of"]
    write("app/other.py", "x = 1\n")
    assert "no longer as assigned" in reply(verdict(ruling="kept"), as_of=as_of, code=2).err
    assert assignment()["as_of"] != as_of
    assert "1 judged by a model, 1 not checked" in reply(verdict(ruling="kept"), code=0).out
    write("app/other.py", "x = 2\n")
    assert [change["path"] for change in assignment()["changes"]] == ["app/other.py"]
    dpack("supersede", "DEC-001", "--custom", "Loans are never deleted or hidden")
    assert len(assignment()["changes"]) == 2


def test_mending_one_break_has_the_rest_read_again():
    write("app/other.py", "purge(loans)\n")
    reply(verdict(), code=1)
    write("app/loans.py", GUARDED)
    assert (flagged(), [change["path"] for change in assignment()["changes"]]) == ([], ["app/other.py"])


def test_an_edit_beside_a_break_does_not_clear_it_but_a_new_verdict_does():
    reply(verdict(), code=1)
    write("app/loans.py", BROKEN + "# A note\n")
    assert (flagged(), assigned()) == (["judged app/loans.py:2"], ["DEC-001"])
    commit_all()
    write("app/loans.py", GUARDED)
    assert flagged() == []
    git("checkout", ".")
    reply(verdict(ruling="kept"), options=("--since", "HEAD~1"), code=0)
    assert flagged("--since", "HEAD~1") == []


def test_a_person_overrules_a_verdict_for_those_lines():
    dpack("overrule", "DEC-001", code=1)
    reply(verdict(), code=1)
    dpack("overrule", "DEC-001", "--reason", "That only marks it.")
    assert (flagged(), assigned()) == ([], [])
    write("app/loans.py", BROKEN + "    db.purge(loan)\n")
    assert assignment()["decisions"][0]["allowed"] == ["app/loans.py: db.delete(loan)"]
    reply(verdict(), code=0)
    write("app/loans.py", BROKEN + BROKEN.replace("close", "cancel"))
    reply(verdict(), code=1)
    dpack("overrule", "DEC-001", code=0)
    assert flagged() == []


def test_a_reply_without_as_of_does_not_vouch_for_what_changed_after_the_assignment():
    write("app/loans.py", GUARDED + "# A remark.\n")
    assignment()
    write("app/loans.py", BROKEN)
    assert "no longer as assigned" in reply(verdict(ruling="untouched"), code=2).err
    assert assigned() == ["DEC-001"]
    reply(verdict(), code=1)


def test_a_deleted_file_is_judged_and_a_large_change_comes_in_parts():
    Path("app/loans.py").unlink()
    write("big.py", "".join(f"value_{number} = compute({number})\n" for number in range(4000)))
    assert "More of the change is left" in reply(verdict("require_admin()"), code=1).err
    seen = ""
    for _ in range(3):
        if (handed := assignment())["decisions"]:
            seen += json.dumps(handed["changes"])
            reply(verdict(ruling="kept"), code=(0, 1))
    assert ("value_3999" in seen, assigned()) == (True, [])


def test_of_many_decisions_the_closest_are_assigned(tmp_path):
    write("AGENTS.md", "".join(f"- Never paint wall number {number} green.\n" for number in range(50)))
    git("add", "AGENTS.md")
    git("commit", "-m", "Rules")
    dpack("adopt", "--yes")
    assert assigned() == ["DEC-001"]


def test_the_stop_hook_hands_over_touched_decisions_once_and_a_setting_turns_that_off():
    decide("Invoices are numbered without gaps")
    handed = hook("Stop")["hookSpecificOutput"]["additionalContext"]
    assert ("Loans are never deleted" in handed, "Invoices" in handed, "inline" in handed) == (True, False, False)
    write("app/loans.py", BROKEN + "x = 1\n")
    assert hook("Stop") is None
    write("web/page.html", "<p>")
    write("decisionpack.toml", "judge_on_stop = false")
    assert hook("Stop") is None
    write("decisionpack.toml", "")
    assert "inline" in hook("Stop")["hookSpecificOutput"]["additionalContext"]


@pytest.mark.anyio
async def test_over_mcp():
    async with connect() as tools:
        handed = await tools("check", judge=True)
        assert "in no added" in await tools.error("check", verdicts=[verdict("other words")])
        checked = await tools("check", as_of=handed["as_of"], verdicts=[verdict()])
        proposed = await tools(
            "propose_rules", id="DEC-001", rules=[{"forbid_code": "$D.delete($L)", "language": "py"}]
        )
    assert [violation["kind"] for violation in checked["violations"]] == ["judged"]
    assert (proposed["status"], "app/loans.py:2" in proposed["today"]) == ("pending", True)
