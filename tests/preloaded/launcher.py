"""Stands for one forked `dpack` process. Usage: launcher.py SOCKET [ARGUMENTS]..."""

import marshal
import os
import signal
import socket
import sys
from contextlib import suppress

PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGWINCH)


def pass_on(number, _frame):
    with suppress(ProcessLookupError):
        os.kill(pid, number)


connection = socket.socket(socket.AF_UNIX)
connection.connect(sys.argv[1])
socket.send_fds(connection, [b"."], [0, 1, 2])
connection.sendall(marshal.dumps((sys.argv[2:], os.getcwd(), dict(os.environ))))  # noqa: PTH109 - pathlib is slow to load
replies = connection.makefile()
pid = int(replies.readline())
for number in PASSED_ON:
    signal.signal(number, pass_on)
code = int(replies.readline())
if code < 0:
    if -code in PASSED_ON:
        signal.signal(-code, signal.SIG_DFL)
    signal.raise_signal(-code)
sys.exit(code)
