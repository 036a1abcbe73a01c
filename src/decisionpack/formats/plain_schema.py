"""Writing a JSON Schema out, with only the plain keywords that every model provider takes."""

from typing import Any

TEXT = {"type": "string"}


def object_of(*required: str, **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(required)}


def list_of(items: dict[str, Any], **limits: int) -> dict[str, Any]:
    return {"type": "array", "items": items, **limits}
