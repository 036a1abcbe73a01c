"""Words: their kinds, their stems, and putting them into a sentence. Every hook loads this, so it stays light."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def any_of(words: str) -> re.Pattern[str]:
    """A pattern for whole words; `words` is a regular expression with `|` between them."""
    return re.compile(rf"(?<![\w-])(?:{words})(?![\w-])", re.IGNORECASE)


DETERMINERS = word_set("a an the any some each every its their our this that these those no one another both either")
PREPOSITIONS = word_set(
    "about across after against among as at before behind between by during for from in inside into of off on onto "
    "over per since through throughout to under until upon via with within without"
)
AUXILIARIES = word_set(
    "am is are was were be been being has have had do does did can cannot could may might must shall should will would "
    "isn't aren't wasn't doesn't don't didn't can't won't hasn't haven't"
)
CONNECTIVES = word_set(
    "and or nor but yet so because although though while whereas however if unless when where which who whose what "
    "how why whether than then also only just not never still already even there here it they them we you i nothing "
    "nobody none neither such all"
)
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | AUXILIARIES | CONNECTIVES

_WORD = re.compile(r"[^\W_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_MIXED_CASE = re.compile(r"\b[A-Za-z]{1,20}?(?:(?<=[a-z])[A-Z]|[A-Z][a-z])[A-Za-z]{0,20}\b")
# Slow to compile, so that waits until it is used.
_UNSPACED = r"[\u3040-\u30ff\u3400-\u9fff]+"


def folded(name: str) -> str:
    """Equal for two spellings that differ only in case, width or Unicode composition."""
    return unicodedata.normalize("NFKC", name).casefold()


def is_printable(name: str) -> bool:
    """Unlike `str.isprintable`, this allows every kind of space, such as the ideographic one."""
    return name.isprintable() or all(mark.isprintable() or unicodedata.category(mark) == "Zs" for mark in name)


def without_article(phrase: str) -> str:
    return re.sub(r"^(?:an?|the|any)\s+", "", phrase, flags=re.IGNORECASE)


def lower_first(phrase: str) -> str:
    """Undo a capital that only marks the start of a sentence."""
    first = phrase.split(" ", 1)[0]
    return phrase[0].lower() + phrase[1:] if first.casefold() in FUNCTION_WORDS and not first[1:].isupper() else phrase


def upper_first(phrase: str) -> str:
    first = phrase.split(" ", 1)[0]
    return phrase[0].upper() + phrase[1:] if first.isalpha() and first.islower() else phrase


def sentence(text: str) -> str:
    text = text.strip()
    return text if not text or text[-1] in ".?!。？！…" else text + "."


def joined(names: Iterable[str], conjunction: str = "and", most: int = 8) -> str:
    items = list(names)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def duration(seconds: float) -> str:
    units = (("day", 86_400), ("hour", 3600), ("minute", 60))
    name, size = next((unit for unit in units if seconds >= unit[1]), ("second", 1))
    return counted(int(seconds // size), name)


def shortened(text: str, most: int) -> str:
    """One line of at most `most` characters. Only for labels whose full text is shown elsewhere."""
    text = " ".join(text.split())
    if len(text) <= most:
        return text
    cut = text.rfind(" ", most // 2, most)
    return text[: cut if cut > 0 else most - 1].rstrip(" ,;:") + "…"


def parts_of(name: str) -> list[str]:
    """The lower-case words of an identifier or a phrase."""
    return _WORD.findall(_CAMEL_HUMP.sub(" ", name).casefold())


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return str(_stemmer().stemWord(word))


@lru_cache(maxsize=256)
def terms(text: str) -> tuple[str, ...]:
    """Stems of the words that carry meaning. Scripts without spaces give pairs of characters."""
    pairs = [run[at : at + 2] for run in re.findall(_UNSPACED, text) for at in range(max(len(run) - 1, 1))]
    # "PostgreSQL" must be found by "postgresql" too.
    words = parts_of(spaced := re.sub(_UNSPACED, " ", text)) + [word.casefold() for word in _MIXED_CASE.findall(spaced)]
    return *(stem(word[:40]) for word in words if word not in FUNCTION_WORDS and len(word) > 1), *pairs


@cache
def _stemmer() -> Any:
    from snowballstemmer.english_stemmer import EnglishStemmer

    return EnglishStemmer()


_IN_ANY_QUESTION = word_set("we you use want like prefer choos go")


@lru_cache(maxsize=2048)
def _term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - _IN_ANY_QUESTION


def likeness(one: str, other: str) -> float:
    """The share of two texts' terms that both have."""
    ours, theirs = _term_set(one), _term_set(other)
    return len(ours & theirs) / max(len(ours | theirs), 1)


def reads_as_a_question(text: str) -> bool:
    """A mark inside an address or a pattern doesn't count, as in "/search?q=", nor does the operator in "a ?? b"."""
    return bool(re.search(r"(?<!\s\?)\?(?!\S)|？", re.sub(r"`[^`]*`", "code", text)))
