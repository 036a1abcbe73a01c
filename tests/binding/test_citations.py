"""Code that cites a decision which has been revoked or superseded."""

import os
import re
import shutil
import time

import pytest

from tests.support import commit_all, decide, dpack, git, write


def cited(text):
    return re.findall(
        r"[\w/. -]+:\d+",
        "".join(re.findall(r"is cited at (.*?)\. [A-Z]", text)).replace(" and ", ",").replace(", ", ","),
    )


def in_check(*options):
    return cited("\n".join(dpack("check", "--json", *options).json["notes"]))


@pytest.mark.parametrize("in_git", [True, False])
def test_a_revoked_decision_is_found_by_its_whole_id_and_fails_nothing(in_git):
    decide("Keep money in cents")
    decide("Log in UTC")
    write("pay.py", "x = 1\n# See DEC-001, twice: DEC-001.\n")
    write("near.py", "# DEC-0012 DEC-platform-001 SPEC-DEC-001 XDEC-001 DEC-001a DEC-002 DEC-001-00000000\n")
    write("q.sql", "--DEC-001\n")
    write("ci.yml", "id: DEC-001\nretries: 3  # DEC-001\n")
    for report in ("report.md", "report.json", "report.sarif", "built/a.js"):
        write(report, "DEC-001")
    write(".gitignore", "built/\n")
    dpack("export")
    if in_git:
        commit_all()
    write("new file.ts", "/* (DEC-001) */")
    assert in_check() == []
    places = ["ci.yml:2", "new file.ts:1", "pay.py:2", "q.sql:1"]
    assert cited(dpack("revoke", "DEC-001").err) == places
    dpack("export")
    assert in_check() == places


def test_a_superseded_decision_warns_until_the_line_is_updated(monkeypatch, tmp_path):
    def commit_at(seconds):
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"@{int(time.time() + seconds)} +0000")
        commit_all()

    decide("Retry 3 times")
    write("a.py", "# DEC-001: three\n")
    write("b.py", "# DEC-001: three\n")
    commit_at(-60)
    assert cited(dpack("supersede", "DEC-001", "--custom", "Retry 5 times").err) == ["a.py:1", "b.py:1"]
    later = (time.time() + 5,) * 2
    os.utime(write("a.py", "# DEC-001: five\n"), later)
    os.utime(write("b.py", "import os\n# DEC-001: three\n"), later)
    assert in_check() == ["b.py:2"]
    commit_at(1)
    time.sleep(1.1)  # git keeps whole seconds.
    dpack("rule", "DEC-001", "--core")
    dpack("export")
    commit_at(0)
    git("clone", "-q", ".", tmp_path / "clone")
    shutil.rmtree(tmp_path / "cache")
    monkeypatch.chdir(tmp_path / "clone")
    assert in_check() == ["b.py:2"]


def test_an_amendment_is_no_change_of_mind():
    decide("No JWT", {"forbid_import": ["jwt"]})
    write("a.py", "import jwt  # DEC-001\n")
    dpack("accept", "DEC-001")
    dpack("rule", "DEC-001", "--paths", "*.py")
    done = dpack("supersede", "DEC-001", "--custom", "No JWT", "--reason", "Sessions can be ended.")
    assert (cited(done.err), in_check()) == ([], [])
