"""What the pages say: all-clears, filters, evidence, search and signing in."""

import html
import re
import shutil
import socket
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import pytest

from tests.support import ask, decide, dpack, needs, prompt, statuses, token, write


@pytest.fixture
def signed_in(serve):
    with ExitStack() as stack:

        def open_client():
            server = serve()
            client = stack.enter_context(server.client(follow_redirects=True))
            client.get(server.sign_in)
            return client

        yield open_client


def read(client, path, **query):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", client.get(path, params=query).text)).split())


def csrf_in(page):
    return re.search(r'name="csrf" value="(\w+)"', page.text)[1]


def test_a_plan_is_read_and_nothing_unread_passes_for_an_all_clear(signed_in):
    write("specs/001-a/spec.md", "# A\n- **FR-001**: Lists MUST be sorted.\n")
    client = signed_in()
    assert "No model has reviewed 1 of 1 document" in read(client, "/")
    assert "001-a not reviewed" in read(client, "/overview")
    dpack("review", "--reply", write("r.json", {"read": ["specs/001-a/spec.md"]}))
    assert "001-a nothing open" in read(client, "/overview")
    write("specs/002-b/spec.md", b"\0\1\2")
    assert "may still hold questions" in read(client, "/")
    write("specs/002-b/spec.md", "# B\n- **FR-001**: Holds MUST last [NEEDS CLARIFICATION: 3 days or 5 days?]\n")
    assert "Holds MUST last" in read(client, "/")


def test_evidence_has_its_lines_around_it_and_no_other_file_is_opened(specs, signed_in):
    write("secret.txt", "before\nhidden\nafter")
    ask(prompt(paths=["secret.txt"]))
    client = signed_in()
    assert client.get("/questions/CQ-003").text.count("<figure>") == 2
    assert "Language" in read(client, "/questions/CQ-003")
    assert "after" not in read(client, "/questions/D-design-001")


def test_filters_have_true_counts_follow_writes_and_an_empty_one_is_no_all_clear(signed_in):
    severities = ("critical", "warning", "warning", "info")
    ask([prompt(f"part{at}", severity=severity, modules=[f"m{at % 2}"]) for at, severity in enumerate(severities)])
    client = signed_in()
    dpack("defer", "D-design-002")
    assert "All 2 Warning 1 Info 1 Deferred 1 m0 2 m1 2" in read(client, "/", module="m1")
    assert "All 1 Warning 1 Deferred 1" in read(client, "/", state="deferred")
    assert "All 1 Info 1" in read(client, "/", q="PART3")
    dpack("answer", "D-design-004", "A")
    assert "No question matches this filter 3 questions still open, 1 critical" in read(client, "/", severity="info")


def test_a_decision_is_found_by_id_person_word_beginning_and_part_of_a_module(db, signed_in, monkeypatch):
    decide("Use PostgreSQL, as DEC-002 needs", options=("--modules", "001-recipes"))
    monkeypatch.setenv("DECISIONPACK_USER", "Öwner")
    decide("Keep receipts")
    client = signed_in()
    searches = [{"q": "dec-002"}, {"q": "öwn"}, {"q": "postg"}, {"q": "recip"}, {"module": "Recip"}, {"q": "gres"}]
    found = [re.findall(r"<b>DEC-00(\d)", client.get("/decisions", params=query).text) for query in searches]
    assert found == [["2"], ["2"], ["1"], ["1"], ["1"], []]
    assert [one["id"] for one in dpack("search", "DEC-002", "--json").json["decisions"]] == ["DEC-002"]


def test_signing_in_returns_to_the_wanted_page_and_the_cookie_is_no_token(db, serve):
    ask(prompt())
    secret, agents, revoked = token("lead", "person"), token("ci", "agent"), token("old", "person")
    dpack("token", "revoke", "old")
    with serve().client(follow_redirects=True) as client:
        assert client.get("/questions/D-design-001").status_code == 401
        for given, why in ((agents, "an agent's token"), (revoked, "was revoked"), ("x", "doesn't know")):
            assert why in html.unescape(client.post("/sign-in", data={"token": given}).text)
        page = client.post("/sign-in", data={"token": secret})
        assert (page.url.path, "Signed in as lead" in page.text) == ("/questions/D-design-001", True)
        ((name, session),) = client.cookies.items()
        assert secret not in session
        assert client.get("/api/v1/questions", headers={"Authorization": f"Bearer {session}"}).status_code == 401
        client.post("/sign-out", data={"csrf": csrf_in(page)})
        assert client.get("/", headers={"Cookie": f"{name}={session}"}).status_code == 401
        client.post("/sign-in", data={"token": secret})
        dpack("token", "revoke", "lead")
        assert client.get("/").status_code == 401
    assert len(dpack("token", "list", "--json").json["tokens"]) == 3


def test_signing_in_and_waiting_behind_a_tls_proxy(serve, tmp_path):
    needs(shutil.which("caddy"), "Caddy")
    with socket.create_server(("127.0.0.1", 0)) as free:
        name = f"localhost:{free.getsockname()[1]}"
    secrets = {role: token(role, role) for role in ("person", "agent")}
    server = serve("--allow-host", name)
    settings = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\n}\n"
    site = f"{name} {{\nbind 127.0.0.1\ntls internal\nreverse_proxy {server.url}\n}}\n"
    command = [shutil.which("caddy"), "run", "--adapter", "caddyfile", "--config", write("Caddyfile", settings + site)]
    authority = tmp_path / ".local/share/caddy/pki/authorities/local/root.crt"
    with ExitStack() as stack:
        proxy = stack.enter_context(subprocess.Popen(command, env={"HOME": str(tmp_path)}, stderr=subprocess.DEVNULL))
        stack.callback(proxy.terminate)
        client = stack.enter_context(_once_it_answers(f"https://{name}", authority))
        client.headers["Origin"] = f"https://{name}"
        assert "Secure" in client.post("/sign-in", data={"token": secrets["person"]}).headers["set-cookie"]
        as_agent = {"Authorization": f"Bearer {secrets['agent']}"}
        client.post("/api/v1/questions", json=prompt(), headers=as_agent)
        pool = stack.enter_context(ThreadPoolExecutor())
        waiting = pool.submit(client.get, "/api/v1/questions/D-design-001?wait=45", headers=as_agent)
        page = client.get("/")
        form = {"csrf": csrf_in(page), "choice": "2", "wording": re.search(r'"wording" value="(\w+)', page.text)[1]}
        assert client.post("/questions/D-design-001", data=form).status_code == 303
        assert waiting.result().json()["answer"]["decided_by"] == "person"
    assert statuses() == {"D-design-001": "answered"}


def _once_it_answers(url, authority):
    for _ in range(600):
        with suppress(OSError, httpx.TransportError):
            options = {"verify": ssl.create_default_context(cafile=authority), "trust_env": False, "timeout": 60}
            httpx.get(f"{url}/health", **options)
            return httpx.Client(base_url=url, **options)
        time.sleep(0.1)
    raise AssertionError("The proxy did not start")
