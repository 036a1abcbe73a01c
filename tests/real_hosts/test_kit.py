"""The seal and the scripted model, on which the other tests here rely."""

import sys
from pathlib import Path

import pytest

from tests.real_hosts.seal import REAL_HOSTS
from tests.support import commit_all, write


def test_the_seal_has_only_loopback_a_scratch_home_and_none_of_our_variables(seal, monkeypatch):
    monkeypatch.setenv("A_SECRET", "x")
    code = "import os, socket; print(socket.if_nameindex(), os.environ['HOME'], 'A_SECRET' in os.environ)"
    assert seal.run(sys.executable, "-c", code).stdout == f"[(1, 'lo')] {seal.home} False\n"


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_a_host_carries_out_a_script(seal, host):
    write("a.txt", "Before")
    commit_all()
    played = seal.play(host, {"person": "echo From outside >a.txt"}, {"read": "a.txt"}, {"write": "b.txt", "text": "b"})
    assert ["From outside" in text for text in played.sent()] == [False, True, True]
    assert Path("b.txt").read_text().strip() == "b"
