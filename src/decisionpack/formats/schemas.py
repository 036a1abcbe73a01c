"""The JSON Schema of each format."""

from typing import Any

from decisionpack.formats.pack_files import ConflictsQuestions, Decisions, GapsQuestions
from decisionpack.formats.prompt import Prompt
from decisionpack.formats.sdp import Sdp
from decisionpack.formats.sdp_log import SdpLog
from decisionpack.model import SEVERITIES, Model

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_SEVERITY = {"enum": list(SEVERITIES)}


def _object(*required: str, **properties: Any) -> dict[str, Any]:
    return {"type": "object", "required": list(required), "properties": properties}


def _list(*required: str, **properties: Any) -> dict[str, Any]:
    return {"type": "array", "items": _object(*required, **properties)}


_MODELS: dict[str, type[Model]] = {
    "sdp": Sdp,
    "sdp-log": SdpLog,
    "ask": Prompt,
    "gaps-questions": GapsQuestions,
    "conflicts-questions": ConflictsQuestions,
    "decisions": Decisions,
}
# These are read forgivingly, by no model, so their schemas give the clean form.
_WRITTEN = {
    "global-flow": _object(
        "modules",
        modules=_list("module_id", module_id=_TEXT, cross_module_deps=_TEXTS),
        system_dependency_graph={"type": "object"},
    ),
    "traceability": _object(
        "chains",
        chains=_list(
            "chain_status",
            story_id=_TEXT,
            module_id=_TEXT,
            chain_status={"enum": ["complete", "partial", "broken"]},
            gaps=_list("description", gap_type=_TEXT, description=_TEXT, severity=_SEVERITY),
        ),
    ),
    "findings": _object(
        "findings",
        review_type=_TEXT,
        findings=_list(
            "description",
            **dict.fromkeys(("finding_id", "category", "title", "description", "recommended_fix"), _TEXT),
            severity=_SEVERITY,
            affected_modules=_TEXTS,
            resolved={"type": "boolean"},
        ),
    ),
    "answers": {
        "type": "object",
        "additionalProperties": {
            **_object(
                **dict.fromkeys(("custom", "value", "reason", "fingerprint", "wording"), _TEXT),
                option={"type": ["string", "integer"]},
                not_an_issue={"type": "boolean"},
            ),
            "type": ["string", "integer", "object"],
            "additionalProperties": False,
        },
    },
}
NAMES = (*_MODELS, *_WRITTEN)


def schema_of(name: str) -> dict[str, Any]:
    schema = _MODELS[name].model_json_schema() if name in _MODELS else _WRITTEN[name]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
