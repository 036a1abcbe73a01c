"""Whether each decision is alive."""

import json
from pathlib import Path

import pytest

from tests.service.test_judging import BROKEN, GUARDED, reply, verdict
from tests.support import commit_all, decide, dpack, flagged, git, hook, write

NO_PRINTS = {"forbid": r"print\(", "in": ["app/**"]}


@pytest.fixture(autouse=True)
def code():
    write("app/loans.py", GUARDED)
    commit_all()


def health(name="DEC-001"):
    return dpack("show", name, "--json").json["health"]


def caught():
    return {catcher: count for catcher, count in health()["caught"].items() if count}


def test_stats_names_what_is_broken_dead_or_stale():
    write("AGENTS.md", "- Never send mail at night.\n")
    dpack("adopt", "--yes")
    write("AGENTS.md", "Nothing.\n")
    decide("No prints", NO_PRINTS)
    decide("No evals", {"forbid": "eval", "in": ["**"]})
    decide("Pages have no inline styles", options=("--paths", "web/**"))
    decide("No panics", {"forbid": "panic", "in": ["*.go"]})
    decide("Invoices are numbered without gaps")
    decide("The old folder stays empty", {"forbid_file": ["*"]}, options=("--paths", "legacy/**"))
    dpack("revoke", decide("Loans last a week"))
    write("app/debug.py", "\nprint(1)\n")
    figures = dpack("stats", "--json").json
    assert {decision["id"]: decision["state"] for decision in figures["decisions"]} == {
        "DEC-001": "stale",
        "DEC-002": "broken",
        "DEC-003": "healthy",
        "DEC-004": "dead",
        "DEC-005": "dead",
        "DEC-006": "unchecked",
        "DEC-007": "unchecked",
    }
    for decision in figures["decisions"]:
        assert decision == health(decision["id"]) | {"text": decision["text"]}
    assert (health()["source_changed"], health("DEC-004")["paths_match"]) == (True, False)
    said = dpack("stats").out
    assert said.startswith("7 decisions: 1 broken, 2 dead, 1 stale, 2 unchecked, 1 healthy\n")
    for remark in ("app/debug.py:2", "No file is in its paths", "apply to no file", "AGENTS.md no longer decides"):
        assert remark in said
    assert "Health: broken; checked by a rule" in dpack("show", "DEC-002").out
    assert "health" not in dpack("show", "DEC-008", "--json").json


def test_it_follows_the_code_and_what_is_accepted():
    decide("No prints", NO_PRINTS)
    assert health()["state"] == "healthy"
    write("app/debug.py", "print(1)\nprint(2)\n")
    assert ([place["line"] for place in health()["broken_at"]], caught()) == ([1, 2], {})
    flagged()
    assert caught() == {"check": 2}
    dpack("accept", "DEC-001")
    assert (health()["state"], health()["accepted_left"], caught()) == ("healthy", 2, {})
    write("app/debug.py", "print(2)\n")
    assert "1 accepted violation left" in dpack("show", "DEC-001").out
    commit_all()
    git("rm", "-r", "app")
    assert health()["state"] == "dead"


def test_a_break_counts_once_for_what_saw_it_first():
    decide("No prints", NO_PRINTS)
    hook("SessionStart", session_id="a", source="startup")
    history = dpack("log", "--json").json
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(write("app/a.py", "print(1)\n").resolve())}}
    assert "This edit breaks" in json.dumps(hook("PostToolUse", session_id="a", **edit))
    write("app/b.py", "print(2)\n")
    assert hook("Stop", session_id="a")["decision"] == "block"
    write("app/a.py", "\n\nprint(1)\nprint(3)\n")
    assert len(flagged()) == len(flagged()) == 3
    assert dpack("log", "--json").json == history
    Path("app/a.py").unlink()
    assert caught() == {"edit": 1, "stop": 1, "check": 1}
    assert "Caught: 1 by check, 1 after an edit, 1 at a stop" in dpack("show", "DEC-001").out


def test_a_models_catch_counts_once_unless_it_is_overruled():
    decide("Loans are never deleted")
    assert (health()["state"], health()["checked_by"]) == ("unchecked", "nothing")
    for more in ("", "x = 1\n"):
        write("app/loans.py", BROKEN + more)
        reply(verdict(), code=1)
    commit_all()
    assert (health()["state"], health()["checked_by"], caught()) == ("broken", "model", {"model": 1})
    dpack("overrule", "DEC-001")
    assert (health()["state"], caught()) == ("healthy", {})


def test_a_plan_that_contradicts_it_breaks_it(specs):
    dpack("run", code=3)
    questions = dpack("list", "--json").json["questions"]
    name = next(question["id"] for question in questions if question["source"].get("found_as") == "conflict")
    dpack("answer", name, "A")
    assert [place["path"] for place in health(name)["broken_at"]] == ["specs/002-shopping-list/plan.md"]
