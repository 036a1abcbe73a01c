"""What the hooks remember of one context: a conversation, or a subagent. Without it, they repeat themselves."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from decisionpack.cache import cache_file, recall, remember
from decisionpack.digests import digest


class Notes:
    """Small values by topic, each in a file of its own, since the hooks of several tools may run at once."""

    def __init__(self, *owner: str) -> None:
        self.name = digest(*owner)[:20]

    @staticmethod
    def named(name: str) -> "Notes":
        notes = Notes()
        notes.name = name
        return notes

    def get(self, *topic: str) -> Any:
        return json.loads(recall(cache_file("contexts", digest(self.name, *topic))) or "null")

    def put(self, *topic: str, value: object) -> None:
        remember(cache_file("contexts", digest(self.name, *topic)), json.dumps(value).encode())


class Context(Notes):
    def __init__(self, name: str, parent: "Context | None" = None) -> None:
        super().__init__("context", name)
        self._log = cache_file("contexts", f"{self.name}.told")
        # Some hosts name a subagent's conversation only when it starts.
        self.parent: str | None = parent.name if parent else self.get("parent")

    @property
    def family(self) -> list[str]:
        """What a subagent does or asks, its conversation does too."""
        return [self.name, self.parent] if self.parent else [self.name]

    @cached_property
    def told(self) -> set[str]:
        return set(self._claims())

    def claim(self, keys: Iterable[str]) -> set[str]:
        """Those that it was not told, which count as told from now on. Of hooks that run at once, one gets each."""
        fresh, token = set(keys) - self.told, os.urandom(4).hex()
        if not fresh:
            return fresh
        self.told |= fresh
        with suppress(OSError):
            self._log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._log.open("ab", buffering=0) as log:
                log.write("".join(f"{key} {token}\n" for key in fresh).encode())
        claims = self._claims()
        return {key for key in fresh if claims.get(key, token) == token}

    def forget(self) -> None:
        """For when the model no longer has what it was told."""
        self.told = set()
        with suppress(OSError):
            self._log.unlink()

    def _claims(self) -> dict[str, str]:
        """Each key, with the token of the hook that was first to claim it."""
        with suppress(OSError, ValueError):
            return dict(line.partition(" ")[::2] for line in reversed(self._log.read_text("ascii").splitlines()))
        return {}
