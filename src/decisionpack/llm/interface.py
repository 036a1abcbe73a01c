"""What every way to reach a model is given, and what it must do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Task:
    """`take` verifies a reply and keeps what is good in it. It returns what to tell the model about the rest."""

    instructions: str
    material: str
    schema: dict[str, Any]
    take: Callable[[Any], str]


class Reader(Protocol):
    """`name` is recorded beside what it wrote, and `description` tells the user where their text goes."""

    name: str
    description: str

    async def read(self, task: Task) -> None:
        """Pass a reply to `task.take`, or raise `ReaderError`."""
