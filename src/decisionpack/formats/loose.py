"""Reading the fields of an object that a person or a model wrote from memory."""

import re
from functools import lru_cache
from typing import Any

from decisionpack.errors import InputError
from decisionpack.formats.shapes import kind_of
from decisionpack.limits import MAX_ITEMS, MAX_TEXT_CHARACTERS
from decisionpack.model import Location, Severity, unique

_SEVERITY_WORDS: dict[Severity, str] = {
    "critical": "critical blocker blocking high highest major severe error fatal urgent p0 p1",
    "warning": "warning warn medium med moderate normal p2",
    "info": "info informational low lowest minor trivial note nit suggestion p3 p4",
}
_SEVERITIES = {word: severity for severity, words in _SEVERITY_WORDS.items() for word in words.split()}
_FLAGS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)


@lru_cache(maxsize=4096)
def bare(key: str) -> str:
    """`findingId`, `finding_id` and `Finding ID` are one key."""
    return re.sub(r"[\W_]", "", key).casefold()


@lru_cache(maxsize=4096)
def snake(word: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", word)).strip("_").lower()


def severity_named(word: str) -> Severity | None:
    return _SEVERITIES.get(bare(word))


class Fields:
    """One object, and where it stands. Each getter takes the field's name, then other names that writers use."""

    def __init__(self, value: Any, file: str, place: str = "") -> None:
        self.file = file
        self.place = place
        self.line: int = getattr(value, "line", 1)
        if not isinstance(value, dict):
            problem = f"expected an object, found {kind_of(value)}"
            raise InputError.at(file, place or "the top level", problem, "Write it as {...} with the documented keys.")
        self.raw: dict[str, Any] = value
        self._values: dict[str, Any] = {}
        for key, item in value.items():
            if item is not None and self._values.setdefault(bare(str(key)), item) != item:
                raise self.error(str(key), "this key occurs in two spellings with different values", "Keep one.")

    @property
    def location(self) -> Location:
        return Location(path=self.file, line=self.line)

    def place_of(self, name: str) -> str:
        return ".".join(filter(None, (self.place, name)))

    def error(self, name: str, problem: str, cure: str) -> InputError:
        return InputError.at(f"{self.file}:{self.line}", self.place_of(name), problem, cure)

    def missing(self, name: str) -> InputError:
        found = ", ".join(str(key) for key in list(self.raw)[:8] if self.raw[key] is not None) or "none"
        return self.error(name, f"this key is missing or null (keys found: {found})", "Add it; see docs/formats.md.")

    def get(self, *names: str) -> Any:
        for name in names:
            if (value := self._values.get(bare(name))) is not None:
                return value
        return None

    def text(self, *names: str) -> str:
        for name in names:
            value = self.get(name)
            if value is not None and (text := self._as_text(name, value)):
                return text
        return ""

    def names(self, *names: str) -> tuple[str, ...]:
        """A list of names, or one text with commas between them."""
        value = self.get(*names)
        items = value if isinstance(value, list) else re.split(r"[,;]", self.text(*names))
        return unique(name for item in items if item is not None and (name := self._as_text(names[0], item)))

    def flag(self, name: str) -> bool | None:
        """None when the value is absent, or is neither a yes nor a no."""
        return _FLAGS.get(str(self.get(name)).strip().casefold())

    def count(self, name: str) -> int | None:
        text = str(self.get(name)).strip().removesuffix(".0")
        return int(text) if text.isdecimal() and len(text) < 12 else None

    def items(self, name: str, *, required: bool = False) -> list[tuple[str, Any]]:
        """The members of a list, each with its place."""
        value = self.get(name)
        if value is None and required:
            raise self.missing(name)
        if value is not None and not isinstance(value, list):
            raise self.error(name, f"expected a list, found {kind_of(value)}", "Write it as [...].")
        if len(value or ()) > MAX_ITEMS:
            raise self.error(name, f"more than {MAX_ITEMS:,} items", "Split the plan.")
        return [(f"{self.place_of(name)}[{index}]", item) for index, item in enumerate(value or ())]

    def _as_text(self, name: str, value: Any) -> str:
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = "\n".join(value)
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise self.error(name, f"expected a text, found {kind_of(value)}", "Write it in quotes.")
        text = str(value).strip()
        if len(text) > MAX_TEXT_CHARACTERS:
            raise self.error(name, f"longer than {MAX_TEXT_CHARACTERS:,} characters", "Shorten it.")
        return text
