"""Markers and question sections in Markdown."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import dpack, questions, scan, write

SPEC = "specs/001-shop/spec.md"


def found(text):
    write(SPEC, f"# Shop\n\n{text}\n")
    return [(item["text"], int(item["locations"][0].rpartition(":")[2]) - 2) for item in scan(kind="open_question")]


@pytest.mark.parametrize(
    ("text", "question", "line"),
    [
        ("- **FR-1**: MUST keep carts for [NEEDS CLARIFICATION: how long?]", "how long?", 1),
        ("- FR-2: Can guests pay? [NEEDS CLARIFICATION]", "Can guests pay?", 1),
        ("Tax is [NEEDS CLARIFICATION: net [a] or\ngross?] here", "net [a] or gross?", 1),
        ("**Storage**: S3\n**Testing**: NEEDS CLARIFICATION - no runner yet", "no runner yet", 2),
        ("- 退款 [需要澄清：退到哪里？]", "退到哪里？", 1),
        ("| a | b |\n|-|-|\n| x | [À CLARIFIER : quel délai ?] |", "quel délai ?", 3),
        ("```\n→ [NEEDS CLARIFICATION: Which currency?]\n→ Go on\n```", "Which currency?", 2),
        ("## 4. Offene Fragen\n- Wer zahlt den Versand", "Wer zahlt den Versand", 2),
        ("## Open Questions\n### Q1: Which carrier?\nSome thoughts.", "Which carrier?", 2),
        ("**Open questions:**\n\n1. Who packs?\n   → To be decided", "Who packs? → To be decided", 3),
        ("## Unknowns\n| Question | Status |\n|-|-|\n| A? | ✅ Done |\n| Who ships? | Open |", "Who ships?", 5),
        ("## Risks and open questions\n- Prices may rise.\n- Who pays?", "Who pays?", 3),
        ("## Open Questions (resolved)\n- Colour: red\n- Size: not yet decided", "Size: not yet decided", 3),
        ("## Network\nWe use TCP.\n**Q1:** Which port do we use?", "Which port do we use?", 3),
        ("## Network\n- TCP\n- **Q2**: Which port?", "Which port?", 3),
        ("## Network\n### OQ-3. Which port?\nSome thoughts.", "Which port?", 2),
        ("## Network\n**Q1:** Which host?\n**A1:** Ours\n**Q2:** Which port?", "Which port?", 4),
        ("## Network\n- TCP\n- Which port? (Open)", "Which port?", 3),
        ("## Network\n- Which port? (open)", "Which port?", 2),
        ("## Network\n- Which port? [Open]", "Which port?", 2),
        ("## Network\n**Question 6:** Which port?", "Which port?", 2),
        ("## Network\n### Backup policy (Open)\nWe lean to none.", "Backup policy", 2),
        ("## Network\n- **(Open)** The port", "The port", 2),
        ("## Network\n**Port (OPEN):** 80 or 8080", "Port: 80 or 8080", 2),
        ("## The port (Open)\nWe lean to none.", "The port", 1),
        ("## Network (Open)\n- It is TCP.\n- Which port?", "Which port?", 3),
        ("## Open Questions (Open)\n- **Q1:** Which port?", "Which port?", 2),
    ],
)
def test_an_open_question(text, question, line):
    assert found(text) == [(question, line)]


@pytest.mark.parametrize(
    "text",
    [
        "- [ ] No [NEEDS CLARIFICATION] markers remain",
        "Use [NEEDS CLARIFICATION: specific question] when unsure",
        "**Testing**: [e.g., pytest or NEEDS CLARIFICATION]",
        "1. Turn each NEEDS CLARIFICATION into a task",
        "```python\nx = '[NEEDS CLARIFICATION: sample?]'\n```",
        "<!-- [NEEDS CLARIFICATION: in a comment?] -->",
        "- Sent by ~~[NEEDS CLARIFICATION: SMS or mail?]~~ mail",
        "- [NEEDS CLARIFICATION: how long do carts last?]\n## Clarifications\n- Q: How long do carts last? → A: A day",
        "- Sign in as [assumed-role name]; see [Assumption 3][a3] and [assumption](a.md).",
        "## Open Questions\nNone at this time.",
        "## Open Questions\n- 无（已全部确认）",
        "## Open Questions\n- [x] Which carrier?\n- Who packs?\n  - **Answer**: we do",
        "## Open Questions\n### Q1: Log it?\n**Status**: Yes",
        "## Edge Cases\n- What happens when the cart is empty?",
        "## Roadmap\n- **Q1:** Launch in Spain",
        "## FAQ\n**Q1:** Can I pay cash?\n\nOnly at the desk.",
        "## Clarifications\n- Q1: Which port? → A: 80",
        "## Network\n- [x] Which port? (Open)\n- A ticket starts as new (Open) and is then closed.",
        "## Network\n```\nQ1: Which port? (Open)\n```",
    ],
)
def test_boilerplate_and_answered_questions_are_not_raised(text):
    assert found(text) == []


@pytest.mark.parametrize("text", ["**Q1:** Which port?", "- The port (Open)", "### The port (Open)\nSome thoughts."])
def test_an_answer_closes_a_question_that_carries_its_own_mark(text):
    found(f"## Network\n{text}")
    dpack("run", code=3)
    dpack("answer", "CQ-001", "--custom", "Use 8080")
    dpack("apply", "--yes")
    assert (scan(), dpack("brief", "--json").json["edits_owed"]) == ([], [])


def test_a_question_that_occurs_twice_is_asked_once_with_both_places():
    write(SPEC, "- FR-1: MUST ship by [NEEDS CLARIFICATION: Which carrier ships parcels?]")
    write("specs/001-shop/plan.md", "## Open Questions\n- Which carrier ships the parcels?")
    assert [item["locations"] for item in scan()] == [[f"{SPEC}:1", "specs/001-shop/plan.md:2"]]


def test_options_come_from_the_text_and_are_never_invented(specs):
    dpack("run", code=3)
    asked = {question["source"]["text"]: question for question in questions().values()}
    listed = asked["a web address, a photo, or pasted text?"]
    assert [option["label"] for option in listed["options"]] == [
        f"FR-003: Cooks MUST be able to import a recipe from {choice}"
        for choice in ("a web address", "a photo", "pasted text")
    ]
    assert listed["recommendation"]["option"] == "A"
    assert "specs/001-recipes/research.md:5 proposes it" in listed["recommendation"]["reason"]
    assert [option["label"].split()[0] for option in asked["how long?"]["options"]] == ["Drop", "FR-004:"]
    nested = asked["Should the list work offline?"]
    assert nested["options"][0]["label"].startswith("For “Should the list work offline?”, follow “Yes, read-only")
    assert nested["recommendation"]["option"] == "A"


PIECES = [
    "## Open Questions",
    "- ",
    "  - ",
    "1. ",
    "### ",
    "\n",
    "\n\n",
    "[NEEDS CLARIFICATION",
    "]",
    ": ",
    "a or b",
    "?",
    "|",
    "|-|-|",
    "```",
    "~~",
    "**",
    "Q: ",
    "→ A: ",
    "Decision:",
    "## Status",
    "(",
    "Requirement 1",
    "_Requirements: 1.1",
]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=3), max_size=25)
)
def test_any_markdown_is_read_without_a_crash(pieces):
    for file in (SPEC, ".kiro/specs/a/requirements.md", ".kiro/specs/a/tasks.md", "adr/1-x.md"):
        write(file, "".join(pieces))
    assert all(item["text"] and item["locations"] for item in scan())
