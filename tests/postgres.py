"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg

PASSWORD = "not-for-logs"


def find_programs():
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    return initdb and Path(initdb).parent


class Postgres:
    def __init__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="dpack-postgres-"))
        # It refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._names = count()
        self._run(
            "initdb", "-U", "dpack", "-A", "password", "--pwfile", "password", "-E", "UTF8", "--no-locale", "--no-sync"
        )
        self.start()

    def start(self):
        # A crash of the server alone loses nothing without fsync.
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {self._port} -k '' -c fsync=off")

    def crash(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def remove(self):
        self.crash()
        shutil.rmtree(self._folder)

    def new_database(self):
        server, name = f"postgresql://dpack:{PASSWORD}@127.0.0.1:{self._port}", f"ledger{next(self._names)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [find_programs() / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)
