"""What an option does is a field. Its label is only read in what the first release stored."""

from pathlib import Path

import pytest

from tests.mcp_client import PACK, connect
from tests.support import ask, dpack, prompt, write

RECORD = "# 1. Use Go\n\n## Status\n\nProposed\n\n## Decision\n\nGo.\n"


@pytest.mark.parametrize(("label", "clashes"), [("Keep Vitest", True), ("Leave Vitest", True), ("Drop Vitest", False)])
def test_an_agents_label_binds_whatever_its_first_word(label, clashes):
    write("specs/001-a/plan.md", "## Technical Context\n**Testing**: Jest\n")
    ask(prompt(options=[{"label": label, "description": "."}, {"label": "Something else", "description": "."}]))
    dpack("answer", "D-design-001", "A")
    checked = dpack("check", code=(0, 1))
    assert ("Testing: Jest" in checked.out + checked.err) == clashes


@pytest.mark.anyio
@pytest.mark.parametrize(("order", "status"), [((0, 1, 2), "Accepted"), ((1, 0, 2), "Rejected")])
async def test_a_reworded_option_keeps_its_effect_here_and_in_a_clone(order, status):
    write("adr/0001-go.md", RECORD)
    async with connect() as tools:
        await tools("run_pack")
        data = (await tools("node_read", **PACK, input_key="conflicts_questions"))["data"]
        offered, labels = data["qs"][0]["op"], ["Go stays", "No Go", "History now"]
        data["qs"][0]["op"] = [
            offered[at] | {"oi": name, "lb": labels[at]} for name, at in zip("ABC", order, strict=True)
        ]
        await tools("node_write", **PACK, output_key="conflicts_questions", data=data)
    assert f"Sets the record's status to {status}" in dpack("show", "CQ-001").out
    dpack("answer", "CQ-001", "A")
    dpack("export")
    assert "decisionpack: 2" in next(Path("decisions").rglob("*-d_*.md")).read_text()
    dpack("apply", "--yes", "--db", "empty.db")
    assert Path("adr/0001-go.md").read_text() == RECORD.replace("Proposed", status)


def test_a_record_whose_labels_tell_its_effects_stays_in_format_1():
    write("adr/0001-go.md", RECORD)
    dpack("run", "--answers", write("a.json", {"CQ-001": "A"}))
    dpack("export")
    assert "decisionpack: 1" in next(Path("decisions").rglob("*-d_*.md")).read_text()
