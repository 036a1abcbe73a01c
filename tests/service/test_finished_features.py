"""An open critical question that holds up no work is listed, and doesn't fail the check."""

import json

import pytest

from tests.support import dpack, flagged, write

SPEC = "specs/001-loans/spec.md"
OPEN = "# Loans\n{}\n## Blocking questions\n- How long does a loan last?\n"


@pytest.mark.parametrize(
    ("status", "files", "why"),
    [
        ("**Status**: Implemented", {}, "status is “Implemented”"),
        ("", {"tasks.md": "- [x] T001 Lend\n- [X] T002 Return\n"}, "Every task"),
        ("**Status**: Draft", {"tasks.md": "- [x] T001 Lend\n- [ ] T002 Return\n"}, ""),
        ("", {"tasks.md": "To come.\n", "research.md": "**Status**: Complete\n"}, ""),
        ("", {"../002-fines/spec.md": "# Fines\n**Status**: Done\n", "../002-fines/tasks.md": "- [x] T001 Fine\n"}, ""),
    ],
)
def test_a_marker_in_a_finished_feature(status, files, why):
    write(SPEC, OPEN.format(status))
    for name, text in {"plan.md": "# Plan\n", **files}.items():
        write(f"specs/001-loans/{name}", text)
    checked = dpack("check", code=0 if why else 1)
    assert f"{SPEC}:4: Open critical question" in (checked.err if why else checked.out)
    assert why in checked.err


def test_a_question_that_a_review_found_settled_while_the_quote_stands():
    write(SPEC, OPEN.format(""))
    plan = write("specs/001-loans/plan.md", "# Plan\nA loan lasts 14 days.\n")
    dpack("run", code=3)
    assert flagged() == [f"open_question {SPEC}:4"]
    (question,) = dpack("list", "--json").json["questions"]
    evidence = [{"path": plan.as_posix(), "line": 2, "quote": "A loan lasts 14 days"}]
    settled = [{"id": question["id"], "answer": "14 days", "evidence": evidence}]
    dpack("review", "--reply", "-", stdin=json.dumps({"read": [SPEC], "points": [], "settled": settled}))
    assert "a model found it settled at specs/001-loans/plan.md:2" in dpack("check").err
    write(plan, "# Plan\n")
    assert flagged() == [f"open_question {SPEC}:4"]
