"""What the ledger remembers about the runs over one plan."""

from typing import Literal

from pydantic import Field

from decisionpack.model.base import ConflictType, Model
from decisionpack.model.question import Question

PackStatus = Literal["not_started", "running", "paused", "completed", "failed"]


class PackKey(Model):
    """One plan in one checkout. `plan` is relative to the checkout, so it is the same in every worktree."""

    checkout: str
    plan: str


class Intervention(Model):
    id: str
    agent_id: str
    type: str
    message: str


class Verdict(Model):
    """A model's claim that the statements with the keys `a` and `b` conflict. It only raises a question."""

    a: str
    b: str
    why: str
    conflict_type: ConflictType
    by: str


class PackState(Model):
    """The tracker. `only_modules` is what retrofit mode asked for, and `active_modules` what the run covers."""

    key: PackKey
    status: PackStatus = "not_started"
    checkpoint: str = ""
    out: str = ""
    documents: tuple[str, ...] = ()
    only_modules: tuple[str, ...] = ()
    active_modules: tuple[str, ...] = ()
    interventions: tuple[Intervention, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    # The branch of the last run.
    branch: str = ""
    # The project's settings say which documents make the plan. Before they could, only this tracker knew.
    in_settings: bool = False
    # The fingerprints of the points that reviews raised, and the digests of the documents that a model has read.
    points: tuple[str, ...] = ()
    reviewed: tuple[str, ...] = ()


class Reading(Model):
    """What one pass over a plan raised, and what it can't speak for."""

    key: PackKey
    questions: tuple[Question, ...]
    # Fingerprints of items that are still in the plan but outside `only_modules`.
    left_out: tuple[str, ...] = ()
    only_modules: tuple[str, ...] = ()
    unread_files: tuple[str, ...] = ()
    # Files that still exist but were not part of this reading, such as a document that only another run named.
    unvisited_files: tuple[str, ...] = ()
    # Deleted worktrees no longer keep a question open.
    gone_checkouts: tuple[str, ...] = ()
    branch: str = ""
    # The branches of this checkout that still keep their questions open; None when that is not known.
    live_branches: tuple[str, ...] | None = None


class Review(Model):
    """A model's verified points. `overlaps` names, for a point, the questions that quote one of its lines."""

    key: PackKey
    points: tuple[Question, ...] = ()
    overlaps: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    read: tuple[str, ...] = ()
