"""The ledger against a simple model, and generated input for the readers."""

import json
from contextlib import closing, suppress
from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from decisionpack.errors import InputError, RefusedError
from decisionpack.formats import decision_file
from decisionpack.formats.prompt import parse_prompts
from decisionpack.formats.text import decode
from decisionpack.ledger import Database, PersonLedger, upkeep
from decisionpack.model import Actor, Answer
from tests.support import OUT, dpack, prompt, write, write_plan

TOPICS, CHOICES = st.integers(0, 2), st.sampled_from("AB")
# What each action does to a status. Any other pair is refused, or changes nothing.
MOVES = {
    "ask": {None: "pending", "withdrawn": "pending", "revoked": "pending"},
    "defer": {"pending": "deferred"},
    "withdraw": {"pending": "withdrawn", "deferred": "withdrawn"},
    "answer": {"pending": "answered", "deferred": "answered", "revoked": "answered"},
    "supersede": {"answered": "answered"},
    "revoke": {"answered": "revoked"},
}


def test_the_ledger_follows_its_model(db):
    projects = count()

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.ledger, self.clone = (
                PersonLedger(database, f"p{next(projects)}", Actor(name="x", channel="test")) for _ in range(2)
            )
            self.names, self.model, self.decided = {}, {}, {}

        @rule(topic=TOPICS, action=st.sampled_from(list(MOVES)), choice=CHOICES)
        def act(self, topic, action, choice):
            if action == "ask" or topic not in self.names:
                action, name = "ask", self.ledger.ask(parse_prompts(prompt(topic), "x", str))[0].id
                assert self.names.setdefault(topic, name) == name
            name = self.names[topic]
            answer = Answer(question=name, choice=choice)
            with suppress(RefusedError):
                if action != "ask":
                    getattr(self.ledger, action)({"answer": [answer], "supersede": answer}.get(action, name))
            if status := MOVES[action].get(self.model.get(name, (None,))[0]):
                self.model[name] = status, choice if status == "answered" else None
                if status in ("answered", "revoked"):
                    self.decided[name] = self.model[name]

        @rule()
        def export_and_import(self):
            files = [decision_file.render(record).encode() for record in self.ledger.records()]
            records = [decision_file.parse(decode(file, "x")) for file in files]
            assert self.ledger.import_records(records).new == 0
            self.clone.import_records(records)
            # A question that was asked again is still revoked in a clone, which only gets decisions.
            assert state(self.clone) == self.decided

        @invariant()
        def agrees(self):
            assert state(self.ledger) == self.model

    def state(ledger):
        return {entry.id: (entry.status, entry.answer and entry.decision.option_id) for entry in ledger.entries(None)}

    with closing(Database(db)) as database:
        run_state_machine_as_test(Machine, settings=settings(max_examples=20, stateful_step_count=30))
        assert upkeep.verify(database)[1] == []


KEYS = """chains gaps modules findings description severity module_id cross_module_deps system_dependency_graph edges
statements id text options label context decisions timestamp option custom paths get components schemas properties"""
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
    max_leaves=12,
)
READERS = [
    (OUT / "traceability.json", "chains", ["scan"]),
    (OUT / "global_flow.json", "modules", ["scan"]),
    ("agent_output/reviews/prd_review/findings.json", "findings", ["scan"]),
    ("specs/001-a/api.json", "paths", ["scan"]),
    ("input.json", "statements", ["conflicts", "input.json"]),
    ("input.json", "options", ["ask", "input.json"]),
    ("input.json", "decisions", ["import", "input.json"]),
    ("input.json", "GQ-001", ["run", "--answers", "input.json"]),
    (".mcp.json", "mcpServers", ["setup", "claude", "--dry-run"]),
]


@settings(max_examples=150)
@given(st.sampled_from(READERS), DATA | st.binary(max_size=30))
def test_generated_input_never_ends_in_a_traceback(reader, data):
    file, key, command = reader
    write_plan()
    write("specs/001-a/spec.md", "# A")
    write(
        file,
        data if isinstance(data, bytes) else json.dumps(({"openapi": "3"} if key == "paths" else {}) | {key: data}),
    )
    done = dpack(*command, code=(0, 1, 2, 3))
    assert done.code != 2 or done.err.count("Error: ")
    with suppress(InputError):
        decision_file.parse(
            decode(
                b"---\ndecisionpack: 1\ndecision: "
                + (data if isinstance(data, bytes) else json.dumps(data).encode())
                + b"\n---\n",
                "x",
            )
        )
