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
        ({"spec.md": "## Open Questions\n\nAll of these were answered in the review.\n\n- Which pier?"}, "All of"),
        ({"../../docs/rfc-1.md": "**Status**: Implemented\n\n## Open Questions\n\n- Which pier?"}, "Implemented"),
        (
            {
                "spec.md": "- Tickets MUST be stored in [NEEDS CLARIFICATION: which ticket database?]",
                "research.md": "## Ticket database\n\n**Decision**: SQLite",
            },
            "research.md",
        ),
        (
            {
                "spec.md": "- Boats MUST be fast.",
                "analysis.md": "| ID | Category | Severity | Location(s) | Summary | Recommendation |\n|-|-|-|-|-|-|\n"
                "| D1 | Duplication | LOW | spec.md | Two lines name the pier | Keep as is |",
            },
            "Keep as is",
        ),
        (
            {
                "spec.md": "- Boats MUST be fast.",
                "analysis.md": "| ID | Category | Severity | Location(s) | Summary | Recommendation |\n|-|-|-|-|-|-|\n"
                "| A1 | Ambiguity | HIGH | spec.md | Fast is vague | Give a speed |\n\n"
                "## Remediation applied\n\n- A1: 20 knots",
            },
            "Remediation",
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
