"""`dpack` processes that start quickly. Imports are most of a short command's time, so they are done only once.

`parent.py` imports the package and forks a process for each command. `launcher.py` is the program that a test starts:
it hands over its arguments, folder, environment and streams, passes signals on, and ends as that process does.
"""

import atexit
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path

INSTALLED = str(Path(sys.executable).with_name("dpack"))
_HERE = Path(__file__).parent
_ENVIRONMENT = dict(os.environ)
_starting = threading.Lock()


def dpack_program(environment=None):
    """The installed program is used for measuring coverage, and where a test changes how Python starts."""
    is_measured = "COVERAGE_PROCESS_CONFIG" in os.environ
    if is_measured or _read_at_start(environment or os.environ) != _read_at_start(_ENVIRONMENT):
        return INSTALLED
    with _starting:
        return _start_parent()


def path_with_dpack():
    """For a shell that runs `dpack` or `python` by name."""
    folders = [Path(dpack_program()).parent, Path(INSTALLED).parent, os.environ["PATH"]]
    return os.pathsep.join(map(str, folders))


def _read_at_start(environment):
    return {name: value for name, value in environment.items() if name.startswith(("PYTHON", "LC_", "LANG"))}


@cache
def _start_parent():
    folder = Path(tempfile.mkdtemp(prefix="dpack-"))
    address, program = str(folder / "socket"), folder / "dpack"
    with socket.create_server(address, family=socket.AF_UNIX, backlog=128) as listener:
        command = [sys.executable, "-P", _HERE / "parent.py", str(listener.fileno())]
        parent = subprocess.Popen(
            command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], env=_ENVIRONMENT, cwd=folder
        )
    atexit.register(shutil.rmtree, folder)
    atexit.register(parent.communicate)
    launcher = shlex.join([sys.executable, "-I", "-S", str(_HERE / "launcher.py"), address])
    program.write_text(f'#!/bin/sh\nexec {launcher} "$@"\n')
    program.chmod(0o755)
    return str(program)
