"""What all parts of the model share."""

import unicodedata
from collections.abc import Hashable, Iterable
from datetime import UTC, datetime
from typing import Any, Literal, Self, TypeVar, get_args

from pydantic import BaseModel, ConfigDict

from decisionpack.digests import digest

Severity = Literal["critical", "warning", "info"]
Layer = Literal["fe", "be", "db"]
ConflictType = Literal["architectural", "data_model", "security", "integration", "naming", "flow"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
LAYERS: tuple[Layer, ...] = get_args(Layer)

_Item = TypeVar("_Item", bound=Hashable)


class Model(BaseModel):
    """An immutable value. Validators are built on first use, since most commands need only a few."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, validate_by_name=True, serialize_by_alias=True
    )

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def plain(self) -> dict[str, Any]:
        """JSON-ready data without the fields that hold their default."""
        return self.model_dump(mode="json", exclude_defaults=True)


class Location(Model):
    """A place in a plan, relative to the plan's folder, and the words found there."""

    path: str
    line: int = 1
    quote: str = ""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


def fingerprint(*parts: str) -> str:
    """Identify a source in every clone. Line wrapping and Unicode composition don't count as a change."""
    return digest(*(" ".join(unicodedata.normalize("NFC", part).split()) for part in parts))[:20]


def letter(index: int) -> str:
    return chr(ord("A") + index)


def now() -> datetime:
    return datetime.now(UTC)


def timestamp(moment: datetime | None) -> str:
    if moment is None:
        return "an unknown time"
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def unique(items: Iterable[_Item]) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(items))
