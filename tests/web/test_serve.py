"""The server's guards, paging and notifications."""

import json
import os
import queue
import re
import threading
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import repeat
from pathlib import Path

import pytest

from decisionpack.formats.prompt import parse_prompts
from decisionpack.ledger.notices import MOST_TRIES, Notices
from decisionpack.project import Project
from decisionpack.web.notifier import _Notifier
from tests.support import ask, dpack, finish, gap, prompt, questions, start, write_plan


def test_requests_without_the_token_or_past_the_limit_are_refused(serve):
    server = serve()
    with server.client() as client:
        assert {client.get(path).status_code for path in ("/", "/?token=x", "/live?position=0", "/overview")} == {401}
        assert client.post("/review", content=b"x" * (2**20 + 1)).status_code == 413
        signed_in = client.get(server.sign_in)
        assert "HttpOnly" in signed_in.headers["set-cookie"]
        assert server.sign_in.partition("=")[2] not in signed_in.headers["set-cookie"]
        assert "default-src 'none'" in client.get("/").headers["content-security-policy"]
        assert client.get("/questions/GQ-404").status_code == 404


def test_pages_hold_each_open_question_once(serve):
    ask([prompt(f"part{number}", modules=[f"m{number % 2}"]) for number in range(65)])
    dpack("defer", "D-design-002")
    server = serve()
    with server.client() as client:
        client.get(server.sign_in)

        def listed(**query):
            return re.findall(r"<b>D-design-(\d+)</b> ·", client.get("/", params=query).text)

        paged = [number for page in (1, 2, 3) for number in listed(page=page)]
        assert (len(set(paged)), len(paged), paged[-1]) == (65, 65, "002")
        assert len(listed(module="m1", page=2)) == 2


def test_a_busy_port_and_a_public_address_need_the_users_word(serve):
    done = finish(start("serve", "--port", serve().url.rpartition(":")[2]))
    assert (done.code, "Choose another with --port" in done.err) == (2, True)
    assert "--allow-host" in dpack("serve", "--host", "0.0.0.0", code=2).err


@pytest.fixture
def service(monkeypatch):
    """Starts a notification service on loopback, which replies with these statuses and then with 200."""
    with ExitStack() as stack:

        def start_one(statuses):
            received = queue.Queue()

            class Handler(BaseHTTPRequestHandler):
                def do_POST(self):
                    message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                    self.send_response(status := next(statuses, 200))
                    self.end_headers()
                    if status == 200:
                        received.put(message)

                def log_message(self, *_):
                    pass

            server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
            monkeypatch.setenv("DECISIONPACK_NOTIFY", f"json://127.0.0.1:{server.server_port}", prepend=" ")
            return received

        yield start_one


@pytest.fixture
def messages(service):
    return service(iter([500]))


def test_a_batch_is_announced_once_by_two_servers_despite_a_failure(messages, serve):
    servers = [serve(), serve()]
    ask([prompt("a"), prompt("b")])
    first = messages.get(timeout=60)
    assert first["title"] == "decisionpack: 2 new questions"
    assert not any(server.sign_in.partition("=")[2] in first["message"] for server in servers)
    ask(prompt("c"))
    assert messages.get(timeout=60)["message"].startswith("D-design-003")


def test_a_notification_has_the_options_and_the_recommendation_as_plain_text(service, serve):
    received = service(iter(()))
    options = [{"label": label, "description": "."} for label in ("Tell @all\n<!here>", "[Docs](x)\x1b[0m")]
    ask(prompt(options=options))
    serve()
    assert received.get(timeout=60)["message"].splitlines()[:-1] == [
        "D-design-001 (warning): I am designing search.",
        "A. Tell ＠all ＜!here>",
        "B. [Docs]（x) [0m",
        "Recommended: A. It is small.",
    ]


@pytest.mark.filterwarnings("ignore:'imghdr' is deprecated")
@pytest.mark.parametrize(
    ("size", "title", "lines", "listed", "has_a_link"),
    [(32_768, 250, 0, 5, True), (2000, 0, 0, 2, True), (250, 250, 2, 1, True), (160, 0, 0, 1, False)],
)
def test_a_notification_fits_its_service(service, agent, database, monkeypatch, size, title, lines, listed, has_a_link):
    received = service(iter(()))
    for name, value in {"body_maxlen": size, "title_maxlen": title, "body_max_line_count": lines}.items():
        monkeypatch.setattr(f"apprise.plugins.custom_json.NotifyJSON.{name}", value)
    options = [{"label": f"{word} " * 40, "description": "."} for word in ("this", "that")]
    entries = agent.ask(parse_prompts([prompt(f"{n} long " * 99, options=options) for n in range(7)], "", agent.get))
    with closing(Project.find(Path(), str(database.path))) as project:
        notifier = _Notifier(project, 1, os.environ["DECISIONPACK_NOTIFY"], "https://decisions.example/", pytest.fail)
        notifier._send(notifier._notices.claim(1800))
    message = received.get(timeout=60)["message"]
    assert len(message.encode()) <= size
    assert [message.count(words) for words in ("A. this", "B. that", "Recommended: A")] == [listed] * 3
    assert (entries[0].uid in message, f"and {7 - listed} more" in message) == (has_a_link, True)


def test_a_waiting_critical_question_brings_a_reminder(messages, serve):
    ask(prompt(severity="critical"))
    serve("--remind-after", 0.02)
    assert "decisionpack: 1 critical question still waiting" in {messages.get(timeout=60)["title"] for _ in range(2)}


def test_a_failing_service_neither_repeats_nor_holds_back_another_and_a_restart_resumes(service, serve):
    service(repeat(500))
    healthy = service(iter(()))
    for topic, name in (("a", "D-design-001"), ("b", "D-design-002")):
        ask(prompt(topic))
        server = serve("--allow-host", "decisions.example:8443")
        link = f"https://decisions.example:8443/questions/{questions()[name]['uid']}"
        assert healthy.get(timeout=60)["message"].splitlines()[-1] == link
        ask(prompt(f"{topic}, again", id="D-other-001"))
        assert healthy.get(timeout=60)["message"].startswith("D-other")
        # Its cursor moves just after the message is sent.
        assert "could not be reached" in server.process.stderr.readline() + server.process.stderr.readline()
        server.stop()


def test_retries_are_bounded(database, agent):
    notices = Notices(database, "default", "service")
    agent.ask(parse_prompts(prompt(), "", agent.get))
    notice = notices.claim(1800)
    assert notices.claim(1800) is None
    assert [notices.settle(notice, is_sent=False) for _ in range(MOST_TRIES)] == [True] * (MOST_TRIES - 1) + [False]
    assert notices.claim(1800) is None


def test_a_supersede_does_not_announce_that_all_is_answered(database, monkeypatch):
    monkeypatch.setenv("DECISIONPACK_DB", str(database.path))
    notices, announced = Notices(database, "default", "service"), []
    write_plan([gap("GET /a")])
    for command in (["run"], ["answer", "GQ-001", "A"], ["supersede", "GQ-001", "B"], ["run"]):
        dpack(*command, code=(0, 3))
        if notice := notices.claim(1800):
            notices.settle(notice, is_sent=True)
        announced.append(bool(notice and notice.completes_a_pack))
    assert announced == [False, True, False, False]
