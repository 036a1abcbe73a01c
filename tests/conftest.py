import compileall
import gc
import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from decisionpack.hosts.adapters import HOSTS
from decisionpack.ledger import Database, Ledger, PersonLedger
from decisionpack.llm.coding_clis import PROGRAMS
from decisionpack.model import Actor
from tests.postgres import Postgres, find_programs
from tests.real_hosts.seal import Seal
from tests.serving import Server
from tests.support import ROOT, needs, write
from tests.terminal import Terminal

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


MEMORY = Path("/dev/shm")


def has_room_in_memory():
    """A container's is often tiny, and can hold no program."""
    if not os.access(MEMORY, os.W_OK):
        return False
    return shutil.disk_usage(MEMORY).free > 2**30 and not os.statvfs(MEMORY).f_flag & os.ST_NOEXEC


def pytest_configure(config):
    # A shell's background job ignores Ctrl-C, and so would every child. A handler is not inherited.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # As `dpack` itself does, since looking for cycles takes a fifth of the time.
    gc.set_threshold(50_000)
    if has_room_in_memory():
        # Every commit to a ledger waits for the disk several times.
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(MEMORY))
    if not hasattr(config, "workerinput"):
        # Where Python is told to write no bytecode, every child would compile the package again.
        compileall.compile_dir(ROOT / "src", quiet=2)


@pytest.fixture(scope="session")
def path_without_coding_clis(tmp_path_factory):
    """No test may reach one that the developer has installed. The other programs in its folder stay."""
    folders = []
    for folder in map(Path, os.get_exec_path()):
        if any((folder / name).exists() for name in PROGRAMS):
            programs, folder = list(folder.iterdir()), tmp_path_factory.mktemp("bin")
            for program in programs:
                if program.name not in PROGRAMS:
                    (folder / program.name).symlink_to(program)
        folders.append(str(folder))
    return os.pathsep.join(folders)


@pytest.fixture(autouse=True)
def _own_folder_and_settings(tmp_path, monkeypatch, path_without_coding_clis):
    for name in list(os.environ):
        if name.startswith(("DECISIONPACK_", "GIT_")) or name in {host.shell_variable for host in HOSTS.values()}:
            monkeypatch.delenv(name)
    config = tmp_path / "gitconfig"
    config.write_text("[user]\nname = tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", path_without_coding_clis)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def here(tmp_path):
    return tmp_path / "project"


@pytest.fixture
def example(here):
    """The example plan, in the current folder."""
    return shutil.copytree(ROOT / "examples/bike-share", here, dirs_exist_ok=True)


@pytest.fixture
def database(tmp_path):
    database = Database(tmp_path / "ledger.db")
    yield database
    database.close()


@pytest.fixture
def agent(database):
    return Ledger(database, "default", Actor(name="architect", channel="test"))


@pytest.fixture
def person(database):
    return PersonLedger(database, "default", Actor(name="tester", channel="test"))


@pytest.fixture
def terminal():
    """Starts `dpack` on a real pseudo-terminal."""
    started = []

    def start(*arguments, **options):
        started.append(Terminal(*arguments, **options))
        return started[-1]

    yield start
    for session in started:
        session.close()


@pytest.fixture
def seal(tmp_path):
    """Runs real coding hosts in the current folder, against a scripted model."""
    return Seal(tmp_path)


@pytest.fixture
def specs(here):
    """The spec-kit example, in the current folder."""
    return shutil.copytree(ROOT / "examples/recipe-box", here, dirs_exist_ok=True)


@pytest.fixture
def serve():
    started = []

    def start(*options):
        started.append(Server(*options))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture(scope="session")
def postgres():
    needs(find_programs(), "PostgreSQL")
    server = Postgres()
    yield server
    server.remove()


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, tmp_path, monkeypatch):
    """An empty ledger on each database, which every command then uses."""
    is_file = request.param == "sqlite"
    location = str(tmp_path / "ledger.db") if is_file else request.getfixturevalue("postgres").new_database()
    monkeypatch.setenv("DECISIONPACK_DB", location)
    return location


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a stand-in for a coding CLI on PATH. It gives one of `steps` at each call."""

    def installed(name, *steps):
        program = (ROOT / "tests/review/stand_in.py").read_text()
        write(tmp_path / "bin" / name, f"#!{sys.executable}\n{program}").chmod(0o755)
        monkeypatch.setenv("STAND_IN", str(write(tmp_path / "steps.json", list(steps))))
        monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
        log = write(tmp_path / "calls.jsonl", "")
        return lambda: [json.loads(line) for line in log.read_text().splitlines()]

    return installed
