"""An item is open, or set aside with its evidence. Words that only sound like a status settle nothing."""

import os

import pytest

from tests.support import dpack, questions, scan, write

SPEC = "specs/001-ferry/spec.md"
MARKER = "[NEEDS CLARIFICATION: which pier?]"


@pytest.mark.parametrize(
    "text",
    [
        f"## Dispute resolution\n\n- Claims MUST be filed at {MARKER}",
        "## Open Questions\n\n- Is the fare fixed, or does it follow demand?",
        "## Open Questions\n\n- Confirmed bookings: can they be moved?",
        "## Open Questions\n\n- Closed routes keep their timetable?",
        "## Open Questions\n\n### Who refunds a cancelled crossing?\n\n**Status**: waiting for the harbour",
        f"| Route | Leaves from {MARKER} |\n|-|-|\n| North | 9:00 |",
        "- Boats MUST leave from [NEEDS\n  CLARIFICATION: which pier?]",
        f"---\n\n- Boats MUST leave from {MARKER}\n\n---",
        f"Write `<!--` to begin a note.\n\n- Boats MUST leave from {MARKER}\n\nAn arrow --> ends it.",
        f"```\ngit checkout [FEATURE]\n```\n\n- Boats MUST leave from {MARKER}",
        "The winter fare is TBD.",
        "## Open Questions\n\n- May we keep receipts abroad? Decision: legal will be asked next week.",
        "## Open Questions\n\n- May we keep receipts abroad?\n  - **Decision**: legal will be asked next week.",
        "## Open Questions\n\n- May dogs board? → the captain has a view",
        "## Open Questions\n\n- May dogs board? No, says the captain, but the owner disagrees.",
        "## Open Questions\n\n- Who signs the final decision: the captain or the owner",
        "## Open Questions\n\n- May dogs board?\n  - **Answer**: on deck\n  - **Status**: with the insurer",
        "## Open Questions\n\nAll of these were addressed to the harbour.\n\n- Which pier?",
        "## Open Questions\n\n| Question | Status |\n|-|-|\n| Which pier? | Half done |",
        "- Cars MUST be under [NEEDS CLARIFICATION: what is the height limit for cars at night?]\n\n"
        "## Clarifications\n\n- Q: What is the height limit for cars? → A: 4 m",
        "## Night crossings (TBD)\n\n- [ ] Hire a crew\n- [ ] Light the pier",
        "## Night crossings: TBD\n\n- A second crew\n- Lights on the pier",
        "## Open questions (TBD)\n\n- The depth of the north harbour",
        "Whether dogs may board is to be decided.",
        "## Unknowns\n\n- The depth of the north harbour",
        "## Assumptions\n\n- The harbour has mains power (unconfirmed).\n- Boats float.",
        "- Cars MUST be under [NEEDS CLARIFICATION: what is the height limit for cars?]\n\n"
        "## Clarifications\n\n- Q: What is the height limit for lorries? → A: 4 m",
    ],
)
def test_it_is_open(text):
    write(SPEC, f"{text}\n")
    assert [item["kind"] for item in scan()] == ["open_question"]


@pytest.mark.parametrize(
    ("files", "evidence"),
    [
        ({"spec.md": "## Open Questions\n\n- [x] Which pier?"}, "ticked"),
        ({"spec.md": "## Open Questions\n\n- Which pier?\n  - **Decision**: the north one"}, "the north one"),
        ({"spec.md": "## Open Questions\n\n- [RESOLVED] Which pier?"}, "RESOLVED"),
        (
            {"spec.md": f"- {MARKER}\n\n## Clarifications\n\nThese notes answer all [NEEDS CLARIFICATION] markers."},
            "all",
        ),
        ({"../../docs/rfc-1.md": "**Status**: Implemented\n\n## Open Questions\n\n- Which pier?"}, "Implemented"),
        (
            {
                "spec.md": "- Tickets MUST be stored in [NEEDS CLARIFICATION: which ticket database?]",
                "research.md": "## Which ticket database?\n\n**Decision**: SQLite",
            },
            "research.md",
        ),
        (
            {
                "spec.md": "- Boats MUST be fast.",
                "analysis.md": "| ID | Category | Severity | Location(s) | Summary | Recommendation |\n|-|-|-|-|-|-|\n"
                "| D1 | Duplication | LOW | spec.md | Two lines name the pier | No action needed |",
            },
            "No action needed",
        ),
        (
            {
                "spec.md": "- Boats MUST be fast.",
                "analysis.md": "| ID | Category | Severity | Location(s) | Summary | Recommendation |\n|-|-|-|-|-|-|\n"
                "| A1 | Ambiguity | HIGH | spec.md | Fast is vague | Give a speed |\n\n"
                "## Remediation applied\n\n- [x] A1: 20 knots",
            },
            "ticks it",
        ),
    ],
)
def test_it_is_set_aside_with_its_evidence_and_counted(files, evidence):
    for name, text in files.items():
        write(os.path.normpath(f"specs/001-ferry/{name}"), f"# Ferry\n\n{text}\n")
    found = dpack("scan", "--json").json
    assert found["items"] == []
    assert [evidence in item["why"] for item in found["set_aside"]] == [True]
    assert "1 set aside" in dpack("scan").err
    assert found["set_aside"][0]["text"] in dpack("scan", "--all").out


def test_a_remark_beside_a_question_is_recommended_and_a_delay_is_not():
    write(SPEC, "## Open Questions\n\n- Which pier? → the north one\n- Who pays? Decision: legal will be asked\n")
    dpack("run", code=3)
    pier, payer = questions().values()
    assert (pier["recommendation"]["option"], payer.get("recommendation")) == ("A", None)
    assert pier["options"][0]["label"].endswith("follow “the north one”")


def test_an_answer_that_reads_like_a_delay_is_written_once():
    spec = write(SPEC, "## Open Questions\n\n- How do we learn a passenger's age?\n")
    dpack("run", code=3)
    dpack("answer", "CQ-001", "--custom", "Passengers will be asked at the gate")
    dpack("apply", "--yes")
    written = spec.read_text()
    dpack("apply", "--yes")
    dpack("run", code=0)
    assert (spec.read_text(), "**Answer**: Passengers" in written) == (written, True)


def test_two_questions_that_only_read_alike_are_both_asked():
    write(SPEC, "## Open Questions\n\n- May passengers bring dogs on board?\n")
    write("specs/001-ferry/plan.md", "## Open Questions\n\n- May passengers bring guide dogs on board at night?\n")
    assert len(scan()) == 2


@pytest.mark.parametrize(("title", "code"), [("Blocking questions", 1), ("Blocking a passenger", 0)])
def test_only_a_heading_about_questions_makes_them_critical(title, code):
    write(SPEC, f"# Ferry\n\n## {title}\n\n- Bans MUST last [NEEDS CLARIFICATION: how long?]\n")
    dpack("check", code=code)


def test_a_pipe_in_a_code_span_stays_in_its_cell():
    write(SPEC, "## Open Questions\n\n| Question | Status |\n|-|-|\n| Is the deck `open|closed` or a flag? | Open |\n")
    assert [item["text"] for item in scan()] == ["Is the deck `open|closed` or a flag?"]


def test_listed_alternatives_become_orders_that_claim_no_more_than_they_say():
    write(SPEC, "- Passenger lists MUST comply with [NEEDS CLARIFICATION: GDPR, CCPA, or both?]\n")
    dpack("run", code=3)
    options = questions()["CQ-001"]["options"]
    assert [option["label"] for option in options[:2]] == [
        f"Passenger lists MUST comply with {law}" for law in ("GDPR", "CCPA")
    ]
    assert "both" in options[2]["label"]
    assert not [option for option in options if "rule" in option["impact"]]
