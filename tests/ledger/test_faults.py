"""Faults, with nothing acknowledged lost and nothing doubled. `scripts/faults` runs the long forms."""

import os
import random
import resource
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import httpx
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from decisionpack.errors import LedgerError
from decisionpack.formats.text import write_atomically
from decisionpack.ledger import Database, rows, schema
from decisionpack.model import Model, Question, Record
from tests.support import ask, commit_all, dpack, finish, git, prompt, questions, start, statuses, token, write

ID = "D-design-001"
ROUNDS = int(os.environ.get("DPACK_FAULT_ROUNDS", "2"))
WRITER = """
import sys
from decisionpack import Agent, Option, Person
options = [Option(label=label, impact="x") for label in "AB"]
with Agent("writer") as agent, Person() as person:
    for number in range(3000):
        asked = agent.ask(f"{sys.argv[1]} {number}", context="x", options=options, recommend=0, because="x")
        person.answer(asked.id, "A")
        print(asked.id, flush=True)
"""
KILLED_AT_A_FILE = """
import os, sys
from decisionpack.__main__ import main
left = iter(range(int(sys.argv.pop(1))))
os.fsync = lambda _: next(left, None) is None and os.kill(os.getpid(), 9)
main()
"""


def assert_whole(acknowledged):
    stored = statuses()
    assert acknowledged
    assert all(stored[name] == "answered" for name in acknowledged)
    events = dpack("log", "--json").json["events"]
    assert max(Counter((event["type"], event["question"]) for event in events).values()) == 1
    dpack("verify", code=0)


def test_writers_killed_at_random_moments(db):
    chance, acknowledged = random.Random(1), []
    for number in range(ROUNDS):
        command = [sys.executable, "-c", WRITER, str(number // 2)]
        writers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
        for writer in writers:
            acknowledged.append(writer.stdout.readline().strip())
            time.sleep(chance.random() / 5)
            writer.kill()
            acknowledged += writer.stdout.read().split("\n")[:-1]
            writer.communicate()
    assert_whole(acknowledged)


def test_a_replica_killed_at_random_moments_while_the_other_serves(db, serve):
    headers = {"Authorization": f"Bearer {token('lead', 'person')}"}
    chance, acknowledged, survivor = random.Random(1), [], serve()

    def decide(client, topic):
        name = client.post("/api/v1/questions", json=prompt(topic)).json()["id"]
        return client.post(f"/api/v1/questions/{name}/answer", json={"choice": "A"}).json()["id"]

    for number in range(ROUNDS):
        victim = serve()
        with victim.client(headers=headers) as first, survivor.client(headers=headers) as second:
            first.get("/health")
            threading.Timer(0.1 + chance.random() / 3, victim.process.kill).start()
            for step in range(2000):
                try:
                    acknowledged.append(decide(first, f"{number} {step}"))
                except httpx.TransportError:
                    acknowledged.append(decide(second, f"{number} {step}"))
                    break
    assert len(statuses()) == len(acknowledged)
    assert_whole(acknowledged)


def test_a_lost_reply_is_retried_and_doubles_nothing(serve, monkeypatch):
    secret = token("lead", "person")
    with socket.create_server(("127.0.0.1", 0)) as relay:
        port = int(serve("--allow-host", address := f"127.0.0.1:{relay.getsockname()[1]}").url.rpartition(":")[2])
        lost = []

        def pass_on():
            with suppress(OSError):
                for _ in range(200):
                    with relay.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as server:
                        request = client.recv(65536)
                        while not request.endswith(b"}"):
                            request += client.recv(65536)
                        server.sendall(request.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
                        reply = b"".join(iter(lambda: server.recv(65536), b""))
                        path = request.split()[1]
                        lost.append(path) if path.endswith(
                            (b"ask", b"answer")
                        ) and path not in lost else client.sendall(reply)

        threading.Thread(target=pass_on, daemon=True).start()
        with monkeypatch.context() as remote:
            remote.setenv("DECISIONPACK_URL", f"http://{address}")
            remote.setenv("DECISIONPACK_TOKEN", secret)
            ask(prompt(), code=3)
            dpack("answer", ID, "A", code=0)
    assert len(lost) == 2
    assert_whole([ID])


def test_postgres_restarts_under_waiting_agents(postgres, serve, monkeypatch):
    monkeypatch.setenv("DECISIONPACK_DB", postgres.new_database())
    remote = os.environ | {"DECISIONPACK_TOKEN": token("ci", "agent"), "DECISIONPACK_URL": (server := serve()).url}
    waiters = [start("ask", write("prompt.json", prompt()), "--wait", 150, env=env) for env in (None, remote)]
    for waiter in waiters:
        waiter.stderr.readline()
    time.sleep(1)
    postgres.crash()
    with server.client() as client:
        assert client.get("/health").status_code == 503
    postgres.start()
    dpack("answer", ID, "B", code=0)
    assert [finish(waiter).code for waiter in waiters] == [0, 0]


def test_twenty_processes_make_the_first_start_at_once(db):
    with ThreadPoolExecutor(20) as pool:
        codes = list(
            pool.map(lambda number: finish(start("ask", write(f"{number}.json", prompt(number)))).code, range(20))
        )
    assert (codes, len(questions())) == ([3] * 20, 20)
    dpack("verify", code=0)


def test_a_full_disk_is_a_clear_error_and_loses_nothing(monkeypatch):
    # The limit holds for every file of the child, and the one that coverage writes is about as large as the ledger.
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)
    ask(prompt())
    size = Path(".decisionpack/ledger.db").stat().st_size
    large = write("large.json", [prompt(f"{number} " * 5000) for number in range(9)])
    done = finish(start("ask", large, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))))
    assert (done.code, "is full" in done.err, statuses()) == (2, True, {ID: "pending"})
    dpack("verify", code=0)


def test_a_read_only_ledger_can_be_read_and_says_so_on_a_write():
    ask(prompt())
    Path(".decisionpack/ledger.db").chmod(0o444)
    # Root ignores permissions until it gives up the capability to.
    command = ["setpriv", "--bounding-set", "-dac_override"] * (os.geteuid() == 0) + [
        sys.executable,
        "-m",
        "decisionpack",
    ]
    assert ID in subprocess.run([*command, "list"], capture_output=True, text=True).stdout
    assert "It is read-only" in subprocess.run([*command, "answer", ID, "A"], capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    ("statement", "command", "code", "message"),
    [
        ("UPDATE dpack_version SET version_num = '9000'", "list", 2, "Upgrade decisionpack"),
        ("UPDATE dpack_questions SET status = 'withdrawn'", "verify", 1, "D-design-001"),
    ],
)
def test_a_newer_or_altered_ledger_is_named(db, statement, command, code, message):
    ask(prompt())
    with closing(Database(db)) as database, database.write() as connection:
        connection.exec_driver_sql(statement)
    assert message in str(dpack(command, code=code))


def test_migrations_build_exactly_the_schema_and_history_is_append_only(db):
    ask(prompt())
    dpack("answer", ID, "A")
    with closing(Database(db)) as database:
        with database.read() as connection:
            context = MigrationContext.configure(connection, opts={"version_table": schema.VERSION_TABLE})
            assert (compare_metadata(context, schema.metadata), context.get_current_revision()) == ([], schema.REVISION)
        rewrites = [
            "DELETE FROM dpack_events",
            "UPDATE dpack_events SET actor = 'x'",
            "UPDATE dpack_decisions SET body = ''",
        ]
        rewrites.append(
            "INSERT OR REPLACE INTO dpack_events SELECT * FROM dpack_events"
            if database.path
            else "TRUNCATE dpack_events"
        )
        for statement in rewrites:
            with pytest.raises(LedgerError, match="append-only"), database.write() as connection:
                connection.exec_driver_sql(statement)


def test_a_corrupt_ledger_is_named():
    ask(prompt())
    content = Path(".decisionpack/ledger.db").read_bytes()
    for damaged in (b"not a database " * 100, content[:4096] + b"\xff" * (len(content) - 4096)):
        write(".decisionpack/ledger.db", damaged)
        assert "damaged" in dpack("list", code=2).err


def test_a_held_lock_ends_in_a_clear_error(database):
    other = Database(database.path, lock_wait=0.01)
    with database.write(), closing(other), pytest.raises(LedgerError, match="Another process"), other.write():
        pass


@pytest.mark.parametrize("kind", ["answered", "withdrawn", "decision"])
def test_a_row_that_agrees_with_its_event_and_cant_be_parsed_fails_check_and_verify(db, kind, monkeypatch):
    """As a faulty release would have written it."""
    plain, damaged = Model.plain, Record if kind == "decision" else Question

    def with_an_unknown_key(self):
        data = plain(self)
        if type(self) is damaged:
            data.get("decision", data)["unknown"] = 1
        return data

    with monkeypatch.context() as faulty:
        faulty.setattr(Model, "plain", with_an_unknown_key)
        faulty.setattr(rows.Entry, "model_validate_json", partial(rows.Entry.model_validate_json, extra="ignore"))
        ask(prompt())
        dpack("withdraw", ID) if kind == "withdrawn" else dpack("answer", ID, "A")
    assert f"{ID} is damaged" in dpack("check", code=1).out
    assert f"{ID} of default can't be parsed" in dpack("verify", code=1).out


@pytest.mark.parametrize("files_written", [0, 1, 2])
def test_a_writer_killed_at_a_file_leaves_git_no_draft_and_its_repeat_writes_the_rest(files_written):
    commit_all(write("decisionpack.toml", "export = true").parent)
    ask(prompt())
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_FILE, str(files_written), "answer", ID, "A"])
    assert (killed.returncode, len(git("status", "--short", "-uall").splitlines())) == (-9, files_written)
    dpack("answer", ID, "A")
    assert len(git("status", "--short", "-uall").splitlines()) == 3
    assert "Use SQLite" in Path("decisions/README.md").read_text()


def test_a_file_is_written_also_where_gits_folder_takes_no_draft():
    write(".git", "gitdir: gone")
    write_atomically(Path("file"), b"new")
    assert sorted(map(str, Path().iterdir())) == [".git", "file"]
