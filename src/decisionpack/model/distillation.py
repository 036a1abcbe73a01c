"""What a model made of a project's documents. None of it binds until a person adopts it."""

from decisionpack.model.base import Location, Model
from decisionpack.model.decision import Stated


class Outdated(Model):
    """A model's claim that the standing decision with the permanent id `decision` no longer holds."""

    decision: str
    why: str
    evidence: tuple[Location, ...]


class Distillation(Model):
    """One reply, or a person's word on one.

    `read` are digests of documents. `ended` are ids: of proposals that later ones restate, and of decisions that a
    person keeps, though a model called them outdated.
    """

    read: tuple[str, ...] = ()
    proposals: tuple[Stated, ...] = ()
    outdated: tuple[Outdated, ...] = ()
    ended: tuple[str, ...] = ()
