"""Kills `dpack` processes while they write, and checks what they leave. For Linux. Usage: kills.py [KILLS] [SEED]

Each process is forked from this one, so that no time goes on imports. When one of its writes begins, it has the kernel
send it SIGKILL after a random delay. The command is then tried again, as a user would, until it succeeds.
"""

import ctypes
import gc
import json
import mmap
import os
import pkgutil
import random
import re
import shutil
import signal
import sys
import tempfile
import traceback
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parents[1]))

import decisionpack
from decisionpack.__main__ import main
from decisionpack.binding.records import read_record, record_files
from decisionpack.formats import text
from decisionpack.ledger import Database
from decisionpack.project import Project
from decisionpack.service import snapshot_builder, snapshots
from decisionpack.whereabouts import Whereabouts
from tests.postgres import Postgres
from tests.support import dpack, git, prompt, write

TURNS = 3
MOST_KILLS_OF_A_COMMAND = 8
SECONDS_FOR_A_COMMAND = 120
KINDS_OF_WRITE = ("transaction", "file", "snapshot")
# The places in the memory that a process shares with us.
BEGUN, IS_INSIDE, AIMED_AT = range(3)


def kill_me_in(seconds):
    """A timer of the kernel's, since on a busy machine another process would wake too late."""
    libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
    event = (ctypes.c_int * 16)(0, 0, signal.SIGKILL)
    times = (ctypes.c_long * 4)(0, 0, *divmod(int(seconds * 1e9) + 1, 10**9))
    assert libc.timer_create(1, event, ctypes.byref(timer)) == libc.timer_settime(timer, 0, times, None) == 0


class Killer:
    def __init__(self, folder, seed):
        self.chance = random.Random(seed)
        self.kills, self.inside, self.acknowledged, self.after_saving = Counter(), Counter(), 0, 0
        self._output, self._input = folder / "output", folder / "input"
        # For each work: how many writes it makes, and for each kind of write the longest delay.
        self._writes, self._delays = defaultdict(lambda: 1), defaultdict(lambda: 0.006)

    def run(self, work, arguments, given, *, is_a_victim):
        """The exit code and the output."""
        shared = mmap.mmap(-1, 3)
        aim = self.chance.randint(1, self._writes[work]) if is_a_victim else 0
        delays = {kind: self.chance.uniform(0, self._delays[work, kind]) for kind in KINDS_OF_WRITE}
        write(self._input, json.dumps(given))
        sys.stdout.flush()
        if not (pid := os.fork()):
            self._be_dpack(arguments, shared, aim, delays)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if shared[AIMED_AT]:
            # So the delays come to span the whole write, and about one in five ends after it.
            self._delays[work, KINDS_OF_WRITE[shared[AIMED_AT] - 1]] *= 1.15 if shared[IS_INSIDE] else 0.6
        if code == -signal.SIGKILL:
            self.kills[work] += 1
            self.inside[work] += shared[IS_INSIDE]
        self._writes[work] = max(self._writes[work], shared[BEGUN])
        return code, self._output.read_text()

    def _be_dpack(self, arguments, shared, aim, delays):
        @contextmanager
        def watched(kind):
            shared[BEGUN] += 1
            shared[IS_INSIDE] = 1
            if shared[BEGUN] == aim:
                shared[AIMED_AT] = KINDS_OF_WRITE.index(kind) + 1
                kill_me_in(delays[kind])
            try:
                yield
            finally:
                shared[IS_INSIDE] = 0

        code = 0
        try:
            signal.alarm(SECONDS_FOR_A_COMMAND)
            os.dup2(os.open(self._input, os.O_RDONLY), 0)
            os.dup2(os.open(self._output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 1)
            os.dup2(1, 2)
            sys.stdin = os.fdopen(0)
            watch_writes(watched)
            sys.argv = ["dpack", *map(str, arguments)]
            main()
        except SystemExit as ending:
            code = ending.code or 0
        except BaseException:
            traceback.print_exc()
            code = 70
        finally:
            sys.stdout.flush()
            os._exit(code)


def watch_writes(watched):
    transaction, write_file = Database.write, text.write_atomically

    @contextmanager
    def watched_transaction(database):
        with watched("transaction"), transaction(database) as connection:
            yield connection

    Database.write = watched_transaction
    snapshots.remember = watched("snapshot")(snapshots.remember)
    for name, module in list(sys.modules.items()):
        if name.startswith("decisionpack.") and vars(module).get("write_atomically") is write_file:
            module.write_atomically = watched("file")(write_file)


class Trial:
    """One new project and ledger, in the current folder. `expected` holds what stands or is asked, by its words."""

    def __init__(self, killer, database, *, exports):
        git("init", "-q")
        write("decisionpack.toml", f"export = {str(exports).lower()}\n")
        self.killer, self.database, self.exports = killer, database, exports
        self.where = Whereabouts.find(Path.cwd())
        self.project = Project.at(self.where)
        self.expected, self.last_snapshot = set(), None

    def play(self, turn, sources):
        def named(work):
            return f"{work}, with export = true" if self.exports else work

        question = prompt(f"part {turn}", id=f"D-design-00{turn}")
        label = question["options"][0]["label"] = f"Keep part {turn} in a file"
        self.persist("ask", ["ask", "-"], given=question, adds=[question["context"]], code=3)
        self.persist(named("answer"), ["answer", question["id"], "A"], adds=[label], ends=[question["context"]])
        if self.exports:
            check_index(self.expected)

        orders = [f"Never call service {turn}{letter} from a view." for letter in "abc"]
        write(path := f"part{turn}/AGENTS.md", "".join(f"- {order}\n" for order in orders))
        found = [
            {"text": order, "evidence": [{"path": path, "line": line, "quote": order}]}
            for line, order in enumerate(orders, 1)
        ]
        self.persist("adopt --reply", ["adopt", "--reply", "-"], given={"read": [path], "decisions": found})
        self.persist(named("adopt --yes"), ["adopt", "--yes"], adds=orders)
        if self.exports and not check_files().issuperset(orders):
            # A repeat finds nothing left to adopt, so it writes no record.
            assert "not exported" in dpack("list").err, "A record is missing, and nothing says so."

        self.persist("import", ["import", sources / f"imported{turn}/decisions"], adds=orders_of("imported", turn))
        self.persist("export", ["export"])
        check_index(self.expected)
        follow = ["import", sources / f"followed{turn}", "--as", "platform"]
        self.persist("import --as", follow, adds=orders_of("followed", turn), ends=orders_of("followed", turn - 1)[:1])
        check_index(self.expected)

        start = {"hook_event_name": "SessionStart", "session_id": f"{Path.cwd().name}-{turn}"}
        told = self.persist("snapshot", ["hook", "claude"], given=start)
        assert all(order in told for order in self.expected), f"The hook told only: {told}"
        self.last_snapshot = self.check_snapshot()

    def persist(self, work, arguments, *, given=None, adds=(), ends=(), code=0):
        """Runs a command until it succeeds, and returns its output."""
        before, after = self.expected, self.expected - set(ends) | set(adds)
        for tries_left in reversed(range(self.killer.chance.randint(1, MOST_KILLS_OF_A_COMMAND) + 1)):
            ended, output = self.killer.run((work, self.database), arguments, given, is_a_victim=tries_left > 0)
            now = self.check_ledger()
            check_files()
            if ended != -signal.SIGKILL:
                break
            # Copies are files, which come one by one. All else is one transaction.
            is_between = work == "import --as" and before & after <= now <= before | after
            assert now in (before, after) or is_between, f"A killed {work} left a part: {now ^ before}"
            self.killer.after_saving += now != before
            if work == "snapshot":
                self.check_snapshot()
        assert ended == code, f"{work} ended with {ended}: {output}"
        assert now == after, f"{work} succeeded, and these are lost or left over: {now ^ after}"
        dpack("verify")
        self.killer.acknowledged += 1
        self.expected = after
        return output

    def check_ledger(self):
        # No connection may be open at a fork.
        with closing(self.project):
            ledger = self.project.as_agent("kills", "cli")
            found = [entry.answer for entry in ledger.standing(whole=True) if entry.binds]
            found += [entry.question.context for entry in ledger.entries(["pending"])]
            made = [(record.question.fingerprint, record.decision.order) for record in ledger.records()]
        assert len(set(found)) == len(found) and len(set(made)) == len(made), f"Something is doubled: {found} {made}"
        return set(found)

    def check_snapshot(self):
        """What a hook would read now. It leaves the file as the killed process did."""
        with patch.object(snapshots, "remember"):
            read = json.dumps(snapshots.snapshot_of(self.where, may_lag=True))
        built = snapshot_builder.build(self.where)
        may_lag = not self.where.ledger_file and read == self.last_snapshot
        assert read == json.dumps(built) or may_lag, "The snapshot is not what the ledger gives."
        assert {card.order for card in built.cards} == self.expected
        return read


def check_files():
    """All that git would pick up is whole, and so is all that is taken for a record. Returns the records' orders."""
    records = record_files(Path("decisions"))
    orders = {read_record(file.absolute(), Path.cwd()).decision.order for file in records}
    assert len({file.name for file in records}) == len(records), "A record has two files."
    for file in set(map(Path, git("ls-files", "--others", "--exclude-standard").splitlines())) - set(records):
        assert file.name in ("AGENTS.md", "decisionpack.toml", "README.md", ".gitattributes"), (
            f"{file} is left for git."
        )
        assert file.read_text().endswith("\n"), f"{file} is cut short."
    return orders


def check_index(orders):
    listed = re.findall(r"^- (.*?)(?: — .*)? \(\[.*\]\((\S+\.md)\)", Path("decisions/README.md").read_text(), re.M)
    assert sorted(order for order, _ in listed) == sorted(orders), f"The index differs: {orders ^ set(dict(listed))}"
    assert all(Path("decisions", link).is_file() for _, link in listed)
    assert "merge=union" in Path("decisions/.gitattributes").read_text()


def orders_of(source, turn):
    return [f"Give {source} job {turn}{letter} a queue of its own" for letter in "abc"]


def make_sources(folder):
    """For each turn, a folder to import and one to follow. The followed project revokes a decision each time."""
    for source in ("imported", "followed"):
        enter(folder / source)
        ids = []
        for turn in range(1, TURNS + 1):
            if ids and source == "followed":
                dpack("revoke", ids[0], "--reason", "It is over")
            ids = [dpack("decide", order, "--json").json["id"] for order in orders_of(source, turn)]
            dpack("export", "--out", folder / f"{source}{turn}/decisions")


def enter(folder):
    folder.mkdir(parents=True)
    os.chdir(folder)


def prepare(folder):
    """Nothing of the developer's is read or written, and all of the package is loaded."""
    for name in [name for name in os.environ if name.startswith(("DECISIONPACK_", "GIT_", "CLAUDE"))]:
        del os.environ[name]
    os.environ.update(XDG_CACHE_HOME=str(folder / "cache"), GIT_CONFIG_GLOBAL=os.devnull, DECISIONPACK_USER="tester")
    for module in pkgutil.walk_packages(decisionpack.__path__, "decisionpack."):
        if not module.name.endswith("migrations.env") and not re.match(r"\w+\.(llm|web|mcp)\.", module.name):
            import_module(module.name)
    import_module("sqlalchemy.dialects.postgresql")
    os.nice(10)
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])


def report(killer):
    print(f"{'':32}{'SQLite':>12}{'PostgreSQL':>12}  (kills, and those inside a write)")
    for work in sorted({work for work, _ in killer.kills}):
        counts = (f"{killer.kills[work, name]} ({killer.inside[work, name]})" for name in ("sqlite", "postgres"))
        print(f"{work:32}" + "".join(f"{count:>12}" for count in counts))
    print(f"{killer.kills.total()} kills, {killer.inside.total()} inside a write.")
    print(f"{killer.after_saving} left a change that was saved and not acknowledged.")
    print(f"{killer.acknowledged} commands were acknowledged.")
    print(f"{sum(os.times()[:4]):.0f} s of CPU, beside PostgreSQL's.")


def run(wanted=2000, seed=1):
    folder = Path(tempfile.mkdtemp(prefix="dpack-kills-"))
    prepare(folder)
    make_sources(folder / "sources")
    gc.freeze()
    killer, postgres = Killer(folder, seed), Postgres()
    try:
        # The range only ends a run in which nothing gets killed.
        for number in range(wanted):
            database = ("sqlite", "postgres")[number % 2]
            os.environ["DECISIONPACK_DB"] = postgres.new_database() if database == "postgres" else ""
            enter(folder / f"trial{number}")
            trial = Trial(killer, database, exports=number % 4 > 1)
            for turn in range(1, TURNS + 1):
                trial.play(turn, folder / "sources")
            print(f"{killer.kills.total()} kills", file=sys.stderr)
            if killer.kills.total() >= wanted and number >= 3:
                break
    except Exception:
        print(f"The project is kept in {Path.cwd()}.")
        raise
    finally:
        postgres.remove()
        report(killer)
    shutil.rmtree(folder)


if __name__ == "__main__":
    run(*map(int, sys.argv[1:]))
