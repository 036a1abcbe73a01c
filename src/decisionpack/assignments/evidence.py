"""What the replies that quote documents share: plain lines, and quotes that are verified."""

import posixpath
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

from decisionpack.errors import InputError
from decisionpack.formats.json_text import without_lone_surrogates
from decisionpack.formats.plain_schema import TEXT, list_of, object_of
from decisionpack.formats.prompt import Forgiving, unstringified
from decisionpack.formats.shapes import kind_of, validated
from decisionpack.limits import MAX_QUOTES
from decisionpack.model import Model, unique
from decisionpack.plans.quotes import Quotable, Quote, QuoteFinder

_Reply = TypeVar("_Reply", bound=Model)


def _one_line(text: str) -> str:
    """A line break would let a model's words pose as one of our verified quotes."""
    return " ".join(text.split())


def _filled(text: str) -> str:
    if not text:
        raise ValueError("this is empty. Write something that a person can read")
    return text


OneLine = Annotated[str, BeforeValidator(without_lone_surrogates), AfterValidator(_one_line)]
Filled = Annotated[OneLine, AfterValidator(_filled)]
LIST = BeforeValidator(unstringified)


class Evidence(Forgiving):
    path: Annotated[Filled, Field(max_length=1000)]
    line: int | None = Field(None, ge=0)
    quote: Annotated[str, Field(max_length=600), BeforeValidator(without_lone_surrogates)]


Quotes = Annotated[tuple[Evidence, ...], Field(min_length=1, max_length=MAX_QUOTES), LIST]
# It asks for fewer quotes than are accepted.
EVIDENCE = list_of(
    object_of("path", "line", "quote", path=TEXT, line={"type": "integer"}, quote=TEXT), minItems=1, maxItems=6
)


def parse_reply(shape: type[_Reply], data: Any, name: str, main: str) -> tuple[_Reply, list[str]]:
    """The reply, and a warning of the keys that no reply can have. `main` is the key of its main list."""
    if not isinstance(data, dict) or data.keys().isdisjoint(shape.model_fields.keys() - {"as_of"}):
        found = "neither key" if isinstance(data, dict) else kind_of(data)
        problem = f'expected an object with "read" and "{main}", found {found}'
        raise InputError.at(name, "the top level", problem, "The assignment shows the form.")
    unknown = [str(key)[:50] for key in data if key not in shape.model_fields][:10]
    warnings = [f"A reply can't hold {', '.join(unknown)}; that was ignored."] if unknown else []
    return validated(shape, {key: value for key, value in data.items() if key in shape.model_fields}, name), warnings


class Citations:
    """A model may name a document by its listed path, or with one of `prefixes` before that."""

    def __init__(self, documents: Mapping[str, Quotable], *prefixes: str, whose: str = "the plan") -> None:
        self.finder = QuoteFinder(documents, whose)
        self._spellings = {
            unicodedata.normalize("NFC", prefix + path): path for prefix in (*prefixes, "") for path in documents
        }

    def document_named(self, path: str) -> str:
        """Its listed path. A name that is none of the documents comes back as it is, and is never opened."""
        return self._spellings.get(unicodedata.normalize("NFC", posixpath.normpath(path.replace("\\", "/"))), path)

    def verified(self, evidence: Sequence[Evidence], name: str) -> list[Quote]:
        quotes, problems = [], []
        for index, cited in enumerate(evidence):
            try:
                quotes.append(self.finder.verified(self.document_named(cited.path), cited.line, cited.quote))
            except InputError as problem:
                problems.append(f"{name}: evidence[{index}]: {problem}.")
        if problems:
            raise InputError("\n".join(problems))
        return list(unique(quotes))
