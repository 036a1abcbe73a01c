"""Tokens, the API, MCP over HTTP, and moving to PostgreSQL."""

import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from decisionpack.hosts.adapters import HOSTS
from decisionpack.hosts.servers import entry_in
from decisionpack.ledger.wire import OPERATIONS
from tests.mcp_client import Tools, connect
from tests.postgres import PASSWORD
from tests.support import ROOT, ask, dpack, prompt, questions, statuses, token

ID = "D-design-001"


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def test_an_agents_token_can_never_decide_or_read_another_project(serve):
    agent, person, stranger = token("ci", "agent"), token("lead", "person"), token("x", "person", "--project", "other")
    assert agent.encode() not in Path(".decisionpack/ledger.db").read_bytes()
    with serve().client(headers=bearer(agent)) as client:
        assert client.post("/api/v1/questions", json=prompt()).json()["id"] == ID
        answer = f"/api/v1/questions/{ID}/answer"
        assert {
            client.post(path, json={"choice": "A"}).status_code
            for path in (
                answer,
                *(f"/api/v1/ledger/{name}" for name, operation in OPERATIONS.items() if operation.role == "person"),
            )
        } == {403}
        assert client.get("/", params={"token": agent}).status_code == 401
        assert client.get(f"/api/v1/questions/{questions()[ID]['uid']}", headers=bearer(stranger)).status_code == 404
        planted = client.post("/api/v1/ledger/get", json={"name": ID}).json()["question"] | {"text": "Other words"}
        assert client.post("/api/v1/ledger/ask", json={"questions": [planted]}).status_code == 422
        assert (
            client.post(
                "/api/v1/ledger/track", json={"key": {"checkout": ".", "plan": "."}, "changes": {"out": "/"}}
            ).status_code
            == 422
        )

        assert (
            client.post(answer, json={"choice": "A"}, headers=bearer(person)).json()["answer"]["decided_by"] == "lead"
        )
        assert client.post("/sign-in", data={"token": person}, follow_redirects=True).status_code == 200
        for name in ("ci", "lead"):
            dpack("token", "revoke", name, code=0)
        assert [client.get(path).status_code for path in ("/api/v1/questions", "/", "/health")] == [401, 401, 200]


def test_a_token_is_rate_limited(serve):
    secret = token("ci", "agent")
    with serve("--rate-limit", 2).client(headers=bearer(secret)) as client:
        assert [client.get("/api/v1/questions").status_code for _ in range(3)] == [200, 200, 429]


@pytest.mark.anyio
async def test_mcp_over_http_and_stdio_through_a_server(serve, monkeypatch, specs):
    secret, stranger = token("ci", "agent"), token("x", "agent", "--project", "other")
    server = serve()
    for mode, held in (("auto", secret), ("legacy", stranger)):
        async with (
            httpx2.AsyncClient(headers=bearer(held), trust_env=False) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
        ):
            assert (await Tools(client)("ask", **prompt(mode)))["id"] == ID
            assert (await client.call_tool("conflict_candidates", {})).is_error == (held == stranger)
    monkeypatch.setenv("DECISIONPACK_URL", server.url)
    monkeypatch.setenv("DECISIONPACK_TOKEN", secret)
    async with connect() as tools:
        assert (await tools("run_pack"))["open"] == 5
    assert "only a person can decide" in dpack("answer", ID, "A", code=2).err
    assert "signed with the token's name" in dpack("doctor").out


def test_an_unreachable_server_is_an_error_and_no_second_ledger(serve, monkeypatch, here):
    server = serve()
    server.process.kill()
    monkeypatch.setenv("DECISIONPACK_URL", server.url)
    assert "DECISIONPACK_TOKEN" in ask(prompt(), code=2).err
    monkeypatch.setenv("DECISIONPACK_TOKEN", "any")
    assert "can't be reached" in ask(prompt(), code=2).err
    assert list(here.iterdir()) == []


@pytest.mark.parametrize("host", HOSTS)
def test_setup_points_at_a_server_and_leaves_the_token_in_the_environment(host, monkeypatch):
    monkeypatch.setenv("DECISIONPACK_TOKEN", "the-secret")
    dpack("setup", host, code=0)
    dpack("setup", host, "--url", "https://decisions.example", code=0)
    dpack("setup", host, code=0)
    written = Path(HOSTS[host].mcp_file).read_text()
    assert ["https://decisions.example/mcp" in written, "DECISIONPACK_TOKEN" in written] == [True, True]
    assert "the-secret" not in written
    assert "command" not in entry_in(HOSTS[host], written)


def test_a_ledger_is_copied_whole_and_the_password_is_never_shown(example, postgres):
    dpack("run", "--answers", "answers.json", code=0)
    token("ci", "agent")
    url = postgres.new_database()
    said = [
        dpack("copy", url, code=0),
        dpack("copy", url, code=2),
        dpack("verify", "--db", url, code=0),
        dpack("doctor", "--db", url),
    ]
    for command in (["log"], ["list", "--all", "--json"], ["token", "list"]):
        assert dpack(*command, "--db", url).out == dpack(*command).out
    for broken in (
        url + "x",
        url.replace("dpack:", "other:"),
        url.replace("@", "@x@"),
        url.replace("@127.0.0.1:", "@127.0.0.1:x"),
    ):
        said.append(dpack("list", "--db", broken, code=2))
    assert PASSWORD not in str(said)


def test_the_first_formats_still_open():
    """These files must never change: every release has to read them."""
    shutil.copytree(ROOT / "tests/fixtures/format-1", ".", dirs_exist_ok=True)
    expected = json.loads(Path("expected.json").read_text())
    dpack("verify", "--db", "ledger.db", code=0)
    assert statuses("--db", "ledger.db") == expected["statuses"]
    assert "Imported 0 decisions" in dpack("import", "--db", "ledger.db", code=0).out
    dpack("import", code=0)
    for options in ((), ("--db", "ledger.db")):
        assert {one["id"]: one["answer"] for one in dpack("brief", "--json", *options).json["decisions"]} == expected[
            "answers"
        ]


def test_schemathesis_finds_no_server_error(db, serve):
    secret = token("lead", "person")
    ask(prompt())
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{serve().url}/api/v1/openapi.json"]
    options = [
        "-H",
        f"Authorization: Bearer {secret}",
        "--checks",
        "not_a_server_error",
        "--seed",
        "1",
        "--max-examples",
        "20",
    ]
    # A long poll would only hold the run up.
    dpack("answer", ID, "A", code=0)
    done = subprocess.run(
        [*command, *options, "--phases", "examples,fuzzing", "--suppress-health-check", "all"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-3000:]


def test_a_stopping_server_tells_those_who_wait_to_try_again(serve):
    headers = {"Authorization": f"Bearer {token('ci', 'agent')}"}
    server = serve()
    with server.client(headers=headers) as client, ThreadPoolExecutor() as pool:
        position = client.get("/api/v1/changes", params={"after": -1}).json()["position"]
        waiting = pool.submit(client.get, "/api/v1/changes", params={"after": position, "wait": 20})
        time.sleep(1)
        server.process.terminate()
        assert waiting.result().status_code == 503
