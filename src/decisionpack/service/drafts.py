"""The words that a person has typed and not saved. The server keeps them, since a browser's storage is for one port."""

import json
import re
import threading
from collections.abc import Mapping
from typing import Any

from decisionpack.cache import cache_file, recall, remember
from decisionpack.model import Entry, digest

_BOX = re.compile(r"text|reason|value_\d")
_lock = threading.Lock()


def turn_of(entry: Entry) -> str:
    """It changes with each save, so that a draft which arrives late can't bring saved words back."""
    remarks = sum(said.from_person for said in entry.question.thread)
    return f"{entry.decision.id if entry.decision else entry.status}.{remarks}"


class Draft:
    """Never a choice: nothing is preselected."""

    def __init__(self, person: str, entry: Entry) -> None:
        self._file = cache_file("drafts", digest(entry.uid, person))

    def words(self) -> dict[str, str]:
        with _lock:
            return self._read()

    def update(self, boxes: Mapping[str, Any]) -> None:
        """Only the boxes that are given change, so a second tab can't empty the others."""
        with _lock:
            words = self._read() | {name: str(text) for name, text in boxes.items() if _BOX.fullmatch(name)}
            # That words are only a remark is kept too, since it decides nothing.
            is_a_remark = boxes.get("words_are", words.get("words_are")) == "remark" and words.get("text")
            words["words_are"] = "remark" if is_a_remark else ""
            remember(self._file, json.dumps({name: text for name, text in words.items() if text}).encode())

    def clear(self, *names: str) -> None:
        self.update(dict.fromkeys(names or self.words(), ""))

    def _read(self) -> dict[str, str]:
        words: dict[str, str] = json.loads(recall(self._file) or "{}")
        return words
