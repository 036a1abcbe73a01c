"""Who raises which question. A question stays open while anyone still does."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

from sqlalchemy import select

from decisionpack.ledger.history import Change
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.schema import raisings


class Raiser(NamedTuple):
    """One branch of one checkout. `owner` is the agent's token that it was read through, if any."""

    owner: str
    checkout: str
    branch: str = ""

    def __str__(self) -> str:
        """As it is stored. Neither a token's name nor a branch's can hold these separators."""
        return (f"{self.owner}\t" if self.owner else "") + self.checkout + (f"\n{self.branch}" if self.branch else "")

    @classmethod
    def parse(cls, stored: str) -> Self:
        owner, _, place = stored.rpartition("\t")
        checkout, _, branch = place.partition("\n")
        return cls(owner, checkout, branch)


class Raisings:
    """The questions of one plan as one raiser sees them, by permanent id."""

    def __init__(
        self,
        queries: Queries,
        raiser: Raiser,
        plan: str,
        gone_checkouts: Collection[str],
        live_branches: Collection[str] | None = None,
    ) -> None:
        self._raiser, self._plan = raiser, plan
        self._gone_checkouts = set(gone_checkouts)
        self._live_branches = None if live_branches is None else set(live_branches)
        # Whether this raiser still raises each question that it ever did.
        self.own: dict[str, bool] = {}
        self.by_others: set[str] = set()
        # From an agent's token: what another token raises, and what a person ever did.
        self.protected: set[str] = set()
        self.in_this_checkout: set[str] = set()
        # Of the same plan elsewhere: what has left it there, and what raisers that are gone still hold.
        self.retired: set[str] = set()
        self._abandoned_by: dict[Raiser, set[str]] = defaultdict(set)
        columns = raisings.c["checkout", "plan", "question", "active"]
        for stored, its_plan, uid, active in queries.connection.execute(
            select(*columns).filter_by(project=queries.project)
        ):
            self._add(Raiser.parse(stored), its_plan == plan, uid, active)
        self.abandoned: set[str] = set().union(*self._abandoned_by.values())

    def changes(self, present: Sequence[str], missing: Sequence[str]) -> list[Change]:
        """The events after which this raiser raises `present`, and those that are gone no longer speak."""
        raised = [uid for uid in present if not self.own.get(uid)]
        dropped = [uid for uid in missing if self.own.get(uid)]
        moves = [(self._raiser, raised, dropped)]
        moves += [
            (gone, [], sorted(uids.intersection([*present, *missing]))) for gone, uids in self._abandoned_by.items()
        ]
        return [
            Change(
                "plan_read", None, {"key": {"checkout": str(who), "plan": self._plan}, "raised": new, "dropped": old}
            )
            for who, new, old in moves
            if new or old
        ]

    def _add(self, other: Raiser, is_this_plan: bool, uid: str, active: bool) -> None:
        if is_this_plan and other == self._raiser:
            self.own[uid] = active
            return
        if is_this_plan and other.checkout == self._raiser.checkout:
            self.in_this_checkout.add(uid)
        if self._raiser.owner not in ("", other.owner) and (active or not other.owner):
            self.protected.add(uid)
        if active and not self._is_gone(other, is_this_plan):
            self.by_others.add(uid)
        elif is_this_plan:
            (self._abandoned_by[other] if active else self.retired).add(uid)

    def _is_gone(self, other: Raiser, is_this_plan: bool) -> bool:
        """An agent's token speaks only for itself. A person speaks for the agents in their checkout too."""
        us = self._raiser
        if us.owner and other.owner != us.owner:
            return False
        if other.checkout != us.checkout:
            return other.checkout in self._gone_checkouts
        # No branch: a detached head, or a release that kept none. The next reading of that plan replaces it.
        if other.branch in ("", us.branch):
            return is_this_plan
        return self._live_branches is not None and other.branch not in self._live_branches
