"""Small whole plans, each beside what a person is asked about it. DPACK_UPDATE_SNAPSHOTS=1 writes those again."""

import os
import shutil

import pytest

from tests.support import ROOT, dpack, questions

PLANS = ROOT / "tests/fixtures/plans"


def shown():
    dpack("run", code=3)
    for asked in questions().values():
        yield f"{asked['severity']} at {', '.join(asked['source']['locations'])}: {asked['question']}"
        best = (asked.get("recommendation") or {}).get("option")
        yield from (f"  {'*' if option['option'] == best else '-'} {option['label']}" for option in asked["options"])
    found = dpack("scan", "--json").json
    yield from (f"set aside: {item['text']} {item['why']}" for item in found["set_aside"])
    yield from (f"read: {path}" for path in found["paths"])


@pytest.mark.parametrize("name", ["bmad", "documents", "gsd"])
def test_a_plan_gives_its_snapshot(name, here):
    shutil.copytree(PLANS / name, here, dirs_exist_ok=True)
    text, snapshot = "\n".join([*shown(), ""]), PLANS / f"{name}.txt"
    if os.environ.get("DPACK_UPDATE_SNAPSHOTS"):
        snapshot.write_text(text, encoding="utf-8")
    assert text == snapshot.read_text(encoding="utf-8")
