"""Globs as people and hosts' rule files write them."""

import pytest

from decisionpack.formats.globs import matcher, split_globs
from tests.support import decide, dpack, flagged, write


@pytest.mark.parametrize(
    ("text", "globs"),
    [
        ("lib/**,src/**", ["lib/**", "src/**"]),
        (" /lib/** , !/lib/old/**, ", ["lib/**", "!lib/old/**"]),
        ("*.{ts,{c,m}js},[,;].txt", ["*.{ts,{c,m}js}", "[,;].txt"]),
        (r"a\,b", [r"a\,b"]),
        ("/Makefile,/build/", ["/Makefile", "/build/"]),
    ],
)
def test_a_text_is_split_into_globs(text, globs):
    assert split_globs(text) == globs


@pytest.mark.parametrize(
    ("globs", "paths"),
    [("/src/**", ["src/a.py"]), ("lib/**,src/**", ["lib/a.py", "src/a.py"]), ("/a.py", ["a.py"])],
)
def test_a_rule_and_a_decision_understand_them(globs, paths):
    for path in ("a.py", "lib/a.py", "src/a.py", "web/src/a.py"):
        write(path, "import pg")
    decide("No pg", {"forbid": "pg", "in": [globs]})
    dpack("decide", "Never pg", "--paths", globs, "--rule", '{"forbid_import": ["pg"]}')
    assert sorted(flagged()) == sorted(2 * [f"rule {path}:1" for path in paths])


@pytest.mark.parametrize(
    ("glob", "said"),
    [
        ("[a-Z]*.py", "not a usable glob"),
        ("*.{py,[z-a]}", "not a usable glob"),
        (",", "holds no glob"),
        ("src/**,../b", "not inside the project"),
        ("/home/ada/shop/src/**", "not inside the project"),
    ],
)
def test_an_unusable_glob_is_refused(glob, said):
    assert said in dpack("decide", "No", "--paths", glob, code=2).err
    assert said in dpack("decide", "No", "--rule", f'{{"forbid": "a", "in": ["{glob}"]}}', code=2).err


def test_a_stored_glob_that_is_unusable_leaves_the_others():
    assert matcher(("[a-Z]*.py", "*.ts")).match_file("a.ts")
