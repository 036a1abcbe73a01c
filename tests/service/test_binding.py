"""The brief, changes of mind, answers in the spec, and statistics."""

from pathlib import Path

import pytest

from tests.support import ask, dpack, gap, output, prompt, questions, scan, statuses, write, write_plan

ID = "D-design-001"


def briefed(*options):
    return [one["id"][-1] for one in dpack("brief", "--json", *options, code=0).json["decisions"]]


def test_the_brief_filters_and_ranks():
    ask(
        [
            prompt("a"),
            prompt("b", modules=["web"], paths=["web/**"]),
            prompt("c", modules=["api"], phase="build"),
            prompt("d"),
        ]
    )
    dpack("answer", ID, "--custom", "Keep *all* of\nthese words", code=0)
    for number, choice in ((2, "A"), (3, "B"), (4, "--not-an-issue")):
        dpack("answer", f"D-design-00{number}", choice, code=0)
    assert briefed() == ["3", "2", "1"]
    assert briefed("--module", "Web") == ["2", "1"]
    assert briefed("--path", "api/main.py") == ["3", "1"]
    assert briefed("--phase", "build") == briefed("--search", "postgresql") == ["3"]
    assert "Keep *all* of\n  these words" in dpack("brief").out


def test_a_budget_says_what_was_left_out_and_how_to_get_it():
    ask([prompt(f"part{number}") for number in range(9)])
    for name in statuses():
        dpack("answer", name, "A", code=0)
    out = dpack("brief", "--budget", 800).out
    assert len(out) <= 800
    assert "6 more decisions left out for space. Get them with `dpack brief --offset 3`" in out
    assert len(briefed("--offset", 3)) == 6


def test_superseding_keeps_the_old_decision_and_shows_what_is_stale():
    ask(prompt(modules=["web"], paths=["web/db.py"]))
    dpack("supersede", ID, "B", code=1)
    dpack("answer", ID, "A", code=0)
    dpack("wait", ID, "--agent", "builder", code=0)
    ask(prompt("backups", depends_on=[ID]))
    stale = dpack("supersede", ID, "B", "--json", code=0).json["stale"]
    assert stale == {
        "modules": ["web"],
        "stories": [],
        "files": ["web/db.py"],
        "agents": ["builder"],
        "decisions": ["D-design-002"],
    }
    history = dpack("log", ID).out
    assert history.index("Use SQLite") < history.index("Use PostgreSQL")
    dpack("revoke", ID, code=0)
    assert briefed() == []
    assert ask(prompt(modules=["web"], paths=["web/db.py"]), code=3).json["id"] == ID


@pytest.mark.parametrize(("choice", "status"), [("B", "revoked"), ("A", "answered"), ("--not-an-issue", "answered")])
def test_an_agent_can_only_propose_a_change(choice, status):
    ask(prompt())
    dpack("answer", ID, "A", code=0)
    ask(prompt("for growth", replaces=ID), code=3)
    assert statuses()[ID] == "answered"
    dpack("answer", "D-design-002", choice, code=0)
    assert statuses()[ID] == status


def test_pack_output_follows_the_standing_decision():
    write_plan([gap("GET /a"), gap("GET /b")])
    dpack("run", "--answers", write("a.json", {"GQ-001": "A", "GQ-002": "A"}), code=0)
    assert "stories: US-1" in dpack("supersede", "GQ-001", "B", code=0).out
    assert [one["selected_option"] for one in output("decisions")["gap_decisions"]] == ["B", "A"]
    dpack("revoke", "GQ-001", code=0)
    assert [one["question_id"] for one in output("decisions")["gap_decisions"]] == ["GQ-002"]
    assert statuses()["GQ-001"] == "pending"


def test_apply_writes_answers_in_the_documents_convention_and_touches_no_other_byte(specs):
    spec = Path("specs/001-recipes/spec.md")
    before = b"\xef\xbb\xbf" + spec.read_bytes().replace(b"\n", b"\r\n")
    write(spec, before)
    write("specs/001-recipes/notes.md", "## Open Questions\n| Question | Status |\n|-|-|\n| Who pays? | Open |\n")
    write("adr/0001-x.md", "# Use Go\n## Status\nProposed\n## Decision\nGo.\n")
    dpack("run", code=3)
    for name, one in questions().items():
        if one["source"].get("found_as") in ("open_question", "undecided"):
            dpack(
                "answer", name, *(["B", "--value", "30 days"] if "how long" in one["source"]["text"] else ["A"]), code=0
            )
    assert f"{spec}:14" in dpack("brief").out
    assert "+- **FR-004**: A deleted recipe MUST stay in the bin for 30 days" in dpack("apply", code=3).out
    assert spec.read_bytes() == before

    dpack("apply", "--yes", code=0)
    lines = spec.read_bytes().splitlines(keepends=True)
    assert "- Q: how long? → A: 30 days\r\n".encode() in lines
    assert [line for line in before.splitlines(keepends=True) if line not in lines] == [
        line for line in before.splitlines(keepends=True) if b"CLARIFICATION:" in line
    ]
    assert "## Clarifications" in Path("specs/002-shopping-list/spec.md").read_text()
    assert scan(kind="open_question") == scan(kind="undecided") == []
    assert "No document is owed" in dpack("apply", code=0).err


def test_stats_by_agent_and_phase():
    ask([prompt("a"), prompt("b"), prompt("c", agent="second", phase="build")])
    dpack("answer", ID, "A")
    dpack("answer", "D-design-002", "B")
    figures = dpack("stats", "--json", code=0).json
    assert (figures["by_agent"]["architect"]["followed"], figures["by_agent"]["architect"]["recommended"]) == (1, 2)
    assert figures["by_phase"]["build"]["open"] == 1
    assert "followed 1 of 2 recommendations (50%); median wait" in dpack("stats").out
