"""The type that a text gives a field, and which types exclude each other."""

from decisionpack.language.words import any_of

_TYPES = {
    "a UUID": any_of(r"uuid\w*|guid"),
    "a ULID": any_of(r"ulid"),
    "a Unix time": any_of(r"(?:unix )?epoch(?: \w*seconds)?|unix time\w*"),
    "an ISO date": any_of(r"iso[ -]?8601|rfc ?3339|yyyy-mm-dd|date-?time|timestamp(?:tz)?(?! field| column)"),
    "a decimal": any_of(r"decimal|float\w*|double|numeric\("),
    "an integer": any_of(r"(?:big|small|tiny|u)?int(?:eger|\d+)?|whole \w+s|whole number|auto-increment\w*"),
    "a boolean": any_of(r"bool(?:ean)?|true/false|true or false"),
    "a list": any_of(r"array|list of"),
    "an enum": any_of(r"enum\w*|one of"),
    "a text": any_of(r"string|text|(?:var)?char|letters?|alphanumeric"),
}
# Types that one value can have at once.
_COMPATIBLE = [{"a text", other} for other in ("a UUID", "a ULID", "an ISO date", "an enum")]
_COMPATIBLE.append({"an integer", "a Unix time"})


def type_in(text: str) -> str:
    return next((name for name, pattern in _TYPES.items() if pattern.search(text)), "")


def exclude_each_other(first: str, second: str) -> bool:
    return bool(first and second) and first != second and {first, second} not in _COMPATIBLE
