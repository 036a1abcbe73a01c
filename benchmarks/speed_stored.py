"""Ask, answer and the first inbox page over HTTP, with 100,000 decisions stored and with none.

Usage: python benchmarks/speed_stored.py [sqlite] [postgres]
"""

import sys
import tempfile
from itertools import count
from pathlib import Path

from filling import fill, prompt
from measure import finish, medians, report, seconds
from replicas import postgres, serving, token

STORED = 100_000
ROUNDS = 41


def jobs(client, db):
    person, numbers, asked = token(db, "person"), count(STORED), []

    def ask():
        asked.append(client.post("/api/v1/questions", json=prompt(next(numbers)), headers=person).json()["id"])

    def first_page():
        client.get("/").raise_for_status()

    def answer():
        client.post(f"/api/v1/questions/{asked.pop()}/answer", json={"choice": "A"}, headers=person).raise_for_status()

    return ask, first_page, answer


def compare(kind, scratch, empty, full):
    fill(scratch, list(map(prompt, range(STORED))), db=full)
    with serving(scratch, empty) as (small, _), serving(scratch, full) as (large, _):
        pairs = list(zip(jobs(small, empty), jobs(large, full), strict=True))
        times = medians([lambda job=job: seconds(job) for pair in pairs for job in pair], ROUNDS)
    for (job, _), before, after in zip(pairs, times[::2], times[1::2], strict=True):
        name = f"{kind}, {job.__name__}, {STORED:,} decisions / none"
        report(name, after / before, most=2, detail=f"{after * 1000:.1f} ms, {before * 1000:.1f} ms")


kinds = sys.argv[1:] or ["sqlite", "postgres"]
with tempfile.TemporaryDirectory() as scratch:
    if "sqlite" in kinds:
        compare("SQLite", scratch, str(Path(scratch, "empty.db")), str(Path(scratch, "full.db")))
    if "postgres" in kinds:
        with postgres() as server:
            compare("PostgreSQL", scratch, server.new_database(), server.new_database())
finish()
