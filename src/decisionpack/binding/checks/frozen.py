"""`frozen`: files that exist may not be changed, renamed or deleted, as with applied migrations."""

from collections.abc import Iterator
from hashlib import sha256
from itertools import zip_longest

from decisionpack.binding.checks.interface import File, Hit, Rule
from decisionpack.formats.globs import Scope

_LONGEST_LINE = 150


class FrozenCheck:
    def __init__(self, rule: Rule) -> None:
        self._frozen = Scope(rule.frozen)

    def reads(self, path: str) -> bool:
        return self._frozen.holds(path)

    def hits(self, file: File) -> Iterator[Hit]:
        """No text breaks it by itself. See `first_change`."""
        return iter(())


def first_change(before: bytes, after: bytes) -> Hit | None:
    """Line endings alone are no change. The quote names the whole content, so accepting one edit accepts no other."""
    for number, (old, new) in enumerate(zip_longest(before.splitlines(), after.splitlines()), 1):
        if old != new:
            line = (new or old or b"").decode(errors="replace").strip()[:_LONGEST_LINE]
            version = sha256(b"\n".join(after.splitlines())).hexdigest()[:8]
            return Hit(number, f"{line} (edit {version})".strip())
    return None
