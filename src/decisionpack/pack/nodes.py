"""The node registry: a pack's inputs and outputs under their compressed keys. All of a run's files pass through it."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from decisionpack.errors import InputError
from decisionpack.formats import keymap
from decisionpack.formats.json_text import dump_json, json_bytes, parse_json
from decisionpack.formats.pack_files import ConflictsQuestions, Decisions, GapsQuestions, decisions_document
from decisionpack.formats.shapes import validated
from decisionpack.formats.text import read_text, write_atomically
from decisionpack.model import Entry, Model, Plan, digest
from decisionpack.plans.sources import Sources

# Each input node is one field of the plan.
INPUTS = {"global_flow": "modules", "traceability": "chains", "findings": "findings", "statements": "statements"}
OUTPUTS: dict[str, type[Model]] = {
    "gaps_questions": GapsQuestions,
    "conflicts_questions": ConflictsQuestions,
    "decisions": Decisions,
}

_Shape = TypeVar("_Shape", bound=Model)


class Nodes:
    """`entries` gives the pack's questions as the ledger holds them, which is what any write is checked against."""

    def __init__(self, sources: Sources, out: Path, entries: Callable[[], list[Entry]]) -> None:
        self._sources = sources
        self._entries = entries
        self.out = out

    @cached_property
    def source(self) -> Plan:
        return self._sources.read()

    def path(self, node: str) -> Path:
        return self.out / f"{node}.json"

    def read(self, node: str) -> dict[str, Any]:
        if node in INPUTS:
            items = [item.plain() for item in getattr(self.source, INPUTS[node])]
            return keymap.compress(node, {INPUTS[node]: items})
        if node in OUTPUTS:
            return keymap.compress(node, self.stored(node, OUTPUTS[node]).model_dump(mode="json"))
        raise InputError(f"Unknown node {node!r}. The nodes are {', '.join([*INPUTS, *OUTPUTS])}.")

    def stored(self, node: str, shape: type[_Shape]) -> _Shape:
        name = str(self.path(node))
        return validated(shape, parse_json(read_text(self.path(node), name, limit=2**30), limited=False), name)

    def write(self, node: str, data: dict[str, Any]) -> None:
        if node not in OUTPUTS:
            raise InputError(f"The node {node!r} can't be written. The outputs are {', '.join(OUTPUTS)}.")
        document = keymap.expand(node, data)
        validated(OUTPUTS[node], document, node, keymap.short_names(node))
        if node == "decisions":
            self._check_against_answers(document)
        self._save(node, document)

    def correct_decisions(self) -> bool:
        """While questions are open, decisions.json gains nothing, but must not keep what no longer stands."""
        if not self.path("decisions").exists():
            return False
        earlier = self.stored("decisions", Decisions)
        listed = {decision.question_id for decision in (*earlier.gap_decisions, *earlier.conflict_decisions)}
        entries = [entry for entry in self._entries() if entry.id in listed]
        corrected = decisions_document([entry for entry in entries if entry.decision], earlier.decided_by)
        self.keep_unknown_decisions()
        return self._save("decisions", corrected)

    def keep_unknown_decisions(self) -> Path | None:
        """A decisions.json from another clone may hold more than this ledger does. Copy it before it is replaced."""
        try:
            earlier = self.stored("decisions", Decisions)
        except InputError:
            return None
        if len(earlier.gap_decisions + earlier.conflict_decisions) <= len(self._entries()):
            return None
        content = self.path("decisions").read_bytes()
        copy = self.out / f"decisions.before-{digest(content.hex())[:8]}.json"
        write_atomically(copy, content)
        return copy

    def _check_against_answers(self, document: dict[str, Any]) -> None:
        entries = self._entries()
        if waiting := [entry.id for entry in entries if entry.is_open]:
            raise InputError(f"decisions: {', '.join(waiting[:10])} still wait for a person. Only a person can answer.")
        recorded = decisions_document(entries, document["decided_by"])
        for field in ("gap_decisions", "conflict_decisions"):
            given, answers = ({one["question_id"]: one for one in source[field]} for source in (document, recorded))
            if wrong := [name for name in given | answers if given.get(name) != answers.get(name)]:
                raise InputError(f"decisions: {', '.join(wrong[:10])} must equal the person's recorded answer.")
            if len(document[field]) > len(answers):
                raise InputError(f"decisions: {field} lists a question twice.")
        for field in ("decided_by", "summary"):
            if document[field] != recorded[field]:
                raise InputError(f"decisions: {field} must be {dump_json(recorded[field], indent=None)}.")

    def _save(self, node: str, document: dict[str, Any]) -> bool:
        """False when only its date would change. The file is then left alone, so that a rerun makes no diff."""
        content = json_bytes(document) + b"\n"
        path = self.path(node)
        try:
            if _undated(path.read_bytes()) == _undated(content):
                return False
        except OSError:
            pass
        write_atomically(path, content)
        return True


def _undated(content: bytes) -> list[bytes]:
    return content.split(b"\n", 2)[2:] if content.startswith(b'{\n  "generated_at": "') else [content]
