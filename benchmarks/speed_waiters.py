"""500 agents wait at once on two replicas that share PostgreSQL, while their questions are answered one by one."""

import json
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

from filling import prompt
from measure import finish, report
from replicas import peak_megabytes, postgres, serving, token

WAITERS = 500


def wait(address, name, headers):
    """When the answer arrived, and its note."""
    with closing(HTTPConnection(address.host, address.port, timeout=90)) as connection:
        for _ in range(10):
            connection.request("GET", f"/api/v1/questions/{name}?wait=45", headers=headers)
            if (entry := json.load(connection.getresponse()))["status"] == "answered":
                return time.perf_counter(), entry["answer"]["reason"]
    raise TimeoutError(name)


with tempfile.TemporaryDirectory() as scratch, postgres() as server:
    db = server.new_database()
    agent, person = token(db, "agent"), token(db, "person")
    with serving(scratch, db) as one, serving(scratch, db) as other, ThreadPoolExecutor(WAITERS) as pool:
        clients, pids = zip(one, other, strict=True)
        names = [
            clients[0].post("/api/v1/questions", json=prompt(n), headers=agent).json()["id"] for n in range(WAITERS)
        ]
        waits = {name: pool.submit(wait, clients[n % 2].base_url, name, agent) for n, name in enumerate(names)}
        time.sleep(5)
        sent = {}
        for name in random.Random(0).sample(names, WAITERS):
            sent[name] = time.perf_counter()
            reply = {"choice": "A", "reason": name}
            clients[0].post(f"/api/v1/questions/{name}/answer", json=reply, headers=person).raise_for_status()
        arrivals = {name: waiting.result() for name, waiting in waits.items()}
        report(
            "agents given their own answer", sum(note == name for name, (_, note) in arrivals.items()), least=WAITERS
        )
        delays = [(at - sent[name]) * 1000 for name, (at, _) in arrivals.items()]
        report("ms from answering to waking, 95th percentile", statistics.quantiles(delays, n=20)[-1], most=250)
        report("peak MB of a replica", max(map(peak_megabytes, pids)), most=300)
finish()
