"""The breaks that rules have caught in this clone. It is a plain log, so that a hook can add to it quickly."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from decisionpack.binding.checks.interface import Place
from decisionpack.binding.rule_check import Outcome
from decisionpack.digests import digest
from decisionpack.whereabouts import own_folder

Catcher = Literal["check", "edit", "stop"]
_LOG = "caught.log"


def break_key(path: str, quote: str) -> str:
    """The same whoever sees the break, and wherever its line moves."""
    return digest(path, quote)[:12]


def keys_of(outcome: Outcome, places: Iterable[Place]) -> Iterator[str]:
    """Of the breaks of one rule, whose unaccepted `places` these are."""
    yield from (break_key(place.path, place.quote) for place in places)
    if outcome.lacks_what_it_requires:
        yield break_key("", outcome.rule.require or outcome.rule.require_dependency[0])


def catches(root: Path) -> dict[str, dict[str, str]]:
    """By the key of each decision's card: the key of each break, and what saw it first."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    with suppress(OSError):
        for line in (own_folder(root) / _LOG).read_text("ascii", "replace").splitlines():
            match line.split():
                case [card, key, "check" | "edit" | "stop" as catcher]:
                    found[card].setdefault(key, catcher)
    return found


def note_catches(root: Path, catcher: Catcher, breaks: Iterable[tuple[str, str]]) -> None:
    """Each is the key of a card and that of a break. Where nothing can be written, only the count suffers."""
    if not (seen := sorted(set(breaks))):
        return
    known, folder = catches(root), own_folder(root)
    fresh = "".join(f"{card} {key} {catcher}\n" for card, key in seen if key not in known[card])
    # Outside git, a new folder of ours would mark the project's root.
    if fresh and (folder.parent != root or folder.is_dir()):
        with suppress(OSError):
            folder.mkdir(exist_ok=True)
            with (folder / _LOG).open("ab", buffering=0) as log:
                log.write(fresh.encode())
