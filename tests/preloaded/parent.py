"""Imports all of the package, and forks a `dpack` process for each launcher. It ends when its stdin is closed."""

import gc
import marshal
import multiprocessing
import os
import pkgutil
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import wait

import decisionpack
from decisionpack.__main__ import main
from decisionpack.model import Model

# Importing these runs them.
SCRIPTS = ("__main__", "migrations.env")
LOADED_ON_USE = (
    "alembic.command",
    "alembic.config",
    "networkx",
    "psycopg",
    "sqlalchemy.dialects.postgresql",
    "sqlalchemy.dialects.sqlite",
    "uvicorn",
)


def preload():
    ours = [module.name for module in pkgutil.walk_packages(decisionpack.__path__, "decisionpack.")]
    for name in (*ours, *LOADED_ON_USE):
        # The libraries for language models take seconds, and few processes need them.
        if not name.endswith(SCRIPTS) and not name.startswith("decisionpack.llm."):
            import_module(name)
    for shape in Model.__subclasses__():
        shape.model_rebuild()


def run(streams, arguments, folder, environment):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["dpack", *arguments]
    main()


def attend(launcher):
    """Run the launcher's command, and tell it the process's id and exit code. If it is killed, so is the process."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _, streams, _, _ = socket.recv_fds(launcher, 1, 3)
    request = marshal.load(launcher.makefile("rb"))
    process = multiprocessing.get_context("fork").Process(target=run, args=(streams, *request))
    process.start()
    for stream in streams:
        os.close(stream)
    with suppress(ConnectionError):
        launcher.sendall(b"%d\n" % process.pid)
    if launcher in wait([launcher, process.sentinel]):
        process.kill()
    process.join()
    launcher.sendall(b"%d\n" % process.exitcode)


def reap(_number, _frame):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def serve(listener):
    signal.signal(signal.SIGCHLD, reap)
    while sys.stdin not in wait([sys.stdin, listener]):
        with listener.accept()[0] as launcher:
            if os.fork() == 0:
                try:
                    attend(launcher)
                finally:
                    os._exit(0)


gc.disable()
preload()
gc.freeze()
gc.enable()
serve(socket.socket(fileno=int(sys.argv[1])))
