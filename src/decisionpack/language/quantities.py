"""Amounts with units, rates and bounds.

A units library would cost more to load than a whole scan takes, and plans need only time, size, length, mass, money
and counts of things.
"""

import re
from dataclasses import dataclass
from typing import Literal

from decisionpack.language.phrases import REPORTING_VERBS, Span, span_of
from decisionpack.language.words import FUNCTION_WORDS, stem

Bound = Literal["max", "min", "exact"]

_DAY = 86_400
_UNITS: dict[str, dict[float, str]] = {
    "time": {
        0.001: "ms msec millisecond milliseconds",
        1: "s sec secs second seconds sekunden segundos secondes 秒",
        60: "min mins minute minutes minuten minutos 分 分钟",
        3600: "h hr hrs hour hours stunden horas heures 時間 小时",
        _DAY: "d day days tag tage tagen días dias jours 日 日間 天",
        7 * _DAY: "wk week weeks wochen semanas semaines 週間 周",
        14 * _DAY: "fortnight",
        30 * _DAY: "month months monate monaten meses mois ヶ月 か月 个月",
        90 * _DAY: "quarter quarters",
        365 * _DAY: "yr yrs year years jahre jahren años ans 年",
    },
    "size": {
        1: "byte bytes",
        2**10: "kb kib kilobyte kilobytes",
        2**20: "mb mib megabyte megabytes",
        2**30: "gb gib gigabyte gigabytes",
        2**40: "tb tib terabyte terabytes",
    },
    "length": {
        0.001: "mm",
        0.01: "cm",
        1: "metre metres meter meters",
        1000: "km kilometre kilometres kilometer kilometers",
        1609.344: "mi mile miles",
        0.3048: "ft feet",
    },
    "mass": {1: "g gram grams", 1000: "kg kilogram kilograms", 453.592: "lb lbs", 1e6: "tonne tonnes"},
    "percent": {1: "% percent pct", 0.01: "bps basis"},
    "pixels": {1: "px pixel pixels"},
    "characters": {1: "char chars character characters"},
    "temperature": {1: "°c"},
    "USD": {1: "$ usd dollar dollars", 0.01: "cent cents"},
    "EUR": {1: "€ eur euro euros"},
    "GBP": {1: "£ gbp", 0.01: "pence"},
    "JPY": {1: "¥ jpy yen 円"},
}
_UNIT = {
    name: (dimension, factor)
    for dimension, factors in _UNITS.items()
    for factor, names in factors.items()
    for name in names.split()
}
_RATES = {"rps": 1.0, "qps": 1.0, "tps": 1.0, "rpm": 60.0}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())} | {
    word: 20 + 10 * index for index, word in enumerate(_TENS.split())
}
_NUMBER_WORDS |= {"third": 3, "fourth": 4, "fifth": 5, "sixth": 6, "tenth": 10}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "k": 1000, "million": 10**6, "billion": 10**9}
_FREQUENCIES = {"hourly": 3600, "daily": _DAY, "nightly": _DAY, "weekly": 7 * _DAY, "fortnightly": 14 * _DAY}
_FREQUENCIES |= {"monthly": 30 * _DAY, "quarterly": 90 * _DAY, "yearly": 365 * _DAY, "annually": 365 * _DAY}
_TIMES = {"once": 1, "twice": 2, "thrice": 3}

_WORD_NUMBER = "|".join(sorted(_NUMBER_WORDS, key=len, reverse=True))
_TIME_WORD = "second|minute|hour|day|night|week|fortnight|month|quarter|year"
_AMOUNT = re.compile(
    rf"(?<![A-Za-z0-9_.,/#:§-])(?:(?P<currency>[$€£¥]|(?:USD|EUR|GBP) )?(?:"
    r"(?P<clock>\d\d?:\d\d(?:\s?[ap]m\b)?|\d\d?\s?[ap]m\b)|"
    r"(?P<digits>\d{1,3}(?:,\d{3}){1,4}(?:\.\d+)?|\d{1,15}(?:\.\d{1,9})?)(?![.,-]?\d)|"
    rf"(?P<words>(?:{_WORD_NUMBER})(?:[- ](?:{_WORD_NUMBER}))?)\b|"
    rf"(?P<half>half an?)(?= (?:{_TIME_WORD})\b)|(?P<single>an?|every|each)(?= (?:{_TIME_WORD}|dozen|hundred|"
    r"thousand)\b)"
    r")(?P<scale>k\b|(?: (?:dozen|hundred|thousand|million|billion)\b)+)?"
    rf"|(?P<frequency>{'|'.join(_FREQUENCIES)})\b|(?P<times>{'|'.join(_TIMES)})\b(?! (?:the|an?|it|"
    rf"they) (?!{_TIME_WORD})))",
    re.IGNORECASE,
)
_UNSPACED_UNITS = "|".join(sorted((name for name in _UNIT if not name.isascii() and name[0] > "⺀"), key=len)[::-1])
_NEXT_WORD = re.compile(rf"[ -]?({_UNSPACED_UNITS}|%|€|°[Cc]|[^\W\d_]+)")
_PER = re.compile(
    rf"(?:\s?/\s?| (?:per|an?|each|every) )(?:(\d+)[ -])?({_TIME_WORD}|sec|min|hr|s|h)s?\b",
    re.IGNORECASE,
)
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_SHARE = re.compile(rf"\b(?:(?:one|a)[ -]|(?=half))({'|'.join(_PARTS)})(?= (?:of )?(?:the|its|their|each|all)\b)", re.I)
_DAY_KINDS = ("business", "working", "calendar")
_NUMBERED_THING = re.compile(
    r"\b(?:section|step|phase|version|criterion|requirement|figure|table|line|page|chapter|tier|level|sprint|"
    r"story|ac|rfc|iso|http|tls|oauth|wcag|port|node|python|java|ios|android)s? $",
    re.IGNORECASE,
)
_AT_MOST = (
    r"at most|up to|(?:no|not) (?:be )?(?:more|longer|larger|later|greater) than|max(?:imum|\.)?(?: of)?|within|under|"
    r"below|(?:less|fewer|shorter|smaller) than|(?:capped|limited|restricted) (?:at|to)|(?:not|cannot|never) exceed|"
    r"[<≤]=?"
)
_AT_LEAST = r"at least|(?:no|not) (?:fewer|less|shorter) than|min(?:imum|\.)?(?: of)?|[≥]|>="
_BOUND = re.compile(rf"(?<!\w)(?:(?P<min>{_AT_LEAST})|(?P<max>{_AT_MOST}))\s*$", re.IGNORECASE)


@dataclass(frozen=True)
class Quantity:
    """`amount` is in the base unit of `dimension`. A count's dimension is `count:` and the stem of what is counted."""

    span: Span
    amount: float
    dimension: str
    bound: Bound = "exact"

    def equals(self, other: "Quantity") -> bool:
        # 12 months are a year, and a megabyte has two sizes, so these agree within a few percent.
        tolerance = 0.025 if self.dimension == "size" or (self.dimension == "time" and self.amount > 300 * _DAY) else 0
        return abs(self.amount - other.amount) <= (tolerance + 1e-9) * max(self.amount, other.amount)


def quantities(text: str) -> list[Quantity]:
    found: list[Quantity] = []
    shares = [Quantity(span_of(match), 100 / _PARTS[match[1].casefold()], "percent") for match in _SHARE.finditer(text)]
    for match in _AMOUNT.finditer(text):
        before = text[max(0, match.start() - 40) : match.start()]
        if (found and match.start() < found[-1].span.end) or _NUMBERED_THING.search(before):
            continue
        if match["words"] and text[match.end() :].casefold().startswith(("-party", " party", " of ")):
            continue
        if any(share.span.start <= match.start() < share.span.end for share in shares):
            continue
        amount, dimension, end = _measure(text, match)
        if dimension == "count:" and (match["words"] or "").casefold() == "one":
            continue
        limit = _BOUND.search(before)
        bound: Bound = "exact" if not limit else "min" if limit["min"] else "max"
        found.append(Quantity(Span(text[match.start() : end], match.start(), end), amount, dimension, bound))
    return sorted(found + shares, key=lambda amount: amount.span.start)


def _measure(text: str, match: re.Match[str]) -> tuple[float, str, int]:
    if match["frequency"]:
        return _FREQUENCIES[match["frequency"].casefold()], "time", match.end()
    if match["clock"]:
        return _minute_of_day(match["clock"].casefold()), "clock", match.end()
    amount = _number(match)
    if match["currency"]:
        return amount, _UNIT[match["currency"].strip().casefold()][0], match.end()
    factor, dimension, end = (1.0, "count:time", match.end()) if match["times"] else _unit(text, match.end())
    if dimension != "time" and (per := _PER.match(text, end)):
        period = _UNIT.get(per[2].casefold(), ("time", _DAY))[1] * max(int(per[1] or 1), 1)
        if dimension == "count:time" and amount:
            return period / amount, "time", per.end()
        return amount * factor / period, "rate", per.end()
    if text.startswith(" and a half", end):
        return (amount + 0.5) * factor, dimension, end + len(" and a half")
    return amount * factor, dimension, end


def _number(match: re.Match[str]) -> float:
    amount = 0.5 if match["half"] else float(_TIMES.get((match["times"] or "").casefold(), 1))
    if match["digits"]:
        amount = float(match["digits"].replace(",", ""))
    elif match["words"]:
        amount = sum(_NUMBER_WORDS.get(word, 0) for word in re.split(r"[- ]", match["words"].casefold()))
    for scale in (match["scale"] or "").casefold().split():
        amount *= _SCALES.get(scale, 1)
    return amount


def _unit(text: str, start: int) -> tuple[float, str, int]:
    """The unit after a number, or the thing that it counts: "5 failed login attempts" counts attempts."""
    noun, end = "", start
    for position in range(3):
        following = _NEXT_WORD.match(text, end)
        word = following[1].casefold() if following else ""
        if not following or word in FUNCTION_WORDS or (position and word in REPORTING_VERBS):
            break
        if word in _RATES:
            return 1 / _RATES[word], "rate", following.end()
        if word in _UNIT or (word == "night" and not position and text[start - 1].isalpha()):
            dimension, factor = _UNIT.get(word, ("time", _DAY))
            return factor, "workdays" if noun in _DAY_KINDS[:2] else dimension, following.end()
        noun, end = word, following.end()
        if word.endswith("s") and not word.endswith(("ss", "us")):
            break
    return 1, f"count:{stem(noun)}", end


def _minute_of_day(clock: str) -> float:
    hour, _, minute = clock.rstrip("apm ").partition(":")
    hours = int(hour) % 12 + 12 * clock.endswith("pm") if clock.endswith("m") else int(hour)
    return hours * 60 + int(minute or 0)
