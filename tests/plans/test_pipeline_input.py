"""The pipeline's files, as people and models write them."""

import json
from pathlib import Path

import pytest

from decisionpack import limits
from decisionpack.plans.sources import Sources
from tests.support import OUT, dpack, gap, questions, snapshot, tracker, write, write_plan

TRACEABILITY = OUT / "traceability.json"
FINDINGS = "agent_output/reviews/prd_review/findings.json"
CLEAN = json.dumps({"chains": [gap("Die Größe of GET /a", severity="critical")]}, indent=2, ensure_ascii=False)


def gaps():
    plan = Sources(Path()).read()
    return [(c.story_id, c.module_id, g.gap_type, g.description, g.severity) for c, g in plan.gaps()]


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        CLEAN.replace("\n", "\r\n"),
        f"```json\n{CLEAN}\n```",
        f"Here is the file:\n\n```\n{CLEAN}\n```\nAnything else?",
        CLEAN.replace("story_id", "storyId").replace("gap_type", "GapType").replace("module_id", "moduleID"),
        CLEAN.replace("missing_endpoint", "MISSING-ENDPOINT").replace('"shop"', '"Shop"'),
        CLEAN.replace('"shop"', '"ｓｈｏｐ", "score": NaN'),
        CLEAN.replace("missing_endpoint", "missingEndpoint").replace('"partial"', "null"),
        *(CLEAN.replace("critical", word) for word in ("Critical", "HIGH", "blocker")),
    ],
    ids=lambda _: "",
)
def test_a_file_as_really_saved_reads_like_a_clean_one(saved):
    write_plan()
    write(TRACEABILITY, saved)
    assert gaps() == [("US-1", "shop", "missing_endpoint", "Die Größe of GET /a", "critical")]


def test_findings_as_reviewers_write_them():
    write_plan(modules={"shop": [], "cart": []})
    listed = [
        {
            "id": 7,
            "severity": "Low",
            "category": "naming",
            "title": "Two names",
            "recommendedFix": "Rename qty to item_qty.",
        }
        | {"description": "shop writes item_qty, and cart reads itemQty."},
        {"findingId": "B", "description": "Late", "affected_modules": "shop, cart", "resolved": "False"},
        {"findingId": "C", "description": "Done", "affected_modules": None, "resolved": "TRUE"},
        {"findingId": "D", "description": "Half done", "resolved": "partly"},
    ]
    write(FINDINGS, {"findings": listed})
    assert "neither true nor false" in dpack("run", code=3).err
    asked = {question["source"]["ref"]: question for question in questions().values()}
    assert asked.keys() == {"7", "B", "D"}
    assert asked["7"]["modules"] == asked["B"]["modules"] == ["shop", "cart"]
    assert asked["7"]["severity"] == "info"
    assert "unknown category “naming”" in asked["7"]["context"]


def test_counts_that_disagree_give_a_warning():
    write_plan()
    write(TRACEABILITY, {"chains": [gap("GET /a")], "summary": {"total_gaps": 4, "critical_gaps": "0"}})
    warnings = [line for line in dpack("run", code=3).err.splitlines() if line.startswith("Warning")]
    assert len(warnings) == 1
    assert "summary.total_gaps: says 4, but the file lists 1" in warnings[0]


@pytest.mark.parametrize(
    "graph",
    [
        {"a": ["b"], "b": ["a"], "critical_path": ["a", "b"]},
        {"a": {"depends_on": ["b"]}, "b": {"dependsOn": "a.users"}},
        {"nodes": ["a", "b"], "edges": [{"from": "a", "to": "b"}, {"source": "B", "target": "a"}]},
        {"edges": [["a", "b"], "b -> a"]},
    ],
)
def test_the_dependency_graph_in_its_usual_shapes(graph):
    write_plan()
    write(OUT / "global_flow.json", {"modules": [{"module_id": "a"}, "b"], "system_dependency_graph": graph})
    assert {module.module_id: module.depends_on for module in Sources(Path()).read().modules} == {
        "a": ("b",),
        "b": ("a",),
    }


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (TRACEABILITY, None, "no such file"),
        (OUT / "global_flow.json", None, "no such file"),
        (TRACEABILITY, "", "empty"),
        (TRACEABILITY, CLEAN[:70], "line 5"),
        (TRACEABILITY, {"links": []}, "chains: this key is missing"),
        (TRACEABILITY, [], "expected an object"),
        (TRACEABILITY, {"chains": {}}, "chains: expected a list"),
        (TRACEABILITY, {"chains": [{"from": "US-1"}]}, "chains[0].chain_status"),
        (TRACEABILITY, {"chains": [{"gaps": [{"description": {}}]}]}, "chains[0].gaps[0].description"),
        (TRACEABILITY, {"chains": [], "gaps": [{"description": "x"}]}, "outside any chain"),
        (TRACEABILITY, '{"chains": [{"gaps": ["x"], "gaps": []}]}', "'gaps' occurs twice"),
        (TRACEABILITY, "[" * 100_000, "nested deeper than 64"),
        (TRACEABILITY, '{"chains": ' + "9" * 5000 + "}", "thousands of digits"),
        (TRACEABILITY, b"\x00\x01\xff\xfe" * 9, "not valid JSON"),
        (TRACEABILITY, {"chains": [gap("x" * (limits.MAX_TEXT_CHARACTERS + 1))]}, "longer than"),
        (FINDINGS, {"issues": []}, "findings: this key is missing"),
    ],
    ids=lambda _: "",
)
def test_a_bad_file_fails_the_tracker_and_leaves_the_output(file, content, message):
    write_plan([gap("GET /a")])
    dpack("run", "--answers", write("a.json", {"GQ-001": "A"}), code=0)
    Path(file).unlink() if content is None else write(file, content)
    before = snapshot("agent_output")
    done = dpack("run", code=2)
    assert Path(file).name in done.err
    assert message in done.err
    assert snapshot("agent_output") == before
    assert tracker()["status"] == "failed"
    assert message in tracker()["interventions"][-1]["message"]


def test_a_file_past_the_size_limit_is_refused():
    write_plan()
    with TRACEABILITY.open("ab") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    assert "the limit is 32 MiB" in dpack("run", code=2).err


def test_half_an_emoji_is_repaired():
    write_plan()
    write(TRACEABILITY, json.dumps({"chains": [gap("cut \ud83d")]}))
    dpack("run", code=3)
    assert questions()["GQ-001"]["source"]["text"] == "cut \ufffd"
