"""A defect in a plan that has one sensible fix. It is work for an agent, and no question."""

from decisionpack.model.base import Location, Model, unique

MEND_PREFIX = "M-"


class Mend(Model):
    """Its paths are relative to the project's root.

    `copies` counts each quote in its document, so that a twin elsewhere doesn't keep a mend open. `fix` are quotes
    that show it done, where that only added words.
    """

    id: str
    what: str
    evidence: tuple[Location, ...]
    copies: tuple[int, ...]
    modules: tuple[str, ...] = ()
    fix: tuple[Location, ...] = ()
    # The ledger writes these: the model that reported it, and the person who turned it down.
    by: str = ""
    turned_down_by: str = ""
    reason: str = ""

    @property
    def places(self) -> tuple[str, ...]:
        return unique(map(str, self.evidence))
