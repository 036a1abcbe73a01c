"""What every plan reader returns."""

from collections.abc import Iterator

from pydantic import Field

from decisionpack.model.base import Location, Model, Severity, fingerprint


class Module(Model):
    module_id: str
    depends_on: tuple[str, ...] = ()
    locations: tuple[Location, ...] = ()


class Gap(Model):
    """`refs` name what a gap that we found ourselves is about. `identity` is its fingerprint, where words won't do."""

    gap_type: str
    description: str
    severity: Severity
    locations: tuple[Location, ...] = ()
    refs: tuple[str, ...] = ()
    identity: str = ""


class Chain(Model):
    """A story, and what is missing between it and the work that delivers it."""

    story_id: str
    module_id: str
    chain_status: str = ""
    gaps: tuple[Gap, ...] = ()


class Finding(Model):
    """An unresolved remark on a plan, by a reviewer or by one of our own checks."""

    finding_id: str
    category: str
    description: str
    severity: Severity
    review_type: str = ""
    title: str = ""
    suggestion: str = ""
    affected_modules: tuple[str, ...] = ()
    locations: tuple[Location, ...] = ()
    # The rest is set only by our own checks, which always give an `identity`.
    identity: str = ""
    kind: str = ""
    alternatives: tuple[str, ...] = ()
    suggested_at: str = ""
    refs: tuple[str, ...] = ()


class Statement(Model):
    """Something that a module asserts. `topic` is the heading or question that it stands under."""

    module: str
    text: str
    topic: str = ""
    location: Location
    # An answer leans on its question, which is then part of what it says.
    is_an_answer: bool = False
    id: str = ""
    # For a decision in the role of a statement: its question's permanent id, and the modules that it reaches.
    decision: str = ""
    scope: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The same wherever in its module the statement stands."""
        return fingerprint(self.module, self.text)

    @property
    def name(self) -> str:
        return self.id or (self.location.path if self.decision else str(self.location))


class SetAside(Model):
    """Something that looks settled, and is not asked. `why` is the evidence."""

    text: str
    locations: tuple[Location, ...]
    why: str


class Plan(Model):
    """`unread` maps each file that could not be read to the reason, and `not_read` each that was passed over."""

    modules: tuple[Module, ...] = ()
    chains: tuple[Chain, ...] = ()
    findings: tuple[Finding, ...] = ()
    statements: tuple[Statement, ...] = ()
    files: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    unread: dict[str, str] = Field(default_factory=dict)
    set_aside: tuple[SetAside, ...] = ()
    not_read: dict[str, str] = Field(default_factory=dict)

    def joined_with(self, other: "Plan") -> "Plan":
        declared = {module.module_id for module in self.modules}
        other = other.but(modules=tuple(module for module in other.modules if module.module_id not in declared))
        lists = {name: getattr(self, name) + getattr(other, name) for name, value in self if isinstance(value, tuple)}
        return self.but(**lists, unread=self.unread | other.unread, not_read=self.not_read | other.not_read)

    def gaps(self) -> Iterator[tuple[Chain, Gap]]:
        return ((chain, gap) for chain in self.chains for gap in chain.gaps)

    def module_ids(self) -> tuple[str, ...]:
        """Every module that the plan names, declared or not."""
        names = [module.module_id for module in self.modules]
        names += [chain.module_id for chain in self.chains]
        names += [name for finding in self.findings for name in finding.affected_modules]
        return tuple(name for name in dict.fromkeys(names) if name)
