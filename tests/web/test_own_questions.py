"""An agent's token changes only its own questions, by whichever route it comes."""

import json

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from decisionpack.formats.prompt import parse_prompts
from decisionpack.ledger import Ledger
from decisionpack.model import Actor
from tests.mcp_client import Tools
from tests.review.loans import point, reply, write_loans
from tests.service.test_choices import CHOICE, CODE, FILE, report
from tests.support import ask, commit_all, dpack, prompt, questions, statuses, token, write

ID = "D-design-001"
REFUSAL = "only withdraw, reword or respond on its own"


@pytest.fixture
def be(serve, database, monkeypatch):
    """Makes the commands use one of three tokens, and returns that one's headers."""
    monkeypatch.setenv("DECISIONPACK_DB", str(database.path))
    secrets = {"one": token("one", "agent"), "two": token("two", "agent"), "lead": token("lead", "person")}

    def switch(name):
        monkeypatch.setenv("DECISIONPACK_TOKEN", secrets[name])
        return {"Authorization": f"Bearer {secrets[name]}"}

    switch.server = serve()
    monkeypatch.setenv("DECISIONPACK_URL", switch.server.url)
    return switch


def revise(code):
    return dpack("respond", ID, "Better.", "--revise", write("new.json", prompt("other words")), code=code)


def test_over_the_api_and_our_own_client(be):
    be("one")
    ask(prompt())
    before = questions()
    with be.server.client(headers=be("two")) as client:
        for body in ({"text": "Mine.", "agent": "architect"}, {"text": "Mine.", "revise": prompt("other words")}):
            assert client.post(f"/api/v1/questions/{ID}/respond", json=body).status_code == 403
    for done in (dpack("withdraw", ID, code=2), dpack("respond", ID, "Mine.", code=2), revise(2)):
        assert REFUSAL in done.err
    assert questions() == before
    ask(prompt())
    dpack("respond", ID, "I wait for this too.")
    dpack("withdraw", ID, code=2)
    revise(2)
    be("one")
    revise(0)
    for _ in range(2):
        dpack("withdraw", ID)
    be("two")
    assert ask(prompt()).json["id"] == ID
    dpack("withdraw", ID)
    ask(prompt())
    be("lead")
    dpack("respond", ID, "A person may.")
    dpack("withdraw", ID)


@pytest.mark.anyio
async def test_over_mcp(be):
    async def call(name, tool, *, fails=False, **arguments):
        async with (
            httpx2.AsyncClient(headers=be(name), trust_env=False) as http,
            Client(streamable_http_client(f"{be.server.url}/mcp", http_client=http)) as client,
        ):
            return await (Tools(client).error if fails else Tools(client))(tool, **arguments)

    await call("one", "ask", questions=[prompt()], wait_seconds=0)
    assert REFUSAL in await call("two", "withdraw", fails=True, id=ID)
    assert REFUSAL in await call("two", "respond", fails=True, id=ID, text="Mine.", agent="architect")
    await call("one", "respond", id=ID, text="More.", agent="lead")
    assert [said["by"] for said in dpack("wait", ID, "--timeout", 0, "--json", code=3).json["messages"]] == ["one"]
    await call("one", "withdraw", id=ID)


@pytest.mark.parametrize(("channel", "code"), [("mcp", 0), ("API, by token", 0), ("cli", 2)])
def test_an_earlier_releases_question_is_known_by_who_asked_and_how(be, database, channel, code):
    earlier = Ledger(database, "default", Actor(name="one", channel=channel))
    earlier.ask(parse_prompts(prompt(), "", earlier.get))
    be("two")
    dpack("withdraw", ID, code=2)
    be("one")
    dpack("withdraw", ID, code=code)


def test_a_review_rewords_no_question_of_anothers_run_but_its_agent_may_respond(be):
    write_loans()
    be("lead")
    dpack("run", code=3)
    before = questions()
    (name,) = before
    be("two")
    dpack("respond", name, "Mine.", code=2)
    dpack("run", code=3)
    assert REFUSAL in json.dumps(reply(point(improves=name), code=1))
    assert questions() == before
    dpack("respond", name, "My plan raises it too.")


@pytest.mark.parametrize("who", ["one", "lead"])
def test_a_choice_follows_the_code_for_its_own_token_or_a_person(be, who):
    commit_all()
    write(FILE, CODE)
    be("one")
    report(CHOICE)
    write(FILE, "")
    be("two")
    dpack("check")
    assert statuses() == {"D-choice-001": "pending"}
    be(who)
    assert statuses() == {"D-choice-001": "withdrawn"}
