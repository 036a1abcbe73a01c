"""One test body for each use case, over every surface that offers it."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.service.surfaces import CommandLine, Hook, JsonApi, Mcp, Python, Web
from tests.support import OUT, commit_all, dpack, gap, git, output, prompt, statuses, write, write_plan

ID = "D-design-001"


def over(*surfaces):
    return pytest.mark.parametrize("surface", surfaces, indirect=True)


answering = over(CommandLine, Python, Mcp, JsonApi, Web)
running = over(CommandLine, Python, Mcp)


@pytest.fixture
def surface(request, serve):
    made = request.param(serve)
    with made.stack:
        yield made


@pytest.fixture
def clone(tmp_path, monkeypatch):
    def enter():
        commit_all()
        git("clone", ".", tmp_path / "clone")
        monkeypatch.chdir(tmp_path / "clone")

    commit_all()
    return enter


@answering
def test_the_last_answer_writes_decisions_and_a_failed_write_is_told_and_tried_again(surface):
    write_plan([gap("GET /a")])
    assert surface.run() == ["GQ-001"]
    (OUT / "decisions.json").mkdir()
    assert "could not be written" in surface.answer("GQ-001", 1)
    (OUT / "decisions.json").rmdir()
    dpack("supersede", "GQ-001", "B")
    assert output("decisions")["gap_decisions"][0]["selected_option"] == "B"

    write_plan([gap("GET /a"), gap("GET /b")])
    assert surface.run() == ["GQ-002"]
    assert "could not be written" not in surface.answer("GQ-002", 1)
    assert output("decisions")["summary"]["total_questions"] == 2


@answering
def test_an_option_that_contradicts_a_decision_is_flagged_when_asked_and_when_chosen(surface):
    def runners(topic):
        return prompt(topic, options=[{"label": f"Use {name}", "description": "."} for name in ("Vitest", "Jest")])

    surface.ask(runners("the shop"))
    dpack("answer", ID, "A")
    (hint,) = surface.ask(runners("the cart"))["similar"]
    assert (hint["id"], hint["contradicted_by_option"]) == (ID, 2)
    assert ID in surface.answer("D-design-002", 2)


@answering
def test_a_fresh_clone_asks_nothing_that_its_records_answer(surface, clone):
    write_plan([gap("GET /a"), gap("GET /b")])
    dpack("run", code=3)
    CommandLine.ask(surface, prompt())
    for name in ("GQ-002", ID):
        dpack("answer", name, "A")
    dpack("export")
    clone()
    assert len(surface.run()) == 1
    assert surface.ask(prompt())["status"] == "answered"
    assert surface.answer("GQ-002", 2) is None
    assert sorted(statuses().values()) == ["answered", "answered", "pending"]


@answering
def test_an_answer_that_came_with_a_pull_beats_a_later_one(surface):
    surface.ask(prompt())
    dpack("ask", write("p.json", prompt()), "--db", "other.db", code=3)
    dpack("answer", ID, "A", "--db", "other.db")
    dpack("export", "--db", "other.db")
    assert surface.answer(ID, 2) is None
    assert "Use SQLite" in surface.brief()


@running
def test_named_documents_stay_part_of_the_plan_here_and_in_a_clone(surface, clone):
    write("docs/prd.md", "# PRD\n## Blocking questions\n- Who takes payments?\n")
    write("docs/ops.md", "# Ops\n## Open questions\n- Where do we host?\n")
    assert (surface.run("docs/prd.md"), surface.run("docs/ops.md")) == (["CQ-001"], ["CQ-002"])
    assert surface.check() == ["open_question"]
    clone()
    assert surface.check() == ["open_question"]
    assert len(surface.run()) == 2
    for name in statuses():
        dpack("answer", name, "--custom", "The bank")
    dpack("apply", "--yes")
    assert all("The bank" in file.read_text() for file in Path("docs").iterdir())


@running
def test_a_plan_in_a_folder_of_its_own_is_checked_in_a_clone(surface, clone):
    write_plan([gap("GET /a", severity="critical")], folder="billing")
    surface.run("billing")
    clone()
    assert surface.check() == ["open_question"]


@running
def test_a_reported_critical_conflict_fails_the_check(surface):
    write("specs/001-a/spec.md", "- **FR-001**: An order MUST ship from one warehouse\n")
    write("specs/002-b/spec.md", "- **FR-001**: Each warehouse MUST pack its own part of an order\n")
    agent = Mcp(None)
    (pair,) = agent.call("conflict_candidates")["pairs"]
    assert surface.check() == []
    agent.call(
        "report_conflicts",
        conflicts=[{"a": pair["a"], "b": pair["b"], "why": "One or many", "conflict_type": "security"}],
    )
    assert surface.check() == ["open_question"]


@over(CommandLine, Python, Mcp, Hook)
def test_a_damaged_decision_fails_the_check_and_is_named_in_the_brief(surface):
    surface.ask(prompt())
    dpack("answer", ID, "A")
    with closing(sqlite3.connect(".decisionpack/ledger.db", isolation_level=None)) as connection:
        connection.execute("UPDATE dpack_questions SET body = '{'")
    assert surface.check() == ["unread"]
    assert "1 decision can't be read" in surface.brief()
    assert statuses() == {ID: "answered"}
    assert "damaged" in dpack("wait", ID, code=2).err


@over(CommandLine, Python, Mcp, Hook)
def test_the_brief_lists_the_edits_owed_to_a_named_document(surface):
    write("notes/prd.md", "# PRD\n## Open questions\n- Who takes payments?\n")
    surface.run("notes/prd.md")
    dpack("answer", "CQ-001", "--custom", "The bank")
    assert "notes/prd.md:3: CQ-001 answers" in surface.brief()
    shutil.rmtree("notes")
    assert "is not here" in dpack("check").err
