"""The tracker: a pack's status, scope and interventions. It lives in the ledger, so a failed run touches no file."""

from collections.abc import Sequence
from typing import Any

from decisionpack.errors import InputError
from decisionpack.ledger import Ledger
from decisionpack.model import Intervention, PackKey, PackState, PackStatus, Verdict

AGENT_ID = "decision_pack"

CHECKPOINTS = {
    "CP-001": "Gaps and findings loaded",
    "CP-002": "Gap questions written",
    "CP-003": "Conflict detection done",
    "CP-004": "Conflict questions written",
    "CP-005": "Questions ready for a person",
    "CP-006": "Every question answered",
    "CP-007": "decisions.json written and validated",
}
_KEPT_INTERVENTIONS = 20


class Tracker:
    def __init__(self, ledger: Ledger, key: PackKey) -> None:
        self._ledger = ledger
        self.key = key

    def state(self) -> PackState:
        return next((pack for pack in self._ledger.packs() if pack.key == self.key), PackState(key=self.key))

    def read(self, fields: Sequence[str]) -> dict[str, Any]:
        """`md.a` is the active modules, `ag` the agent's status and checkpoint, and `iv` the interventions."""
        state = self.state()
        known: dict[str, dict[str, Any]] = {
            "md": {"md": {"a": list(state.active_modules)}},
            "ag": {"ag": {AGENT_ID: {"status": state.status, "checkpoint": state.checkpoint}}},
            "iv": {"iv": [intervention.plain() for intervention in state.interventions]},
        }
        known["md.a"] = known["md"]
        if unknown := [field for field in fields if field not in known]:
            raise InputError(f"Unknown tracker field {', '.join(map(repr, unknown))}. The fields are md.a, ag and iv.")
        return {key: value for field in fields for key, value in known[field].items()}

    def start(self, **scope: object) -> None:
        self._ledger.track(self.key, {"status": "running", "checkpoint": "", **scope}, "Run started")

    def reach(self, checkpoint: str, detail: str, status: PackStatus = "running") -> str:
        note = f"{checkpoint} {CHECKPOINTS[checkpoint]}{detail and ': '}{detail}"
        self._ledger.track(self.key, {"status": status, "checkpoint": checkpoint}, note)
        return note

    def add_verdicts(self, verdicts: Sequence[Verdict]) -> None:
        kept = {(one.a, one.b): one for one in (*self.state().verdicts, *verdicts)}
        self._ledger.track(
            self.key, {"verdicts": tuple(kept.values())}, f"Conflicts reported by a model: {len(verdicts)}"
        )

    def update(self, status: PackStatus, add_intervention: Intervention | None = None) -> None:
        changes: dict[str, Any] = {"status": status}
        if add_intervention:
            # The history keeps every one of them.
            changes["interventions"] = (*self.state().interventions, add_intervention)[-_KEPT_INTERVENTIONS:]
        note = f"Run {status}" + (f": {add_intervention.message}" if add_intervention else "")
        self._ledger.track(self.key, changes, note)
