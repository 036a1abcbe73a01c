"""The released clients against this server, and this client against replies from other releases."""

import json
import re

import jsonschema
import pytest

from decisionpack.errors import InputError
from decisionpack.ledger import wire
from decisionpack.model import Rule, versions
from tests.compatibility.surface import RELEASES, broken, copy_ledger, copy_project, released
from tests.support import ask, decide, dpack, prompt, token, write

LISTINGS = ("entries", "packs", "queue", "events")
NO_JWT = {"forbid_import": ["jwt"]}
RANDOM_ID = re.compile(r"\b[qd]_[0-9a-f]{20}\b")


class Client:
    """Speaks as a release's client does."""

    def __init__(self, release, http):
        self._pinned = released("client", release)
        self.exchanges = self._pinned["exchanges"]
        self._http = http
        if release != "0.1.0":
            http.headers["Dpack-Format"] = str(RELEASES[release])
        self._tokens = {role: token(role, role) for role in ("agent", "person")}

    def post(self, operation, request, branch=None):
        role = "person" if operation in self._pinned["for_people"] else "agent"
        headers = {"Authorization": f"Bearer {self._tokens[role]}"}
        if branch:
            headers["Dpack-Branch"] = json.dumps(branch)
        return self._http.post(f"/api/v1/ledger/{operation}", json=request, headers=headers)

    def send(self, operation, request, branch=None):
        """The reply must hold no key that the release doesn't know."""
        reply = self.post(operation, request, branch)
        assert reply.status_code == 200, (operation, reply.text)
        accepted = self._pinned["accepts"][operation] | {"$defs": self._pinned["$defs"]}
        jsonschema.Draft202012Validator(accepted).validate(reply.json())
        return reply.json()

    def refusal(self, operation, request):
        """Both releases print the error of a 422 as it is, and exit 2."""
        reply = self.post(operation, request)
        assert reply.status_code == 422, (operation, reply.text)
        return reply.json()["error"]


@pytest.fixture
def connect(release, serve):
    opened = []

    def start():
        opened.append(serve().client())
        return Client(release, opened[-1])

    yield start
    for http in opened:
        http.close()


def listed(reply):
    return reply if isinstance(reply, list) else [reply]


def outline(reply):
    return sorted(
        str((item.get("id"), item.get("status"))) if isinstance(item, dict) else str(type(item))
        for item in listed(reply)
    )


def decisions_in(reply):
    """Without who made each, when, and its random ids."""
    decisions = [item["decision"] for item in listed(reply) if isinstance(item, dict) and item.get("decision")]
    varying = ("id", "by", "channel", "at", "supersedes")
    return [{key: value for key, value in decision.items() if key not in varying} for decision in decisions]


def uids_in(reply):
    return {item["id"]: item["uid"] for item in listed(reply) if isinstance(item, dict) and "uid" in item}


def test_every_released_request_is_understood(release, connect):
    client, pinned_uids, our_uids = connect(), {}, {}
    for exchange in client.exchanges:
        operation, expected = exchange["operation"], exchange["reply"]
        ours = {pinned_uids[name]: our_uids[name] for name in pinned_uids}
        request = RANDOM_ID.sub(lambda found, ours=ours: ours.get(found[0], found[0]), json.dumps(exchange["request"]))
        reply = client.send(operation, json.loads(request), exchange.get("branch"))
        assert outline(reply) == outline(expected), operation
        if release != "0.1.0":  # Its server also wrote each default.
            assert list(broken(decisions_in(expected), decisions_in(reply), operation)) == []
        pinned_uids |= uids_in(expected)
        our_uids |= uids_in(reply)


def test_what_this_release_stores_is_sent_in_a_form_that_a_released_client_reads(connect):
    copy_project("0.1.0")
    dpack("run", code=3)
    dpack("answer", "CQ-010", "A")
    client = connect()
    requests = {exchange["operation"]: exchange["request"] for exchange in released("client")["exchanges"]}
    for operation in (*LISTINGS, "standing", "records"):
        assert client.send(operation, requests[operation])


@pytest.mark.parametrize("release", ["0.1.0"])
def test_a_client_that_cannot_hold_a_decision_whole_is_told_to_upgrade(connect):
    client = connect()
    plain = decide("Keep sessions on the server", {"forbid": "jwt", "in": ["*.py"]}, options=("--modules", "shop"))
    assert [len(client.send(operation, {})) for operation in ("standing", "records")] == [1, 1]
    newer = decide("No JWT", NO_JWT, options=("--modules", "api"))
    refused = {"standing": {}, "records": {}, "get": {"name": newer}, "collect": {"names": [plain, newer]}}
    for operation, request in refused.items():
        assert re.search(f"{newer} .* Upgrade decisionpack", client.refusal(operation, request))
    assert client.send("get", {"name": plain})["decision"]["rules"] == [{"forbid": "jwt", "in": ["*.py"]}]
    assert len(client.send("standing", {"modules": ["shop"]})) == 1
    # Asking a question looks up the other decisions' words.
    assert len(client.send("search", {"text": ""})) == 2
    dpack("revoke", newer)
    assert len(client.send("standing", {})) == 1
    write("a.py", "import jwt")
    dpack("accept", plain)
    assert plain in client.refusal("standing", {})


@pytest.mark.parametrize("release", ["0.1.0"])
def test_an_older_agent_hears_an_answer_whose_rules_only_repeat_its_words(connect):
    rivals = [{"label": label, "description": "x"} for label in ("Use Vitest", "Use Jest")]
    client, name = connect(), ask(prompt(options=rivals)).json["id"]
    client.send("answer", {"answers": [{"question": name, "choice": "A"}]})
    assert client.send("collect", {"names": [name]})[0]["decision"]["label"] == "Use Vitest"
    assert name in client.refusal("standing", {})


@pytest.mark.parametrize("release", ["0.1.0"])
def test_a_thread_and_several_choices_hinder_only_the_export(connect):
    client, name = connect(), ask(prompt(multiple=True)).json["id"]
    dpack("discuss", name, "Why not both?")
    dpack("answer", name, "A,B")
    assert client.send("standing", {})[0]["decision"]["text"] == "Use SQLite; Use PostgreSQL"
    assert name in client.refusal("records", {})


@pytest.mark.parametrize("release", ["0.2.0"])
def test_all_of_format_2_reaches_its_own_client(release, connect):
    copy_ledger(release)
    client, expected = connect(), released("expected", release)
    assert {entry["id"] for entry in client.send("standing", {})} >= expected["answers"].keys()
    assert client.send("records", {})


def test_a_kind_of_rule_from_a_later_format_is_refused_in_the_same_way(database, person, monkeypatch):
    name = decide("No dumps", {"forbid_file": ["*.sql"]}, options=("--db", database.path))
    standing = wire.OPERATIONS["standing"]
    assert b"*.sql" in standing.write_reply(person.standing(), 2)
    monkeypatch.setitem(versions.ADDED[Rule], "forbid_file", 3)
    for module in (versions, wire):
        monkeypatch.setattr(module, "FORMAT", 3)
    with pytest.raises(InputError, match=f"{name} .* Upgrade"):
        standing.write_reply(person.standing(), 2)


def with_unknown_keys(value):
    if isinstance(value, list):
        return list(map(with_unknown_keys, value))
    is_a_model = isinstance(value, dict) and value.keys() & {"uid", "fingerprint", "label"}
    return {key: with_unknown_keys(item) for key, item in value.items()} | {"later": 1} if is_a_model else value


def test_this_client_reads_released_replies_and_those_of_a_later_release(release):
    for exchange in released("client", release)["exchanges"]:
        operation = wire.OPERATIONS[exchange["operation"]]
        replies = (exchange["reply"], with_unknown_keys(exchange["reply"]))
        first, second = (operation.read_reply(json.dumps(reply).encode()) for reply in replies)
        assert first == second
