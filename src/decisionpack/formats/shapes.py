"""Checking data against a strict model, with errors that a person or a model can act on."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from decisionpack.errors import InputError

_Shape = TypeVar("_Shape", bound=BaseModel)
_MOST_PROBLEMS = 10


def validated(shape: type[_Shape], data: Any, name: str, keys: Mapping[str, str] | None = None) -> _Shape:
    """`keys` gives the names by which the writer knows the fields."""
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        found = error.errors()
        # A list whose items failed is also reported as too short, which would mislead.
        spoiled = {details["loc"][:length] for details in found for length in range(len(details["loc"]))}
        real = [details for details in found if details["type"] != "too_short" or details["loc"] not in spoiled]
        problems = [f"{name}: {_explain(details, keys or {})}" for details in real]
        more = [f"… and {len(problems) - _MOST_PROBLEMS} more."] if len(problems) > _MOST_PROBLEMS else []
        raise InputError("\n".join(problems[:_MOST_PROBLEMS] + more)) from None


def place_of(steps: Iterable[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")


def kind_of(value: Any) -> str:
    kinds = ((bool, "true or false"), (dict, "an object"), (list, "a list"), (str, "a text"), (int | float, "a number"))
    return next((word for kind, word in kinds if isinstance(value, kind)), "null" if value is None else "another type")


def _explain(details: ErrorDetails, keys: Mapping[str, str]) -> str:
    place = place_of(keys.get(str(step), step) for step in details["loc"]) or "the top level"
    if details["type"] == "missing":
        return f"{place}: this key is missing. Add it."
    if details["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"{place}: unknown key. Remove it, or correct its spelling."
    if details["type"] in ("model_type", "dict_type", "dataclass_type"):
        return f"{place}: expected an object, found {kind_of(details['input'])}. Correct it."
    if details["type"] in ("tuple_type", "list_type"):
        return f"{place}: expected a list, found {kind_of(details['input'])}. Correct it."
    if details["type"] == "value_error":
        message = details["msg"].removeprefix("Value error, ")
        return f"{place}: {message}." if details["loc"] else f"{message}."
    found = repr(details["input"]) if isinstance(details["input"], str | int) else kind_of(details["input"])
    message = details["msg"].replace("Tuple", "List").replace(" after validation", "")
    if isinstance(details["input"], str):
        message = message.replace(" items", " characters")
    return f"{place}: {message} (found {found[:80]}). Correct it."
