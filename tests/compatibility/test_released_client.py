"""The released client against this server, and this client against replies from other releases."""

import json
import shutil

import jsonschema

from decisionpack.ledger import wire
from tests.compatibility.surface import RELEASED, released
from tests.support import dpack, token

CLIENT = released("client")


def send(client, exchange):
    """As the released client does, which refuses a reply with any key that it doesn't know."""
    name = exchange["operation"]
    reply = client.post(f"/api/v1/ledger/{name}", json=exchange["request"])
    assert reply.status_code == 200, (name, reply.text)
    jsonschema.validate(reply.json(), CLIENT["accepts"][name] | {"$defs": CLIENT["$defs"]})
    return reply.json()


def outline(reply):
    listed = reply if isinstance(reply, list) else [reply]
    return sorted(str((one.get("id"), one.get("status")) if isinstance(one, dict) else type(one)) for one in listed)


def test_every_released_request_is_understood(serve):
    secrets = {role: token(role, role) for role in ("agent", "person")}
    with serve().client() as client:
        for exchange in CLIENT["exchanges"]:
            role = "person" if exchange["operation"] in CLIENT["for_people"] else "agent"
            client.headers["Authorization"] = f"Bearer {secrets[role]}"
            assert outline(send(client, exchange)) == outline(exchange["reply"]), exchange["operation"]


def test_what_this_release_stores_is_sent_in_a_form_that_the_released_client_reads(serve, here):
    shutil.copytree(RELEASED / "project", here, dirs_exist_ok=True)
    dpack("run", code=3)
    dpack("answer", "CQ-010", "A")
    with serve().client(headers={"Authorization": f"Bearer {token('ci', 'agent')}"}) as client:
        for exchange in CLIENT["exchanges"]:
            if exchange["operation"] in ("entries", "standing", "records", "packs", "queue", "events"):
                assert send(client, exchange)


def with_unknown_keys(value):
    if isinstance(value, list):
        return list(map(with_unknown_keys, value))
    is_a_model = isinstance(value, dict) and value.keys() & {"uid", "fingerprint", "label"}
    return {key: with_unknown_keys(item) for key, item in value.items()} | {"later": 1} if is_a_model else value


def test_this_client_reads_released_replies_and_those_of_a_later_release():
    for exchange in CLIENT["exchanges"]:
        operation = wire.OPERATIONS[exchange["operation"]]
        replies = (exchange["reply"], with_unknown_keys(exchange["reply"]))
        first, second = (operation.read_reply(json.dumps(reply).encode()) for reply in replies)
        assert first == second
