"""`apply` writes answers into the plan, never garbles it, and follows a changed decision."""

from pathlib import Path

import pytest

from tests.support import dpack, questions, scan, statuses, write

SPEC = Path("specs/001-fleet/spec.md")


def applied(text, *answer, file=SPEC):
    """The document without its title and Clarifications, after its first question is answered."""
    write(file, f"# Fleet\n\n{text}\n")
    dpack("run", code=3)
    dpack("answer", "CQ-001", *answer)
    dpack("apply", "--yes")
    return body(file)


def body(file=SPEC):
    lines = Path(file).read_text().splitlines()[1:]
    return "\n".join(line for line in lines if not line.startswith(("## Clarif", "### Session", "- Q: "))).strip()


@pytest.mark.parametrize(
    ("text", "answer", "written"),
    [
        (
            "- Trips MUST be kept for [NEEDS CLARIFICATION: how long?] in the EU.",
            "14 months",
            "- Trips MUST be kept for 14 months in the EU.",
        ),
        (
            "- The app MUST [NEEDS CLARIFICATION: trip retention unknown]",
            "14 months",
            "- The app MUST do as decided (Decision on “trip retention unknown”: 14 months)",
        ),
        (
            "- Trips MUST be kept for [NEEDS CLARIFICATION: how long?]",
            "We never delete them",
            "- Trips MUST be kept for what was decided (Decision on “how long?”: We never delete them)",
        ),
        (
            "- FR-1: Locks MUST open within NEEDS CLARIFICATION: how soon? Bells MUST ring at once.",
            "2 seconds",
            "- FR-1: Locks MUST open within 2 seconds. Bells MUST ring at once.",
        ),
        (
            "## Open Questions\n\n- Who pays for a van that was\n  towed away?\n- Who cleans?",
            "The driver",
            "## Open Questions\n\n- Who pays for a van that was\n  towed away? **Answer**: The driver\n- Who cleans?",
        ),
        (
            "## Open Questions\n\n| Question | Status |\n|-|-|\n| Is it `a|b`, and why? | Open |",
            "a | b",
            "## Open Questions\n\n| Question | Status |\n|-|-|\n| Is it `a|b`, and why? | **Resolved**: a \\| b |",
        ),
        ("The deposit is TBD.", "50 euros", "The deposit is TBD. (Decision: 50 euros)"),
    ],
)
def test_an_answer_reads_as_a_sentence_and_a_revoke_takes_it_out(text, answer, written):
    assert applied(text, "--custom", answer) == written
    assert not [item for item in scan() if item["decided"]]
    assert "\n\n\n" not in SPEC.read_text()
    dpack("check")
    dpack("revoke", "CQ-001", "--reason", "Too early")
    dpack("apply", "--yes")
    assert body() == text
    assert answer not in SPEC.read_text()


def test_a_supersede_owes_the_edit_and_asks_nothing():
    applied("- **FR-1**: Locks MUST close after [NEEDS CLARIFICATION: how long?]", "--custom", "30 minutes")
    dpack("supersede", "CQ-001", "--custom", "5 minutes", "--reason", "Thefts")
    assert [line.split()[3] for line in dpack("brief", "--json").json["edits_owed"]] == ["outdates"]
    assert scan() == []
    dpack("apply", "--yes")
    assert body() == "- **FR-1**: Locks MUST close after 5 minutes"
    assert "30 minutes" not in SPEC.read_text()
    assert dpack("brief", "--json").json["edits_owed"] == []
    dpack("check")


def test_a_stated_value_makes_an_order():
    applied("- Locks MUST close after [NEEDS CLARIFICATION: how long?]", "B", "--value", "an hour")
    assert body() == "- Locks MUST close after an hour"
    assert "Locks MUST close after: an hour" in dpack("brief").out


def test_a_records_status_follows_the_decision():
    record = "docs/adr/0001-queue.md"
    assert "Accepted" in applied("## Status\n\nProposed\n\n## Decision\n\nWe will queue trips.", "A", file=record)
    dpack("supersede", "CQ-001", "B", "--reason", "Too slow")
    dpack("apply", "--yes")
    assert body(record).startswith("## Status\n\nRejected\n")
    dpack("revoke", "CQ-001", "--reason", "Unsure")
    dpack("apply", "--yes")
    assert body(record).startswith("## Status\n\nProposed\n")


def test_a_file_that_was_not_decoded_cleanly_is_left_alone():
    original = "- Cafés MUST shut at [NEEDS CLARIFICATION: which hour?]\n".encode("cp1252")
    write(SPEC, original)
    dpack("run", code=3)
    dpack("answer", "CQ-001", "--custom", "noon")
    assert f"{SPEC} is not valid UTF-8" in dpack("apply", "--yes", code=1).err
    assert SPEC.read_bytes() == original


def test_an_answer_reaches_only_its_own_subject():
    marker = "MUST be kept for [NEEDS CLARIFICATION: how long?]"
    assert applied(f"- Trips {marker}\n- Photos {marker}", "--custom", "a year") == (
        f"- Trips MUST be kept for a year\n- Photos {marker}"
    )
    dpack("run", code=3)
    assert statuses() == {"CQ-001": "answered", "CQ-002": "pending"}


@pytest.mark.parametrize(
    "text",
    [
        "- FR-1: Vans MUST rest for [NEEDS CLARIFICATION: how long?] at [NEEDS CLARIFICATION: which depot?]",
        "- FR-1: Vans MUST carry under [NEEDS CLARIFICATION: what is the weight limit for vans?]\n"
        "- FR-2: Bikes MUST carry under [NEEDS CLARIFICATION: what is the weight limit for bikes?]",
    ],
)
def test_applying_a_neighbours_answer_leaves_a_question_open_under_its_id(text):
    applied(text, "--custom", "900")
    dpack("run", code=3)
    assert statuses() == {"CQ-001": "answered", "CQ-002": "pending"}
    assert [item["fingerprint"] for item in scan()] == [questions()["CQ-002"]["fingerprint"]]


@pytest.mark.parametrize(
    ("folder", "line"),
    [
        ("001-fleet", "- **FR-017**: Trips MUST be kept for [NEEDS CLARIFICATION: how long?]"),
        ("001-fleet", "- **FR-001**: trips must be kept for [NEEDS CLARIFICATION: How Long?]"),
        ("001-fleet", "- **FR-001**: `Trips` MUST be kept for [NEEDS CLARIFICATION: how `long`?]"),
        ("007-vehicles", "- **FR-002**: Trips MUST be kept for [NEEDS CLARIFICATION: how long?]"),
    ],
)
def test_a_harmless_edit_asks_nothing_again(folder, line):
    write(SPEC, "- **FR-001**: Trips MUST be kept for [NEEDS CLARIFICATION: how long?]\n")
    dpack("run", code=3)
    dpack("answer", "CQ-001", "--custom", "a year")
    SPEC.unlink()
    moved = write(f"specs/{folder}/spec.md", f"{line}\n")
    dpack("run")
    assert statuses() == {"CQ-001": "answered"}
    dpack("apply", "--yes")
    assert "kept for a year" in moved.read_text()
