"""The Decision Pack's own inputs: `global_flow.json`, `traceability.json` and the reviews' `findings.json`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from decisionpack.formats.json_text import parse_json
from decisionpack.formats.loose import Fields, bare, severity_named, snake
from decisionpack.language.mentions import ModuleNames
from decisionpack.language.words import folded
from decisionpack.model import Chain, Finding, Gap, Plan, Severity, fingerprint, unique
from decisionpack.plans.files import GLOBAL_FLOW, TRACEABILITY, File
from decisionpack.plans.module_graph import read_modules

_GAP_TYPES = (
    "missing_screen",
    "missing_endpoint",
    "missing_db_model",
    "missing_flow_node",
    "orphan_endpoint",
    "orphan_screen",
)
_CATEGORIES = ("inconsistency", "ambiguity", "missing", "conflict", "risk")
_SUGGESTION_KEYS = ("recommended_fix", "suggested_fix", "proposed_fix", "recommendation", "suggestion", "fix")


def read_pipeline(files: Mapping[str, File]) -> Plan:
    return _Reader(files).read()


class _Reader:
    def __init__(self, files: Mapping[str, File]) -> None:
        self._sources = files
        self._warnings: list[str] = []
        self._declared: set[str] = set()
        self._spellings: dict[str, str] = {}

    def read(self) -> Plan:
        traceability, flow = self._open(TRACEABILITY), self._open(GLOBAL_FLOW)
        modules = read_modules(flow)
        self._compare_count(flow, "total_modules", len(flow.items("modules")))
        self._spellings = {folded(module.module_id): module.module_id for module in modules}
        self._declared = {module.module_id for module in modules}
        modules = [module.but(depends_on=unique(map(self._dependency, module.depends_on))) for module in modules]
        chains = self._chains(traceability)
        names = ModuleNames([*self._spellings.values(), *(chain.module_id for chain in chains)])
        reviews = [file for file in self._sources if file not in (TRACEABILITY, GLOBAL_FLOW)]
        findings = [finding for file in reviews for finding in self._findings(file, names)]
        return Plan(
            modules=tuple(modules),
            chains=tuple(chains),
            findings=tuple(findings),
            files=(TRACEABILITY, GLOBAL_FLOW, *reviews),
            warnings=unique(self._warnings),
        )

    def _open(self, file: str) -> Fields:
        source = self._sources[file].text()
        self._warnings += source.warnings
        return Fields(parse_json(source), file)

    def _module(self, name: str) -> str:
        return name if name in self._declared else self._spellings.get(folded(name), name)

    def _dependency(self, name: str) -> str:
        """`auth.users` and `auth (for tokens)` are dependencies on auth."""
        owner = self._module(re.split(r"[.:/(]", name)[0].strip())
        return owner if self._module(name) not in self._declared and owner in self._declared else self._module(name)

    def _chains(self, document: Fields) -> list[Chain]:
        items = document.items("chains", required=True)
        chains = [self._chain(Fields(item, document.file, place)) for place, item in items]
        listed = [gap for chain in chains for gap in chain.gaps if gap.gap_type != "incomplete_chain"]
        if isinstance(document.get("summary"), dict):
            summary = Fields(document.get("summary"), document.file, "summary")
            self._compare_count(summary, "total_gaps", len(listed))
            self._compare_count(summary, "critical_gaps", sum(gap.severity == "critical" for gap in listed))
        if document.get("gaps") and not listed:
            raise document.error("gaps", "gaps are listed outside any chain", "Move each into its chain's `gaps`.")
        return chains

    def _chain(self, fields: Fields) -> Chain:
        status = snake(fields.text("chain_status", "status"))
        if not status and "gaps" not in map(bare, fields.raw):
            raise fields.missing("chain_status")
        story = fields.text("story_id", "story")
        gaps = [self._gap(item, place, fields) for place, item in fields.items("gaps")]
        if not gaps and status not in ("", "complete", "completed", "ok"):
            severity: Severity = "critical" if status == "broken" else "warning"
            description = f"The chain of {story or 'a story'} is {status}, but it lists no gap"
            gaps = [
                Gap(
                    gap_type="incomplete_chain",
                    description=description,
                    severity=severity,
                    locations=(fields.location,),
                )
            ]
        module = self._module(fields.text("module_id", "module"))
        return Chain(story_id=story, module_id=module, chain_status=status, gaps=tuple(gaps))

    def _gap(self, item: Any, place: str, chain: Fields) -> Gap:
        fields = Fields({"description": item} if isinstance(item, str) else item, chain.file, place)
        fields.line = getattr(item, "line", chain.line)
        description = fields.text("description", "details", "message", "title")
        if not description and not fields.text("gap_type", "type"):
            raise fields.missing("description")
        return Gap(
            gap_type=self._known(fields, ("gap_type", "type"), _GAP_TYPES),
            description=description,
            severity=self._severity(fields),
            locations=(fields.location,),
        )

    def _findings(self, file: str, names: ModuleNames) -> list[Finding]:
        document = self._open(file)
        review = snake(document.text("review_type")) or Path(file).parent.name
        items = [Fields(item, file, place) for place, item in document.items("findings", required=True)]
        return [self._finding(fields, review, names) for fields in items if not self._is_resolved(fields)]

    def _is_resolved(self, fields: Fields) -> bool:
        if fields.get("resolved") is None:
            return bare(str(fields.get("status"))) in ("resolved", "fixed", "closed")
        if fields.flag("resolved") is None:
            self._warn(fields, "resolved", f"{fields.get('resolved')!r} is neither true nor false; taken as unresolved")
        return bool(fields.flag("resolved"))

    def _finding(self, fields: Fields, review: str, names: ModuleNames) -> Finding:
        title = fields.text("title", "summary")
        description = fields.text("description", "details", "message", "issue") or title
        finding_id = fields.text("finding_id", "id")
        if not description and not finding_id:
            raise fields.missing("description")
        modules = unique(map(self._module, fields.names("affected_modules", "modules", "module_id", "module")))
        return Finding(
            finding_id=finding_id or f"UNNAMED-{fingerprint(description)[:6]}",
            category=self._known(fields, ("category", "type"), _CATEGORIES),
            description=description,
            severity=self._severity(fields),
            review_type=review,
            title="" if title == description else title,
            suggestion=fields.text(*(key for key in _SUGGESTION_KEYS if not isinstance(fields.get(key), dict | bool))),
            affected_modules=modules or names.named_in(description),
            locations=(fields.location,),
        )

    def _known(self, fields: Fields, keys: tuple[str, ...], known: tuple[str, ...]) -> str:
        word = fields.text(*keys)
        match = next((name for name in known if bare(name) == bare(word)), None)
        if word and not match:
            self._warn(fields, keys[0], f"unknown value {word!r}; it still gets its question")
        return match or snake(word) or "unspecified"

    def _severity(self, fields: Fields) -> Severity:
        word = fields.text("severity", "priority")
        severity = severity_named(word)
        if word and not severity:
            self._warn(fields, "severity", f"unknown value {word!r}; taken as a warning")
        return severity or "warning"

    def _compare_count(self, fields: Fields, name: str, found: int) -> None:
        if fields.count(name) not in (None, found):
            self._warn(fields, name, f"says {fields.count(name)}, but the file lists {found}; the list is used")

    def _warn(self, fields: Fields, name: str, problem: str) -> None:
        self._warnings.append(f"{fields.file}:{fields.line}: {fields.place_of(name)}: {problem}.")
