"""Running `dpack serve` on loopback for the length of a benchmark."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
from measure import DPACK

sys.path.append(str(Path(__file__).parents[1]))


@contextmanager
def postgres():
    from tests.postgres import Postgres

    server = Postgres()
    try:
        yield server
    finally:
        server.remove()


@contextmanager
def serving(folder, db=None):
    """A client that is signed in to the inbox, and the server's process id."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DECISIONPACK_")}
    command = [DPACK, "serve", "--port", "0", *(["--db", db] if db else [])]
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            sign_in = re.search(r"http\S+", process.stderr.readline())[0]
            with httpx.Client(base_url=sign_in.partition("/?")[0], trust_env=False, timeout=90) as client:
                client.get(sign_in, follow_redirects=True).raise_for_status()
                yield client, process.pid
        finally:
            process.kill()


def token(db, role):
    command = [DPACK, "token", "create", role, "--role", role, "--project", "default", "--db", db]
    secret = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    return {"Authorization": f"Bearer {secret}"}


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
