"""The JSON Schema of each format."""

from typing import Any

from decisionpack.formats.pack_files import ConflictsQuestions, Decisions, GapsQuestions
from decisionpack.formats.plain_schema import TEXT, list_of, object_of
from decisionpack.formats.prompt import Prompt
from decisionpack.formats.sdp import Sdp
from decisionpack.formats.sdp_log import SdpLog
from decisionpack.model import SEVERITIES, Model

_TEXTS = list_of(TEXT)
_SEVERITY = {"enum": list(SEVERITIES)}


def _list(*required: str, **properties: Any) -> dict[str, Any]:
    return list_of(object_of(*required, **properties))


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
    "global-flow": object_of(
        "modules",
        modules=_list("module_id", module_id=TEXT, cross_module_deps=_TEXTS),
        system_dependency_graph={"type": "object"},
    ),
    "traceability": object_of(
        "chains",
        chains=_list(
            "chain_status",
            story_id=TEXT,
            module_id=TEXT,
            chain_status={"enum": ["complete", "partial", "broken"]},
            gaps=_list("description", gap_type=TEXT, description=TEXT, severity=_SEVERITY),
        ),
    ),
    "findings": object_of(
        "findings",
        review_type=TEXT,
        findings=_list(
            "description",
            **dict.fromkeys(("finding_id", "category", "title", "description", "recommended_fix"), TEXT),
            severity=_SEVERITY,
            affected_modules=_TEXTS,
            resolved={"type": "boolean"},
        ),
    ),
    "answers": {
        "type": "object",
        "additionalProperties": {
            **object_of(
                **dict.fromkeys(("custom", "value", "reason", "fingerprint", "wording"), TEXT),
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
