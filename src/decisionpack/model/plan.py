"""What every plan reader returns."""

from collections.abc import Iterator

from decisionpack.model.base import Location, Model, Severity


class Module(Model):
    module_id: str
    depends_on: tuple[str, ...] = ()
    locations: tuple[Location, ...] = ()


class Gap(Model):
    gap_type: str
    description: str
    severity: Severity
    locations: tuple[Location, ...] = ()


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


class Plan(Model):
    modules: tuple[Module, ...] = ()
    chains: tuple[Chain, ...] = ()
    findings: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()

    def gaps(self) -> Iterator[tuple[Chain, Gap]]:
        return ((chain, gap) for chain in self.chains for gap in chain.gaps)

    def module_ids(self) -> tuple[str, ...]:
        """Every module that the plan names, declared or not."""
        names = [module.module_id for module in self.modules]
        names += [chain.module_id for chain in self.chains]
        names += [name for finding in self.findings for name in finding.affected_modules]
        return tuple(name for name in dict.fromkeys(names) if name)
