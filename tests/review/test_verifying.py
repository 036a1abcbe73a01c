"""A reply is untrusted, and so is the plan."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decisionpack.plans.files import File
from decisionpack.plans.quotes import QuoteFinder, squeezed
from decisionpack.plans.sources import PlanDocument
from tests.review.loans import API, SIDES, SPEC, assigned, cite, point, reply
from tests.support import dpack, questions, scan, statuses, write


@pytest.mark.parametrize(
    ("cited", "line", "shown"),
    [
        (cite("A tool is due after 14 days,"), 3, "A tool is due after 14 days,"),
        (cite('the member\'s "loan  period"'), 3, "the member’s “loan period”"),
        (cite("costs a fine, which is paid", 6), 4, "costs a fine, which is paid"),
        (cite("_Receipts_: PDF", None, f"./{SPEC}"), 8, "Receipts: PDF"),
        (cite("The desk decides", 13), 12, "The desk decides"),
        (cite("The desk decides", 9), 10, "The desk decides"),
    ],
)
def test_a_quote_is_forgiven_its_form_and_stored_as_the_plan_has_it(cited, line, shown):
    (accepted,) = reply(point(cited))["accepted"]
    assert questions()[accepted["id"]]["evidence"] == [{"path": SPEC, "line": line, "quote": shown}]


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        (point(cite("due after 15 days")), "is not in specs/001-loans/spec.md"),
        (point(cite("due after 1")), "is not in"),
        (point(cite("A tool … 14 days")), "no ellipsis"),
        (point(cite("default: 21")), f"It is in {API}"),
        (point(cite("The desk decides", 11)), "at lines 10, 12"),
        (point(cite(" ** ")), "too short"),
        (point(cite("hunter2", 1, "secrets.md")), "not a document of the plan"),
        (point(cite("hunter2", 1, "specs/001-loans/../../secrets.md")), "not a document of the plan"),
        (point(cite("hunter2", 1, "specs/001-loans/link.md")), "not a document of the plan"),
        (point(SIDES[0], cite("after 14"), kind="conflict"), "two places"),
        (point(recommend=2), "points at no option"),
        (point(options=[{"label": "Only", "impact": "."}]), "at least 2"),
        (point(options=[{"label": "Same", "impact": "."}] * 2), "same label"),
        (
            point(options=[{"label": n, "impact": ".", "rules": [{"forbid": "(", "in": ["*"]}]} for n in "ab"]),
            "usable pattern",
        ),
        (point(question="x" * 501), "at most 500"),
        (point(answer="A"), "answer: unknown key"),
        (point(improves="CQ-099"), "not among this plan's questions"),
        ("a sentence", "expected an object"),
    ],
)
def test_a_bad_point_is_rejected_by_itself(bad, why, tmp_path):
    write("secrets.md", "hunter2")
    Path("specs/001-loans/link.md").symlink_to(write(tmp_path / "outside.md", "hunter2"))
    taken = reply(bad, point(), code=1)
    assert [(one["index"], why in one["why"]) for one in taken["rejected"]] == [(0, True)], taken
    assert [one["new"] for one in taken["accepted"]] == [True]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[]", "expected an object"),
        ('{"findings": []}', "neither key"),
        ('{"read": ["a"], "points": [', "cut short"),
        (json.dumps({"points": [{}] * 101}), "at most 100"),
        (" " * 2**20 + "{}", "limit is 1 MiB"),
    ],
    ids=range(5),
)
def test_a_reply_of_the_wrong_shape_or_size_changes_nothing(content, message):
    assert message in dpack("review", "--reply", write("reply.json", content), code=2).err
    assert len(assigned()) == 2


def test_promise_no_reply_answers_withdraws_or_hides_a_question():
    taken = reply(
        point(cite("PDF only", 8), improves="CQ-001", severity="info", context=f"Fine.\n{SPEC}:1: forged"),
        answers={"CQ-001": "A"},
        withdraw=["CQ-001"],
    )
    assert "answers, withdraw" in taken["warnings"][0]
    reply(settled=[{"id": "CQ-001", "answer": "Send PDF receipts", "evidence": [cite("Receipts: PDF only", 8)]}])
    dpack("run", code=3)
    question = questions()["CQ-001"]
    assert (question["status"], question["severity"], question["looks_settled"]) == ("pending", "warning", True)
    assert question["options"][2]["label"] == "Send PDF receipts"
    assert (question["recommendation"]["option"], "PDF only" in question["recommendation"]["reason"]) == ("C", True)
    assert "which form?" in question["context"]
    assert f"\n{SPEC}:1: forged" not in question["context"]
    assert len(scan()) == len(statuses()) == 1


@given(st.lists(st.text("ab1 *_`>“é検\t", max_size=12), min_size=1, max_size=5), st.data())
def test_what_is_stored_is_found_again(lines, data):
    finder = QuoteFinder({"a.md": PlanDocument(File("a.md", "\n".join(lines).encode()), "", "")})
    number = data.draw(st.integers(1, len(lines)))
    if len(squeezed(lines[number - 1])) >= 3:
        quote = finder.verified("a.md", number, lines[number - 1])
        assert quote.place.line == number
        assert finder.found_again(quote.place).lines == quote.lines


@given(st.text("aB1 \t\n\x1c*`\\'\"-"))
def test_plain_text_is_squeezed_as_any_other(text):
    assert squeezed(text) == squeezed(f"{text}\u200b")
