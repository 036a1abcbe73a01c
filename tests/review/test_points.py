"""Accepted points are questions of the pack like any other."""

import shutil
from pathlib import Path

import pytest

from tests.mcp_client import connect
from tests.review.loans import API, LINES, SIDES, SPEC, assigned, assignment, cite, point, reply
from tests.support import commit_all, dpack, gap, git, output, questions, scan, statuses, token, write, write_plan


def test_a_point_from_the_review_to_the_spec_and_a_clone(tmp_path, monkeypatch):
    commit_all()
    offered = point()["options"]
    offered[0]["rules"] = [{"forbid": "DAYS = 21", "in": ["*.py"]}]
    assert reply(point(options=offered), options=["--by", "reader"])["accepted"][0]["id"] == "CQ-002"
    (item,) = scan(kind="review")
    assert (item["locations"], item["by"], item["module"]) == ([f"{SPEC}:3", f"{API}:4"], "reader", "001-loans")
    assert "Raised by reader, a model" in dpack("show", "CQ-002").out
    assert "Open critical question CQ-002" in dpack("check", code=1).out
    assert f"{API}:4: default: 21" in output("conflicts_questions")["questions"][0]["context"]

    dpack("answer", "CQ-001", "--not-an-issue")
    dpack("answer", "CQ-002", "B")
    assert output("decisions")["conflict_decisions"][0]["impact_summary"].startswith("Lend for 21 days")
    dpack("validate")
    dpack("apply", "--yes")
    dpack("supersede", "CQ-002", "A")
    dpack("apply", "--yes")
    assert [line for line in Path(SPEC).read_text().split("\n") if "Q:" in line] == [
        "- Q: Does a loan last 14 days or 21? → A: Lend for 14 days"
    ]
    assert "No document is owed" in dpack("apply").err
    dpack("export")
    commit_all()
    git("clone", ".", tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    assert [item["decided"] for item in scan(kind="review")] == [True]
    assert [(one["id"], one["new"]) for one in reply(point())["accepted"]] == [("CQ-002", False)]
    write("loans.py", "DAYS = 21")
    assert "loans.py:1" in dpack("check", code=1).out


def test_promise_a_second_review_in_other_words_asks_nothing_again():
    reply(point())
    dpack("answer", "CQ-002", "--not-an-issue")
    write(SPEC, "\n".join(["# New title", "", *LINES]))
    other_words = point(cite("21", 4, API) | {"quote": "ault: 21"}, cite("A tool is due", 5), question="How long?")
    assert [(one["id"], one["new"]) for one in reply(other_words)["accepted"]] == [("CQ-002", False)]
    shutil.move("specs/001-loans", "specs/007-loans")
    moved = point(*(side | {"path": side["path"].replace("001", "007")} for side in SIDES))
    assert [(one["id"], one["status"]) for one in reply(moved)["accepted"]] == [("CQ-002", "answered")]


def test_points_on_overlapping_lines_are_shown_as_possibly_the_same_and_equal_lines_are_told_apart():
    twins = [point(cite("The desk decides", line)) for line in (10, 12)]
    accepted = reply(point(), point(SIDES[0], cite("costs a fine", 4)), *twins, twins[0])["accepted"]
    assert [one["new"] for one in accepted] == [True, True, True, True, False]
    assert [one.get("possibly_same") for one in accepted] == [None, ["CQ-002"], None, None, None]
    dpack("run", code=3)
    assert "Possibly the same as CQ-002" in dpack("show", "CQ-003").out


def test_a_point_follows_its_lines_and_is_withdrawn_aloud_when_they_go():
    reply(point())
    write(SPEC, "\n".join(["", *LINES]))
    dpack("run", code=3)
    assert questions()["CQ-002"]["context"] == f"Fines depend on it.\n{SPEC}:4: due after 14 days\n{API}:4: default: 21"
    before = Path(API).read_text()
    write(API, before.replace("21", "14"))
    assert "CQ-002 quotes what is not in this plan" in dpack("scan").err
    assert "Withdrew CQ-002" in dpack("run", code=3).err
    write(API, before)
    dpack("run", code=3)
    assert statuses()["CQ-002"] == "pending"


def test_a_gap_of_the_pack_and_a_marker_get_real_options():
    write_plan([gap("GET /renew is called, and no service has it")])
    listed = {one["id"]: one.get("needs_options") for one in assignment()["questions"]}
    assert listed == {"GQ-001": True, "CQ-001": True}
    in_the_gap = cite("GET /renew is called", 1, "agent_output/reconciliation/traceability.json")
    taken = reply(
        point(in_the_gap, improves="GQ-001"), point(cite("which form?", 6), cite("PDF only", 8), kind="marked")
    )
    assert [(one["id"], one["new"]) for one in taken["accepted"]] == [("GQ-001", False), ("CQ-001", False)]
    dpack("run", code=3)
    assert output("gaps_questions")["questions"][0]["options"][0]["label"] == "Lend for 14 days"
    assert scan(kind="open_question")[0]["locations"] == [f"{SPEC}:6", f"{SPEC}:8"]
    assert not any(one.get("needs_options") for one in assignment()["questions"])


@pytest.mark.anyio
async def test_over_mcp():
    async with connect() as tools:
        assert (await tools("run_pack"))["unreviewed"] == 2
        handed = await tools("review")
        read = [document["path"] for document in handed["documents"]]
        taken = await tools(
            "submit_review", as_of=handed["as_of"], read=read, points=[point(), point(cite("never said"))]
        )
        assert ([one["id"] for one in taken["accepted"]], len(taken["rejected"]), taken["unreviewed"]) == (
            ["CQ-002"],
            1,
            0,
        )
        assert (await tools("review"))["documents"] == []


def test_through_a_server_an_agents_review_reaches_the_person(db, serve, monkeypatch):
    agent, person = token("ci", "agent"), token("lead", "person")
    monkeypatch.setenv("DECISIONPACK_URL", serve().url)
    monkeypatch.setenv("DECISIONPACK_TOKEN", agent)
    reply(point())
    monkeypatch.setenv("DECISIONPACK_TOKEN", person)
    assert (assigned(), len(scan(kind="review"))) == ([], 1)
    dpack("answer", "CQ-002", "A")
    dpack("verify", "--db", db)


def test_one_shared_line_among_many_is_no_reason_to_call_two_points_the_same():
    leaning = point(SIDES[0], cite("costs a fine", 4), cite("PDF only", 8))
    assert [taken.get("possibly_same") for taken in reply(point(), leaning)["accepted"]] == [None, None]


@pytest.mark.parametrize("ids", [["CQ-001", "CQ-002"], "CQ-001, cq-002, CQ-001"])
def test_one_point_improves_several_questions(ids):
    write(SPEC, "\n".join([*LINES, "", "## Open questions", "- When must books come back?"]))
    assignment()
    assert "CQ-009 is not among" in reply(point(improves=["CQ-001", "CQ-009"]), code=1)["rejected"][0]["why"]
    assert "Lend for" not in dpack("show", "CQ-001").out
    taken = reply(point(improves=ids))["accepted"]
    assert [(item["index"], item["id"]) for item in taken] == [(0, "CQ-001"), (0, "CQ-002")]
    assert all("Lend for 21 days" in dpack("show", item["id"]).out for item in taken)
    assert "one decision with CQ-001" in " ".join(dpack("show", "CQ-002").out.split())
    dpack("answer", "CQ-001", "--custom", "The librarian says")
    assert "The librarian says" in dpack("show", "CQ-002").out


@pytest.mark.parametrize(("answer", "added"), [("PDF", 0), ("Use `pdf`.", 0), ("Not PDF", 1)])
def test_a_settled_answer_that_is_an_option_adds_no_second_one(answer, added):
    write(SPEC, "\n".join(LINES).replace("which form?", "PDF or HTML?"))
    assignment()
    before = output("conflicts_questions")["questions"][0]["options"]
    reply(settled=[{"id": "CQ-001", "answer": answer, "evidence": [cite("PDF only", 8)]}])
    assert len(output("conflicts_questions")["questions"][0]["options"]) == len(before) + added


@pytest.mark.parametrize("was_edited", [False, True])
def test_apply_leaves_a_document_as_reviewed_as_it_was(was_edited):
    write(SPEC, "\ufeff".encode() + "\r\n".join(LINES).encode())
    reply(point())
    dpack("answer", "CQ-002", "A")
    if was_edited:
        write(SPEC, "\n".join([*LINES, "More."]))
    assert "Changed 1 file" in dpack("apply", "--yes").err
    assert assigned() == ([SPEC] if was_edited else [])
