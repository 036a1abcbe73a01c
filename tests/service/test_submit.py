"""The same words get the same objection, whichever way they are saved and from whichever surface."""

import html
import re

import pytest
from mcp_types import ElicitResult

from decisionpack import Person
from decisionpack.model import Answer, Stated
from decisionpack.project import Project
from decisionpack.service.decider import Decider
from decisionpack.service.submissions import Submission
from tests.mcp_client import PROTOCOLS, connect
from tests.support import ask, decide, dpack, prompt, questions, statuses

ID = "D-design-001"
STORES = prompt(question="Which database do reports use?")
LOGS = prompt(
    question="How long are logs kept?",
    options=[{"label": "Keep no logs", "description": "Less to guard."}, {"label": "Other", "description": "Say it."}],
)


@pytest.fixture
def decider(here):
    project = Project.find(here)
    yield Decider(project, "test")
    project.close()


def own(words, name=ID, **more):
    return Submission(Answer(question=name, text=words), **more)


def kinds(outcome):
    return [objection.kind for objection in outcome.objections]


@pytest.mark.parametrize(("words", "expected"), [("b", ["value"]), ("2.", ["value"]), ("C", []), ("30", [])])
def test_own_words_that_only_name_an_option_need_confirming(decider, words, expected):
    ask(STORES)
    assert kinds(decider.submit(own(words))) == expected


def test_the_three_outcomes(decider):
    ask(STORES)
    doubted = decider.submit(own("Is SQLite enough?"))
    assert (doubted.status, kinds(doubted), statuses()[ID]) == ("needs confirmation", ["question"], "pending")
    confirmed = [doubted.objections[0].key]
    assert decider.submit(own("Is MySQL enough?"), confirmed=confirmed).status == "needs confirmation"
    assert decider.submit(own("Is SQLite enough?"), confirmed=confirmed).status == "saved"
    refused = decider.submit(own("Use flat files"))
    assert (refused.status, refused.entries) == ("refused", [])
    assert "already answered" in str(refused.refusal)


@pytest.mark.parametrize(
    ("words", "objected"),
    [("Should we use Redis?", True), ("Redis? Not sure", True), ("用 Redis 吗？", True), ("Serve /find?q=x", False)],
)
def test_one_test_for_a_question_in_answering_superseding_and_deciding(decider, words, objected):
    ask(STORES)
    standing = decide("Keep receipts for a year")
    for given in (own(words), own(words, standing, supersedes=True), Stated(text=words)):
        assert [objection.kind for objection in decider.objections_to(given)] == ["question"][:objected]


def test_own_words_get_the_objection_that_the_option_gets(decider):
    standing = decide("Use PostgreSQL as the database")
    other = decide("Keep receipts for a year")
    ask(STORES | {"options": [{"label": "Use MySQL", "description": "Known."}, STORES["options"][1]]})
    as_an_option = decider.submit(Submission(Answer(question=ID, choice="A"))).objections
    assert [objection.against.id for objection in as_an_option] == [standing]
    for given in (own("Use MySQL"), Stated(text="Use MySQL")):
        assert [str(objection) for objection in decider.objections_to(given)] == [str(as_an_option[0])]
    assert kinds(decider.submit(own("Use MySQL as the database", other, supersedes=True))) == ["contradiction"]
    # Having seen the warning beside an option confirms nothing about other words.
    assert decider.submit(own("Use MySQL"), confirmed=[as_an_option[0].key]).status == "needs confirmation"


def test_a_group_leaves_out_what_is_objected_to_and_what_contradicts_its_own_members(decider):
    ask([STORES, STORES | {"id": "D-design-002", "context": "I am designing the exports."}])
    choices = {ID: "A", "D-design-002": "B"}
    group = [(Submission(Answer(question=name, choice=choice)), ()) for name, choice in choices.items()]
    outcome, left_out = decider.submit_each(group)
    assert [entry.id for entry in outcome.entries] == [ID]
    assert left_out == [f"D-design-002 stays open. This contradicts the standing decision {ID}: Use SQLite."]


@pytest.mark.parametrize(
    ("command", "warning", "saved"),
    [
        (["decide", "Should we use Redis?"], "read as a question", "Should we use Redis?"),
        (["answer", ID, "--custom", "Use MySQL"], "contradicts the standing decision DEC-001", "Use MySQL"),
        (
            ["answer", "D-design-002", "B", "--reason", "Legal asked for it"],
            "with --value",
            "Other: Legal asked for it",
        ),
    ],
)
def test_a_script_saves_with_a_warning_and_a_person_is_asked_first(terminal, command, warning, saved):
    decide("Use PostgreSQL as the database")
    ask([STORES, LOGS | {"id": "D-design-002"}])
    before = statuses()
    person = terminal(*command)
    person.reply("Save it anyway?", "n")
    assert (person.exit_code(), statuses()) == (1, before)
    assert warning in " ".join(person.text.split())
    done = dpack(*command, "--json")
    assert done.json["answer"]["text"] == saved
    assert re.search(f"Warning: .*{warning}", done.err)


def test_a_program_saves_and_the_objection_is_logged(caplog):
    with Person() as person:
        assert person.decide("Should we use Redis?").binds
    assert "read as a question" in caplog.text


@pytest.mark.parametrize(
    ("page", "fields"),
    [
        ("/decisions", {"text": "Should we use Redis?"}),
        ("/decisions/DEC-002", {"choice": "own", "text": "Keep receipts for a month?"}),
        (f"/questions/{ID}", {"choice": "own", "text": "Use MySQL", "words_are": "answer"}),
    ],
)
def test_a_web_form_comes_back_once_and_is_saved_the_second_time(serve, page, fields):
    decide("Use PostgreSQL as the database")
    decide("Keep receipts for a year")
    ask(STORES)
    server = serve()

    def hidden_fields(shown):
        return {
            name: html.unescape(value) for name, value in re.findall(r'"hidden" name="(\w+)" value="(.*?)"', shown.text)
        }

    def answers():
        return [question["answer"]["text"] for question in questions().values() if question["answer"]]

    with server.client() as client:
        client.get(server.sign_in)
        objected = client.post(page, data=hidden_fields(client.get(page)) | fields)
        assert "Nothing is saved yet" in objected.text
        assert fields["text"] not in answers()
        assert client.post(page, data=hidden_fields(objected) | fields).status_code == 303
    assert fields["text"] in answers()


@pytest.mark.anyio
@pytest.mark.parametrize("protocol", PROTOCOLS[1:])
async def test_a_hosts_form_is_followed_by_one_that_confirms(protocol):
    decide("Use PostgreSQL as the database")
    ask(STORES)
    shown, confirming = [], iter([0, 1])

    async def fill_in(_context, form):
        shown.append(form.message)
        if "custom" in form.requested_schema["properties"]:
            return ElicitResult(action="accept", content={"custom": "Use MySQL"})
        choices = form.requested_schema["properties"]["choice"]["enum"]
        return ElicitResult(action="accept", content={"choice": choices[next(confirming)]})

    async with connect(protocol, fill_in) as tools:
        assert (await tools("ask", **STORES))["status"] == "pending"
        assert shown[1].startswith("This contradicts the standing decision DEC-001")
        assert (await tools("ask", **STORES))["answer"]["text"] == "Use MySQL"
