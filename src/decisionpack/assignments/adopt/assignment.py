"""Having a model distil what a project has decided. Each verified entry waits for a person, as a proposal."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from decisionpack.assignments.adopt.material import Source, in_parts, map_of, settings_among, sources_of
from decisionpack.assignments.adopt.proposals import Proposals
from decisionpack.assignments.adopt.reply import SCHEMA, Reply
from decisionpack.assignments.adopt.verifier import Verifier
from decisionpack.assignments.evidence import Citations, parse_reply
from decisionpack.assignments.interface import Accepted, Assignment, Document, Part, Receipt, Taken
from decisionpack.binding.previews import Preview
from decisionpack.binding.work import Work
from decisionpack.formats.listing import describe_rules
from decisionpack.language.words import counted, joined, shortened
from decisionpack.limits import MAX_CORE_PROPOSALS, MAX_PROPOSALS
from decisionpack.model import Distillation, Entry, Stated, unique
from decisionpack.pack.plan_folders import all_plans
from decisionpack.plans.sources import Sources
from decisionpack.project import LedgerView, Project

# An agent can look around by itself, and a host shows it only so much of one result.
_MAP_BYTES = {"an agent": 3_000, "a model without tools": 30_000}
_SETTING_CHARACTERS = 6_000
_LONGEST_KNOWN_ORDER = 240


class Adoption(Assignment):
    """Of one plan's folder, or of the whole project. With `again`, what a model has read before is assigned too."""

    schema = SCHEMA
    nothing_left = "A model has read all that this project states, as it is now. `dpack adopt` shows what waits."

    def __init__(
        self, project: Project, ledger: LedgerView, plan: Sources | None = None, *, again: bool = False
    ) -> None:
        super().__init__(project, ledger)
        sources, self.unreadable = sources_of(project.root, [plan] if plan else all_plans(project, ledger))
        self._sources = {source.path: source for source in sources}
        self._read = set() if again else Proposals(project.root, ledger).versions_read
        self._work = Work(project.root)
        if not sources:
            self.nothing_left = "No document here states how the project is built. `dpack decide` records a decision."

    @property
    def unread(self) -> list[Source]:
        return [source for source in self._sources.values() if source.version not in self._read]

    def progress(self) -> dict[str, int]:
        return {"unread": len(self.unread), "waiting": len(Proposals(self.project.root, self.ledger).waiting)}

    def parts(self) -> list[Part]:
        """Parts are cut from all the material, so each keeps its number while others are being read."""
        parts: list[Part] = []
        for number, sources in enumerate(in_parts(list(self._sources.values())), 1):
            if unread := [Document(source.path, source.text) for source in sources if source.version not in self._read]:
                parts.append(Part(number, unread, () if parts else self._settings))
        return parts

    @cached_property
    def _settings(self) -> list[Document]:
        paths = settings_among(self._work.all_files)
        return [Document(path, self._work.text_if_any(path)[:_SETTING_CHARACTERS]) for path in paths]

    def facts(self, parts: Sequence[Part]) -> dict[str, Any]:
        return self._facts(parts, _MAP_BYTES["a model without tools"])

    def facts_for_an_agent(self, parts: Sequence[Part]) -> dict[str, Any]:
        return self._facts(parts, _MAP_BYTES["an agent"] if parts else 0)

    def _facts(self, parts: Sequence[Part], map_bytes: int) -> dict[str, Any]:
        proposals = Proposals(self.project.root, self.ledger)
        weight = sum(self._sources[document.path].weight for part in parts for document in part.documents)
        share = weight / max(sum(source.weight for source in self.unread), weight, 1)
        core = sum(proposal.core for proposal in proposals.waiting.values()) + self._standing_core
        return {
            "most": math.ceil((MAX_PROPOSALS - len(proposals.waiting)) * share),
            "most_core": max(MAX_CORE_PROPOSALS - core, 0),
            "decisions": [
                *map(_standing_one, self._standing),
                *(_known(name, proposal.text, proposal.places) for name, proposal in proposals.waiting.items()),
            ],
            "declined": [entry.question.source.text for entry in proposals.settled if not entry.binds],
            "map": map_of(self._work.all_files, map_bytes) if map_bytes else {},
        }

    @cached_property
    def _standing(self) -> list[Entry]:
        return [entry for entry in self.ledger.standing(whole=True) if entry.binds]

    @property
    def _standing_core(self) -> int:
        return sum(entry.is_core for entry in self._standing)

    def take(self, reply: Any, name: str, part: Part | None = None) -> Receipt:
        parsed, warnings = parse_reply(Reply, reply, name, "decisions")
        root, decisions, outdated = self.project.root, Taken(), Taken()
        citations = Citations(self._sources, f"{root.as_posix()}/", whose="the assignment")
        proposals = Proposals(root, self.ledger)
        verifier = Verifier(root, citations, proposals, self._standing, self.ledger.actor.name)
        verified = decisions.verified(parsed.decisions, "decisions", verifier.decision)
        preview = Preview(root, (rule for proposal in verified.values() for rule in proposal.rules))
        claims = outdated.verified(parsed.outdated, "outdated", verifier.outdated)
        outdated.accepted = [Accepted(index, name, "outdated", claim.why) for index, (name, claim) in claims.items()]
        taken_back = {name for name, _ in claims.values()}
        waiting = {name: proposal for name, proposal in proposals.waiting.items() if name not in taken_back}
        for index, proposal in verified.items():
            if earlier := verifier.settled_as(proposal):
                note = "A person has adopted or declined this already."
                decisions.accepted.append(
                    Accepted(index, earlier.id, "known", proposal.text, {"new": False, "note": note})
                )
            elif problem := _why_not(proposal, waiting, preview):
                decisions.rejected[index] = f"decisions[{index}]: {problem}"
            else:
                decisions.accepted.append(_accepted(index, proposal, waiting, preview))
                self._add(proposal, waiting, warnings)
        read = self._versions(list(map(citations.document_named, parsed.read)), part, warnings)
        self.ledger.record_distillation(
            Distillation(
                read=read,
                proposals=tuple(new for name, new in waiting.items() if new != proposals.waiting.get(name)),
                outdated=tuple(claim for name, claim in claims.values() if name not in proposals.waiting),
                ended=tuple(proposals.waiting.keys() - waiting.keys()),
            )
        )
        self._read.update(read)
        return Receipt({"decisions": decisions, "outdated": outdated}, list(unique(warnings)))

    def _add(self, proposal: Stated, waiting: dict[str, Stated], warnings: list[str]) -> None:
        """It takes the place of those that it restates, and gains their quotes and what they replace."""
        restated = [waiting.pop(name) for name in unique([proposal.proposal, *proposal.replaces]) if name in waiting]
        ended = {earlier.proposal for earlier in restated}
        places = {str(place): place for stated in (proposal, *restated) for place in stated.places}
        replaces = [name for stated in (proposal, *restated) for name in stated.replaces if name not in ended]
        proposal = proposal.but(other_places=tuple(places.values())[1:], replaces=unique(replaces))
        core = sum(other.core for other in waiting.values())
        core += sum(entry.is_core and entry.question.fingerprint not in replaces for entry in self._standing)
        if proposal.core and core >= MAX_CORE_PROPOSALS:
            warnings.append(f"At most {MAX_CORE_PROPOSALS} decisions are core, so {proposal.proposal} is not.")
            proposal = proposal.but(core=False)
        waiting[proposal.proposal] = proposal

    def _versions(self, named: Sequence[str], part: Part | None, warnings: list[str]) -> tuple[str, ...]:
        """A model that was given its documents can't have read others."""
        settings = {document.path for document in self._settings}
        if strangers := [path for path in named if path not in self._sources and path not in settings]:
            warnings.append(f"Not among the documents: {joined(strangers, most=5)}.")
        given = {document.path for document in part.documents} if part else self._sources
        return unique(self._sources[path].version for path in named if path in given)


def _known(name: str, order: str, places: Sequence[object]) -> dict[str, Any]:
    return {"id": name, "text": shortened(order, _LONGEST_KNOWN_ORDER), "at": list(map(str, places[:3]))}


def _standing_one(entry: Entry) -> dict[str, Any]:
    """With its scope and its checks, which end if it is replaced."""
    assert entry.decision
    held = {"paths": list(entry.question.paths), "checks": list(describe_rules(entry.decision.rules))}
    return _known(entry.id, entry.answer or "", entry.question.places) | {key: held[key] for key in held if held[key]}


def _why_not(proposal: Stated, waiting: dict[str, Stated], preview: Preview) -> str:
    if preview.lacks_what_it_requires(proposal.rules):
        return (
            "no file has today what its rule requires, so the code doesn't follow it. Leave the decision out if it is "
            "stale. Otherwise correct the rule, or send the decision without it."
        )
    if len(waiting) >= MAX_PROPOSALS and waiting.keys().isdisjoint([proposal.proposal, *proposal.replaces]):
        return f"{counted(MAX_PROPOSALS, 'proposal')} wait already, which is the limit. Leave it out."
    return ""


def _accepted(index: int, proposal: Stated, waiting: dict[str, Stated], preview: Preview) -> Accepted:
    is_new = proposal.proposal not in waiting
    details: dict[str, Any] = {"new": is_new}
    if restated := [name for name in (proposal.proposal, *proposal.replaces) if name in waiting]:
        details["replaced"] = list(unique(restated))
    if proposal.rules:
        details["today"] = preview.of(proposal.rules)
    if doubt := preview.doubt_about(proposal):
        details["doubt"] = doubt
    return Accepted(index, proposal.proposal, "new" if is_new else "known", proposal.text, details)
