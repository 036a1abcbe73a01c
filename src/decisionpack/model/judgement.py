"""What a model said about a change and one decision."""

from typing import Literal

from decisionpack.model.base import Location, Model, fingerprint

Ruling = Literal["kept", "broken", "untouched"]


class QuotedLine(Model):
    """A changed line that breaks a decision, while its file has more copies of it than `copies_before` the change.

    One that `was_removed` does while the file has fewer. Where a line only moved, the copies are those whose
    neighbours give the digest `setting`.
    """

    place: Location
    was_removed: bool = False
    copies_before: int = 0
    setting: str = ""

    @property
    def key(self) -> str:
        return fingerprint(self.place.path, self.place.quote, f"{self.was_removed} {self.copies_before} {self.setting}")


class Judgement(Model):
    """`subject` is a digest of the decision's words. `read` and `cited` are digests of pieces of the change.

    `quoted` are digests of the changed lines that the evidence names.
    """

    subject: str
    id: str
    verdict: Ruling
    why: str = ""
    evidence: tuple[Location, ...] = ()
    read: tuple[str, ...] = ()
    cited: tuple[str, ...] = ()
    quoted: tuple[str, ...] = ()
    by: str = ""
    # A person found that the quoted lines break nothing.
    overruled: bool = False
    # The evidence, so that it can be found in any checkout; and the keys of earlier such lines that this one ends.
    # Both are None in a verdict of format 2.
    lines: tuple[QuotedLine, ...] | None = None
    clears: tuple[str, ...] | None = None
