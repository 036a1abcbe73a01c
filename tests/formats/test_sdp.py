"""The Structured Decision Prompt and its log."""

import copy
import json

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from decisionpack.errors import InputError
from decisionpack.formats.schemas import NAMES
from decisionpack.formats.sdp import Sdp
from decisionpack.formats.shapes import validated
from decisionpack.formats.text import Text
from decisionpack.formats.yaml_text import dump_yaml, parse_data, parse_yaml
from tests.support import OUT, ask, dpack, finish, prompt, questions, start, statuses, write

TEXT = {"type": "string"}


def closed(required, **properties):
    return {"type": "object", "required": required, "properties": properties, "additionalProperties": False}


# The format's constraints, written independently of our models.
PUBLISHED = closed(
    ["id", "phase", "agent", "context", "options", "recommendation"],
    id={"type": "string", "pattern": "^D-[a-z]+-[0-9]{3}$"},
    phase=TEXT,
    agent=TEXT,
    context=TEXT,
    options={
        "type": "array",
        "minItems": 2,
        "maxItems": 4,
        "items": closed(["label", "description"], label=TEXT, description=TEXT),
    },
    recommendation=closed(
        ["option_index", "rationale"], option_index={"type": "integer", "minimum": 0}, rationale=TEXT
    ),
    escape_hatch=TEXT,
    resolution=closed(
        [],
        selected_option={"type": ["integer", "null"]},
        selected_label=TEXT,
        options_snapshot={"type": "array", "items": TEXT},
        custom_response=TEXT,
        timestamp=TEXT,
    ),
)
WHEN = "2026-03-04T05:06:07Z"
RESOLVED = prompt(
    escape_hatch="Other",
    resolution={
        "selected_option": 1,
        "selected_label": "x",
        "options_snapshot": ["x"],
        "custom_response": "y",
        "timestamp": WHEN,
    },
)
ODD = "„Größe“ 검색 📚: no\n- [b]x[/b] \x85 \u2028 '\"#"


def places(value, path=()):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield (*path, key)
        yield from places(value[key], (*path, key))


def valid_by_the_rulings(document):
    """Null texts are accepted, indexes must point at an option, and the timestamp's format is checked."""
    resolution = document.get("resolution")
    if isinstance(resolution, dict):
        kept = {
            key: value
            for key, value in resolution.items()
            if value is not None or key not in ("selected_label", "custom_response")
        }
        document = document | {"resolution": kept}
    if not jsonschema.Draft202012Validator(PUBLISHED).is_valid(document):
        return False
    resolution = document.get("resolution", {})
    indexes = document["recommendation"]["option_index"], resolution.get("selected_option") or 0
    return all(0 <= index < len(document["options"]) for index in indexes) and resolution.get("timestamp", WHEN) == WHEN


VALUES = [
    None,
    True,
    -1,
    0,
    1.0,
    1.5,
    2,
    "",
    "1",
    "D-x-002",
    "D-X-1",
    [],
    ["x"],
    {},
    *(prompt()["options"] * n for n in (2, 3)),
]


@settings(max_examples=400)
@given(st.sampled_from(list(places(RESOLVED))), st.sampled_from(["remove", "add", *VALUES]))
def test_our_validator_agrees_with_json_schema(place, change):
    document = parent = copy.deepcopy(RESOLVED)
    for key in place[:-1]:
        parent = parent[key]
    if change == "remove":
        del parent[place[-1]]
    else:
        parent["extra" if change == "add" and isinstance(parent, dict) else place[-1]] = change
    try:
        ours = bool(validated(Sdp, document, "x"))
    except InputError:
        ours = False
    assert ours == valid_by_the_rulings(document)


@pytest.mark.parametrize("answer", [[], ["2", "--reason", "Growth"], ["--custom", ODD], ["--not-an-issue"]])
def test_what_we_write_passes_the_schema(answer):
    ask(prompt(question="Which?", severity="critical", escape_hatch="Let's talk"), code=3)
    if answer:
        dpack("answer", "D-design-001", *answer, code=0)
    done = dpack("show", "D-design-001", "--format", "sdp", code=0)
    jsonschema.validate(done.json, PUBLISHED)
    assert ("resolution" in done.json) == bool(answer)
    assert "no place for: severity" in done.err
    dpack("validate", write("out.json", done.out), code=0)


def test_the_standard_form():
    ask(prompt(escape_hatch="Let's talk"))
    shown = " ".join(dpack("show", "D-design-001").out.split())
    assert shown.endswith(
        "I am designing search. 1. Use SQLite Nothing to run. ★ Recommended. It is small. "
        "2. Use PostgreSQL Scales further. 3. Let's talk"
    )


@pytest.mark.parametrize(
    "saved",
    [
        yaml.safe_dump(prompt()),
        f"```yaml\n{yaml.safe_dump(prompt())}```",
        json.dumps(prompt()).encode("utf-16"),
        prompt(options=json.dumps(prompt()["options"])),
        prompt(
            id="D-plan-007", agent="second", recommendation='{"optionIndex": "1", "rationale": "x"}', resolution=None
        ),
    ],
    ids=lambda _: "",
)
def test_other_spellings_are_the_same_question(saved):
    ask(prompt())
    assert dpack("ask", write("saved", saved), "--json", code=3).json["id"] == "D-design-001"
    assert len(questions()) == 1


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (
            prompt(recommendation={"option_index": 2, "rationale": "x"}),
            "recommendation.option_index: 2 points at no option",
        ),
        (prompt(resolution={"selected_option": 0}), "can't bring its own answer"),
        (prompt(options=prompt()["options"][:1]), "options: List should have at least 2"),
        (prompt(options=prompt()["options"][:1] * 2), "same label"),
        (prompt(context=" "), "context: this is empty"),
        (prompt(context="x" * 20_001), "context: "),
        (prompt(answer="A"), "answer: unknown key"),
        (prompt(paths=["../secrets"]), "not inside the project"),
        (
            prompt(options=[{"label": n, "description": n, "rules": [{"forbid": "(", "in": "*"}]} for n in "ab"]),
            "options[0].rules[0].forbid",
        ),
        ([prompt(), {}], "stdin[1]: context: this key is missing"),
        ({}, "context: this key is missing"),
        ("words", "expected an object"),
    ],
    ids=lambda _: "",
)
def test_a_bad_prompt_is_refused_with_its_place(document, message):
    assert message in ask(document, code=2).err
    assert statuses() == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a: [1\nb: 2", "line 2"),
        ("a: 1\na: 2", "occurs twice"),
        ("a: " + "[" * 100 + "]" * 100, "nested deeper"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "fewer aliases"),
    ],
    ids=lambda _: "",
)
def test_bad_yaml(text, message):
    assert message in dpack("ask", "-", stdin=text, code=2).err


def test_yaml_words_stay_words():
    assert parse_data(Text("x", "a: [No, 010, 2026-01-01, 3, null, 3.10]")) == {
        "a": ["No", "010", "2026-01-01", 3, None, "3.10"]
    }


@given(st.text())
def test_any_text_survives_yaml_for_us_and_for_other_readers(text):
    written = dump_yaml({"key": text})
    assert parse_yaml(Text("x", written)) == yaml.safe_load(written) == {"key": text}


def test_text_survives_asking_and_export_in_the_c_locale(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONCOERCECLOCALE", "0")
    finish(start("ask", write("prompt.json", prompt(context=ODD))))
    dpack("answer", "D-design-001", "1", code=0)
    assert finish(start("show", "D-design-001", "--format", "sdp")).json["context"] == ODD
    assert yaml.safe_load(finish(start("export", "--format", "sdp-log")).out)["decisions"][0]["context"] == ODD


def test_a_log_goes_to_another_ledger_and_back():
    ask([prompt(), prompt("billing")])
    dpack("answer", "D-design-001", "B", code=0)
    dpack("answer", "D-design-002", "--custom", "Files", code=0)
    log = write("decisions.yaml", dpack("export", "--format", "sdp-log", code=0).out)
    first = yaml.safe_load(log.read_text())["decisions"][0]
    assert list(first) == [
        "id",
        "phase",
        "agent",
        "context",
        "selected_option",
        "selected_label",
        "options_snapshot",
        "timestamp",
    ]
    dpack("validate", log, code=0)
    assert "Imported 0 decisions" in dpack("import", log, code=0).out
    for imported in (2, 0):
        assert f"Imported {imported} decisions" in dpack("import", log, "--db", "other.db", code=0).out
    assert dpack("export", "--format", "sdp-log", "--db", "other.db").out == log.read_text()
    answer = ask(prompt(), "--db", "other.db", code=0).json["answer"]
    assert (answer["selected_label"], answer["imported"]) == ("Use PostgreSQL", True)
    assert "keeps no descriptions" in dpack("show", "D-design-001", "--format", "sdp", "--db", "other.db", code=2).err


@pytest.mark.parametrize("written", ["2026-01-31 10:30:00+01:00", "2026-01-31T10:30:00+0100"])
def test_a_logs_time_is_read_as_other_tools_write_it(written):
    record = f"id: D-design-001\nphase: design\nagent: a\ncontext: Storage\nselected_label: Files\ntimestamp: {written}"
    dpack("import", write("log.yaml", record), code=0)
    assert "2026-01-31T09:30:00" in dpack("export", "--format", "sdp-log").out


def test_a_resolved_prompt_with_nulls_is_valid_and_importable():
    resolved = prompt(
        resolution={"selected_option": None, "selected_label": None, "custom_response": "Files", "timestamp": WHEN}
    )
    dpack("validate", write("resolved.json", resolved), code=0)
    dpack("import", write("log.yaml", yaml.safe_dump({"decisions": [resolved]})), code=0)
    assert questions()["D-design-001"]["answer"]["text"] == "Files"
    assert "holds no answer" in dpack("import", write("open.json", prompt()), code=2).err


def test_each_schema_is_valid_and_fits_real_files(example):
    dpack("run", "--answers", "answers.json", code=0)
    files = {name: OUT / f"{name.replace('-', '_')}.json" for name in NAMES} | {
        "answers": example / "answers.json",
        "findings": example / "agent_output/reviews/prd_review/findings.json",
        "sdp": write("sdp.json", RESOLVED),
        "ask": write("ask.json", prompt(severity="info")),
        "sdp-log": write("log.json", {"decisions": []}),
    }
    for name, file in files.items():
        schema = dpack("schema", name, code=0).json
        jsonschema.validate(json.loads(file.read_text()), schema)
        assert not jsonschema.Draft202012Validator(schema).is_valid({"unrelated": []})
