"""What a model said about a change and one decision."""

from typing import Literal

from decisionpack.model.base import Location, Model

Ruling = Literal["kept", "broken", "untouched"]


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
