"""Forms, filled in as real hosts fill them."""

import pytest
from mcp_types import ElicitResult

from tests.mcp_client import PROTOCOLS, connect
from tests.support import decide, prompt

pytestmark = [pytest.mark.anyio, pytest.mark.parametrize("protocol", PROTOCOLS[1:])]


def pressing_enter(shown, **typed):
    """In Codex and Copilot, Enter takes a field's first option, and says yes to a boolean."""

    async def fill_in(_context, form):
        shown.append(form)
        fields = form.requested_schema["properties"]
        content = {name: field["enum"][0] for name, field in fields.items() if "enum" in field}
        content |= {name: True for name, field in fields.items() if field["type"] == "boolean"}
        return ElicitResult(action="accept", content=content | (typed if "custom" in fields else {}))

    return fill_in


@pytest.mark.parametrize(
    "typed", [{}, {"custom": "x", "reason": "y", "choice_1": "Yes"}, {"choice": " decide later "}], ids=str
)
async def test_decide_later_is_first_and_saves_nothing(protocol, typed):
    shown = []
    async with connect(protocol, pressing_enter(shown, **typed)) as tools:
        reply = await tools("ask", **prompt(question="Which database?", multiple=True))
    assert (reply["status"], reply.get("messages")) == ("pending", None)
    (form,) = shown
    assert form.message.splitlines()[:2] == ["Which database?", prompt()["context"]]
    fields = form.requested_schema["properties"]
    assert (min(fields), fields["choice"]["enum"][:2]) == ("choice", ["Decide later", "A. Use SQLite"])
    assert max(map(len, [*fields["choice"]["enum"], *(field["title"] for field in fields.values())])) <= 48


async def test_enter_adds_no_option_to_the_one_that_was_chosen(protocol):
    async with connect(protocol, pressing_enter([], choice="B. Use PostgreSQL")) as tools:
        assert (await tools("ask", **prompt(multiple=True)))["answer"]["text"] == "Use PostgreSQL"


async def test_words_in_place_of_an_option_are_an_answer_or_a_remark(protocol):
    async with connect(protocol, pressing_enter([], choice="Why not files?")) as tools:
        reply = await tools("ask", **prompt())
        assert (reply["status"], reply["messages"][0]["text"]) == ("pending", "Why not files?")
        await tools("respond", id=reply["id"], text="They need locks.")
    async with connect(protocol, pressing_enter([], choice="Keep it in files", reason="Few rows")) as tools:
        answer = (await tools("ask", **prompt()))["answer"]
    assert (answer["text"], answer["reason"]) == ("Keep it in files", "Few rows")


async def test_enter_does_not_confirm_words_that_go_against_a_decision(protocol):
    decide("Use PostgreSQL as the database")
    shown = []
    async with connect(protocol, pressing_enter(shown, choice="Use MySQL")) as tools:
        assert (await tools("ask", **prompt(question="Which database?")))["status"] == "pending"
    assert "Option A contradicts" in shown[0].message
    assert shown[1].requested_schema["properties"]["choice"]["enum"][0] == "Decide later"
