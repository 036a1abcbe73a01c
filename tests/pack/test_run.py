"""A pack run from input to decisions.json."""

import json
import re
from pathlib import Path

import pytest

from decisionpack.errors import DecisionPackError
from decisionpack.pack.run import PackRun
from decisionpack.plans.sources import Sources
from decisionpack.project import Project
from tests.support import (
    OUT,
    dpack,
    finding,
    finish,
    gap,
    output,
    questions,
    snapshot,
    start,
    statuses,
    tracker,
    write,
    write_plan,
)


def test_promise_nothing_is_skipped():
    write_plan(
        [
            gap("GET /a is absent", severity="info"),
            gap("The audit job is not planned", gap_type="missing_job"),
            {"story_id": "US-2", "module_id": "shop", "chain_status": "broken", "gaps": []},
            {"story_id": "US-3", "module_id": "shop", "chain_status": "complete", "gaps": []},
        ],
        [
            finding("Vague"),
            finding("Settled", finding_id="F-2", resolved=True),
            finding("Odd", category="style", finding_id="F-3"),
        ],
    )
    write("agent_output/reviews/fe_review/findings.json", {"findings": [finding("Another review, the same id")]})
    done = dpack("run", code=3)
    assert [one["source_gap"] for one in output("gaps_questions")["questions"]] == [
        {"story_id": "US-2", "gap_type": "incomplete_chain", "severity": "critical"},
        {"story_id": "US-1", "gap_type": "missing_job", "severity": "warning"},
        {"story_id": "US-1", "gap_type": "missing_endpoint", "severity": "info"},
    ]
    asked = output("conflicts_questions")["questions"]
    assert sorted(one["conflict_source"]["finding_id"] for one in asked) == ["F-1", "F-1", "F-3"]
    assert "unknown value 'style'" in done.err


def test_files_have_exactly_the_specified_keys(example):
    dpack("run", "--answers", "answers.json", code=0)
    for node, source, keys in (
        ("gaps_questions", "source_gap", ["story_id", "gap_type", "severity"]),
        ("conflicts_questions", "conflict_source", ["finding_id", "modules_involved", "conflict_type"]),
    ):
        assert list(output(node)) == ["generated_at", "questions"]
        for question in output(node)["questions"]:
            assert list(question) == [
                "question_id",
                source,
                "question_text",
                "options",
                "recommended_option",
                "context",
            ]
            assert list(question[source]) == keys
            assert all(list(option) == ["option_id", "label", "impact"] for option in question["options"])
    assert list(output("decisions")) == ["generated_at", "decided_by", "gap_decisions", "conflict_decisions", "summary"]


def test_decisions_hold_option_reason_and_impact(example):
    dpack("run", "--answers", "answers.json", code=0)
    document = output("decisions")
    decided = {one["question_id"]: one for one in document["conflict_decisions"]}
    assert decided["CQ-001"] == {
        "question_id": "CQ-001",
        "selected_option": "A",
        "reasoning": "The mobile app can't rely on cookies.",
        "impact_summary": "Use JWT in riders, rides and billing. "
        "billing must change, giving up “billing expects session cookies”.",
        "affects_modules": ["riders", "rides", "billing"],
        "affects_layers": ["fe", "be"],
    }
    assert "15 minutes, then the ride ends" in decided["CQ-002"]["impact_summary"]
    assert decided["CQ-004"]["selected_option"] == "custom"
    assert decided["CQ-004"]["impact_summary"] == "rides publishes a ride-ended event and never calls billing."
    assert document["decided_by"] == "tester"
    assert document["summary"] == {
        "total_questions": 7,
        "total_gap_decisions": 3,
        "total_conflict_decisions": 4,
        "modules_affected": ["billing", "riders", "rides", "stations"],
        "layers_affected": ["fe", "be", "db"],
    }


def test_severity_first_then_modules_that_others_need():
    write_plan(
        [gap("GET /a", "cart"), gap("GET /b", "users", "info"), gap("GET /c", "users"), gap("GET /d", "cart")],
        [
            finding("GET /e is late", ["cart"], severity="critical"),
            finding("GET /f is late", ["users"], finding_id="F-2"),
        ],
        modules={"cart": ["users"], "users": []},
    )
    asked = dpack("run", "--json", code=3).json["questions"]
    assert "".join(re.search(r"/(\w)", one["source"]["text"])[1] for one in asked) == "ecfadb"


def test_promise_only_a_person_decides(example):
    done = dpack("run", stdin="1\n\n" * 20, code=3)
    assert set(statuses().values()) == {"pending"}
    assert all(name in done.out for name in statuses())
    assert not (OUT / "decisions.json").exists()
    assert (tracker()["status"], tracker()["checkpoint"]) == ("paused", "CP-005")


def test_an_empty_plan_still_gets_decisions():
    write_plan()
    assert "no decision needed" in dpack("run", code=0).out
    document = output("decisions")
    assert document["gap_decisions"] == document["conflict_decisions"] == []
    assert document["summary"]["total_questions"] == 0


def test_every_checkpoint_is_logged_in_order(example):
    done = dpack("run", "--answers", "answers.json", code=0)
    expected = [f"CP-00{number}" for number in range(1, 8)]
    assert re.findall(r"CP-\d+", done.err) == re.findall(r"CP-\d+", dpack("log").out) == expected
    assert tracker()["status"] == "completed"


def test_inputs_are_never_changed_and_a_rerun_changes_no_output(example):
    inputs = snapshot("agent_output")
    dpack("run", "--answers", "answers.json", code=0)
    everything = snapshot("agent_output")
    assert inputs.items() <= everything.items()
    write(OUT / "decisions.json", re.sub(r'"20\d\d-', '"2001-', (OUT / "decisions.json").read_text(), count=1))
    everything = snapshot("agent_output")
    dpack("run", "--answers", "answers.json", code=0)
    assert snapshot("agent_output") == everything


def test_a_new_question_leaves_earlier_decisions_alone():
    write_plan([gap("GET /a")])
    dpack("run", "--answers", write("a.json", {"GQ-001": "A"}), code=0)
    before = output("decisions")
    write_plan([gap("GET /a"), gap("GET /b")])
    dpack("run", code=3)
    assert output("decisions") == before


def test_the_last_answer_completes_the_run_in_its_own_out_folder(monkeypatch):
    write_plan([gap("GET /a"), gap("GET /b")])
    dpack("run", "--out", "elsewhere", code=3)
    dpack("answer", "GQ-001", "1", code=0)
    assert not Path("elsewhere/decisions.json").exists()
    monkeypatch.setenv("DECISIONPACK_USER", "second")
    dpack("answer", "gq-002", "--not-an-issue", code=0)
    document = json.loads(Path("elsewhere/decisions.json").read_text())
    assert document["decided_by"] == "tester, second"
    dismissed = document["gap_decisions"][1]
    assert (dismissed["selected_option"], dismissed["impact_summary"]) == ("custom", "Not an issue")
    assert dismissed["affects_modules"] == []
    assert tracker()["status"] == "completed"
    dpack("validate", code=0)


def test_a_waiting_run_returns_when_the_last_answer_arrives():
    write_plan([gap("GET /a")])
    waiting = start("run", "--wait", 120)
    next(line for line in waiting.stderr if "CP-005" in line)
    dpack("answer", "GQ-001", "A", code=0)
    assert finish(waiting).code == 0


def test_retrofit_mode_asks_about_its_modules_and_counts_the_rest(example):
    done = dpack("run", "--modules", "Stations", code=3)
    assert [one["modules"] for one in questions().values()] == [["stations"]]
    assert "Left out 6 items" in done.err
    assert tracker()["active_modules"] == ["stations"]
    dpack("validate", code=0)
    dpack("run", code=3)
    assert tracker()["active_modules"] == ["riders", "stations", "rides", "billing"]
    assert "It has riders, stations" in dpack("run", "--modules", "typo", code=2).err


def test_a_retrofit_run_keeps_other_modules_decisions_in_the_file(example):
    dpack("run", "--answers", "answers.json", code=0)
    dpack("run", "--modules", "stations", code=0)
    assert output("decisions")["summary"]["total_questions"] == 7


def test_files_hold_more_questions_than_one_sitting():
    write_plan([gap(f"GET /thing{number}") for number in range(130)])
    done = dpack("run", code=3)
    assert len(output("gaps_questions")["questions"]) == 130
    assert "GQ-130" in done.out


def test_the_time_limit_bounds_machine_work(example):
    project = Project.find(example)
    with pytest.raises(DecisionPackError, match="took over 0 s"):
        PackRun(project, project.as_agent("dpack", "run"), Sources(example), seconds=0).prepare()
    project.close()
    assert tracker()["status"] == "failed"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"GQ-999": "A"}, "no question 'GQ-999'"),
        ({"GQ-002": "F"}, "no option 'F'"),
        ({"GQ-002": 0}, "no option '0'"),
        ({"GQ-002": ""}, "no option ''"),
        ({"GQ-002": None}, "this is no answer"),
        ({"GQ-002": {}}, "empty"),
        ({"GQ-002": {"custom": " \u200b"}}, "empty"),
        ({"GQ-002": {"option": "A", "custom": "x"}}, "Keep one"),
        ({"GQ-002": {"option": "A", "resaon": "x"}}, "resaon: unknown key"),
        ({"GQ-002": {"option": "A", "fingerprint": "0" * 20}}, "written for another question"),
        ({"CQ-002": "B"}, "needs a text"),
        ({"gq-001": "B"}, "two spellings"),
    ],
)
def test_an_answers_file_is_checked_whole(example, entry, message):
    done = dpack("run", "--answers", write("bad.json", {"GQ-001": "A", **entry}), code=2)
    assert "bad.json" in done.err
    assert message in done.err
    assert "answered" not in statuses().values()


def test_a_matching_fingerprint_is_accepted(example):
    dpack("run", code=3)
    entry = {"option": 2, "fingerprint": questions()["GQ-001"]["fingerprint"]}
    dpack("run", "--answers", write("a.json", {"GQ-001": entry}), code=3)
    assert questions()["GQ-001"]["answer"]["option"] == "B"


def test_the_first_answer_wins_and_the_loser_is_shown_it(example):
    dpack("run", code=3)
    dpack("answer", "GQ-001", "A", code=0)
    assert "Add POST /api/rides/{id}/pause" in dpack("answer", "GQ-001", "B", code=1).err
    dpack("answer", "GQ-001", "A", code=0)
    assert [event["type"] for event in dpack("log", "GQ-001", "--json").json["events"]] == ["asked", "answered"]


def test_promise_text_stays_text(monkeypatch):
    text = "[bold]x[/bold] \x1b[2J \x9b2J '); DROP TABLE dpack_events; -- „Maß“ 검색 📚 \u202e"
    write_plan([gap(text)])
    assert not re.search("[\x1b\x9b\u202e]", dpack("run", code=3).out + dpack("list", "--json").out + dpack("log").out)
    assert "[bold]x[/bold] \\x1b[2J" in dpack("show", "GQ-001").out
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    assert finish(start("answer", "GQ-001", "--custom", text, "--json")).json["answer"]["custom_response"] == text
    assert text in output("gaps_questions")["questions"][0]["context"]
    assert output("decisions")["gap_decisions"][0]["impact_summary"] == text


def test_promise_it_works_offline(example, monkeypatch):
    def refuse(*_arguments, **_options):
        raise AssertionError("a socket was opened")

    monkeypatch.setattr("socket.socket", refuse)
    assert dpack("run", "--answers", "answers.json").code == 0
