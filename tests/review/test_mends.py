"""A defect with one sensible fix is work for an agent, and asks nobody."""

import json
import shutil
from pathlib import Path

import pytest

from tests.mcp_client import connect
from tests.review.loans import API, SIDES, SPEC, assignment, cite, reply
from tests.support import commit_all, dpack, git, output, statuses, token, write

WHAT = "Set the contract's default to 14 days."


def mend(*evidence, what=WHAT):
    return {"what": what, "evidence": list(evidence or SIDES)}


def report(*mends, **more):
    return reply(mends=list(mends), **more)["mends"]["accepted"]


def listed(*arguments):
    return [(item["text"], item["locations"]) for item in dpack("scan", *arguments, "--json").json["mends"]]


def edit(path, old, new):
    write(path, Path(path).read_text().replace(old, new, 1))


def told_at_the_start():
    event = {"hook_event_name": "SessionStart", "session_id": "s", "source": "startup", "cwd": str(Path.cwd())}
    return dpack("hook", "claude", stdin=json.dumps(event)).out


def test_a_mend_reaches_agents_with_no_decision_and_ends_with_its_quote():
    commit_all()
    (taken,) = report(mend())
    assert listed() == [(WHAT, [f"{SPEC}:3", f"{API}:4"])]
    assert dpack("brief", "--json").json["edits_owed"] == [f"- {SPEC}:3, {API}:4: mend {taken['id']}: {WHAT}"]
    assert all(WHAT in text for text in (dpack("scan").out, dpack("brief").out, told_at_the_start(), dpack("log").out))
    assert [WHAT in dpack("brief", "--path", path).out for path in ("specs", "app.py")] == [True, False]

    edit(API, "default: 21", "default: 14")
    assert (listed(), dpack("brief", "--json").json["edits_owed"], told_at_the_start()) == ([], [], "")


def test_a_mend_asks_nobody_and_holds_nothing_back():
    commit_all()
    report(mend())
    assert statuses() == {"CQ-001": "pending"}
    dpack("answer", "CQ-001", "--not-an-issue")
    assert len(output("decisions")["conflict_decisions"]) == 1
    for command in ("run", "check", "verify"):
        dpack(command)


def test_other_words_on_the_same_lines_make_no_second_mend_wherever_they_move():
    (first,) = report(mend())
    edit(SPEC, "# Loans", "# Loans\n\nMore.")
    shutil.move("specs/001-loans", "specs/007-loans")
    moved = [side | {"path": side["path"].replace("001", "007")} for side in (cite("A tool is due"), SIDES[1])]
    assert [(item["id"], item["new"]) for item in report(mend(*moved, what="Other"))] == [(first["id"], False)]
    assert listed() == [(WHAT, [f"{moved[0]['path']}:5", f"{moved[1]['path']}:4"])]
    assert [known["what"] for known in assignment("--again")["mends"]] == [WHAT]


def test_a_twin_of_the_quote_keeps_no_mend_open():
    report(mend(cite("The desk decides", 10)))
    edit(SPEC, "The desk decides", "The member decides")
    assert listed() == []


def test_each_worktree_has_the_mends_of_its_own_plan(tmp_path):
    commit_all()
    git("worktree", "add", tmp_path / "other")
    report(mend())
    edit(API, "21", "14")
    assert (listed(), len(listed(tmp_path / "other"))) == ([], 1)


def test_a_plan_in_a_folder_shows_its_own_paths_and_the_brief_the_projects():
    commit_all()
    shutil.move("specs", "app/specs")
    report(mend(), options=["app"])
    assert listed("app") == [(WHAT, [f"{SPEC}:3", f"{API}:4"])]
    assert f"- app/{SPEC}:3, app/{API}:4: mend" in dpack("brief").out


@pytest.mark.parametrize("bad", [mend(cite("never said")), mend(what=" "), {"what": WHAT}, "text"])
def test_a_bad_mend_is_rejected_by_itself(bad):
    taken = reply(mends=[bad, mend()], code=1)["mends"]
    assert ([item["index"] for item in taken["rejected"]], len(listed())) == ([0], 1)


def test_one_that_a_person_turned_down_does_not_come_back():
    (taken,) = report(mend())
    assert "No mend has the id" in dpack("overrule", "M-0", code=2).err
    dpack("overrule", taken["id"].lower(), "--reason", "The contract is for staff")
    again = report(mend(), mend(SIDES[1]), mend(*SIDES, cite("costs a fine", 4)))
    assert {(item["id"], item["new"]) for item in again} == {(taken["id"], False)}
    assert (listed(), dpack("brief", "--json").json["edits_owed"]) == ([], [])
    assert assignment("--again")["mends"][0]["turned_down"]
    assert "turned down by" in dpack("scan", "--all").out


def test_a_fix_that_only_adds_words_is_reported_by_the_next_review():
    (taken,) = report(mend(cite("costs a fine", 4), what="Add the fine to the contract."))
    done = {"id": taken["id"], "answer": "Done"}
    refused = reply(settled=[done | {"evidence": [SIDES[1]]}], code=1)["settled"]["rejected"]
    assert "Only a person turns a mend down" in refused[0]["why"]
    edit(API, "x-days", "x-fine: true\nx-days")
    assert len(listed()) == 1
    reply(settled=[done | {"evidence": [cite("x-fine: true", 3, API)]}])
    assert listed() == []
    edit(API, "x-fine: true\n", "")
    assert len(listed()) == 1


def test_a_brief_lists_as_many_as_fit():
    report(*(mend(cite(words, 4), what="Words " * 60) for words in ("costs a fine", "due after", "at the desk")))
    text = dpack("brief", "--budget", 1300).out
    assert (len(text) <= 1300, "mend M-" in text, "3 edits owed" in text) == (True, True, True)


def test_through_a_server_only_a_person_turns_one_down(db, serve, monkeypatch):
    agent, person = token("ci", "agent"), token("lead", "person")
    monkeypatch.setenv("DECISIONPACK_URL", serve().url)
    monkeypatch.setenv("DECISIONPACK_TOKEN", agent)
    (taken,) = report(mend())
    assert "only a person" in dpack("overrule", taken["id"], code=2).err.casefold()
    monkeypatch.setenv("DECISIONPACK_TOKEN", person)
    assert dpack("scan", "--json").json["mends"][0]["by"] == "ci"
    dpack("overrule", taken["id"])
    assert listed() == []
    dpack("verify", "--db", db)


@pytest.mark.anyio
async def test_over_mcp():
    async with connect() as tools:
        assert "Carry out the new mends" in (await tools("submit_review", read=[SPEC], mends=[mend()]))["next"]
        assert WHAT in str(await tools("brief"))
