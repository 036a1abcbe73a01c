"""An assignment is instructions, material in parts, a reply's schema, and a way to verify the reply."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

from decisionpack.errors import InputError
from decisionpack.language.words import counted
from decisionpack.project import LedgerView, Project

_Item = TypeVar("_Item")


class Document(NamedTuple):
    """`path` is relative to the assignment's folder."""

    path: str
    text: str


@dataclass(frozen=True)
class Part:
    """What a model reads at once, and answers with one reply. `context` is given only to help it read `documents`.

    One run reads each `number` once, so a part keeps its number while others are being read.
    """

    number: int
    documents: Sequence[Document] = ()
    context: Sequence[Document] = ()


@dataclass(frozen=True)
class Accepted:
    """`state` is one word, such as "new". It and `text` are for a person; the rest goes to the model."""

    index: int
    id: str
    state: str
    text: str
    details: dict[str, Any] = field(default_factory=dict)


@dataclass
class Taken:
    """What became of the items of one list in a reply. `rejected` holds why, by each item's index."""

    accepted: list[Accepted] = field(default_factory=list)
    rejected: dict[int, str] = field(default_factory=dict)

    def verified(self, items: Sequence[Any], name: str, verify: Callable[[Any, str], _Item]) -> dict[int, _Item]:
        """By index. `verify` gets an item and its place, and raises `InputError`; that spoils no other item."""
        good = {}
        for index, item in enumerate(items):
            try:
                good[index] = verify(item, f"{name}[{index}]")
            except InputError as error:
                self.rejected[index] = str(error)
        return good

    def as_json(self) -> dict[str, Any]:
        return {
            "accepted": [{"index": item.index, "id": item.id, **item.details} for item in self.accepted],
            "rejected": [{"index": index, "why": why} for index, why in sorted(self.rejected.items())],
        }


@dataclass(frozen=True)
class Receipt:
    """`lists` are by their key in the reply, the main one first."""

    lists: dict[str, Taken] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def accepted(self) -> list[Accepted]:
        return [item for taken in self.lists.values() for item in taken.accepted]

    @property
    def objections(self) -> list[str]:
        return [why for taken in self.lists.values() for why in taken.rejected.values()]

    def as_json(self) -> dict[str, Any]:
        main, *others = self.lists or [""]
        further = {name: self.lists[name].as_json() for name in others}
        return {**self.lists.get(main, Taken()).as_json(), **further, "warnings": self.warnings}


class Assignment(ABC):
    """Its instructions are in `instructions.md`, beside its class. `ledger` acts in the model's name."""

    # The reply's JSON Schema, in the plain keywords of `formats/plain_schema.py`.
    schema: ClassVar[dict[str, Any]]
    nothing_left = "Nothing is left to read."

    def __init__(self, project: Project, ledger: LedgerView) -> None:
        self.project, self.ledger = project, ledger
        self.folder: Path = project.root
        self.only_part: int | None = None

    @classmethod
    def instructions(cls) -> str:
        return files(cls.__module__.rpartition(".")[0]).joinpath("instructions.md").read_text(encoding="utf-8")

    @abstractmethod
    def parts(self) -> list[Part]:
        """What is still to be read."""

    @abstractmethod
    def take(self, reply: Any, name: str, part: Part | None = None) -> Receipt:
        """Keep what can be verified. Raises `InputError`, which calls the reply `name`, if nothing of it can be used.

        `part` is all that the model was given. Without it, the model is an agent that read the files itself.
        """

    def assigned(self) -> list[Part]:
        """`parts`, or the one among them that was asked for."""
        return [part for part in self.parts() if self.only_part in (None, part.number)]

    def facts(self, parts: Sequence[Part]) -> dict[str, Any]:
        """What a model must know beside the documents, as JSON."""
        return {}

    def facts_for_an_agent(self, parts: Sequence[Part]) -> dict[str, Any]:
        """An agent's reply comes in another call, so this is the place to note or add what ties it to these parts."""
        return self.facts(parts)

    def size_of(self, parts: Sequence[Part]) -> str:
        """In words, for a person who is told what leaves their machine."""
        documents = [document for part in parts for document in (*part.documents, *part.context)]
        size = kilobytes(sum(len(document.text.encode(errors="replace")) for document in documents))
        return f"{counted(len(documents), 'document')} ({size}) in {counted(len(parts), 'part')}"


def kilobytes(size: int) -> str:
    return f"{max(round(size / 1000), 1):,} KB"
