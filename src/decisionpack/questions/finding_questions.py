"""Questions about a review's unresolved findings."""

from dataclasses import dataclass, field

from decisionpack.language.clauses import sentences
from decisionpack.language.words import joined, lower_first, sentence, shortened
from decisionpack.limits import MAX_OPTIONS
from decisionpack.model import ConflictType, Finding, Option, Question, Recommendation
from decisionpack.questions import open_points
from decisionpack.questions.advice import split_advice, with_advice
from decisionpack.questions.alternatives import find_alternatives, yes_or_no
from decisionpack.questions.classify import conflict_type, layers_of
from decisionpack.questions.setting import Draft, Setting, quote, readable, where
from decisionpack.questions.side_options import best_supported, recommend_side, side_options
from decisionpack.questions.sides import find_disagreement

_CATEGORIES = ("conflict", "inconsistency", "ambiguity", "missing", "risk")
_LONGEST_OPENING = 300


@dataclass
class _Case:
    """One finding, and what drafting its options has learned about it."""

    finding: Finding
    text: str
    setting: Setting
    values: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    conflict_type: ConflictType | None = None

    @property
    def place(self) -> str:
        return where(self.finding.affected_modules)

    @property
    def gist(self) -> str:
        return quote(self.text or self.finding.finding_id)

    def draft(self, ask: str, options: list[Option], recommendation: Recommendation | None = None) -> Draft:
        opening = self.text or f"Finding {self.finding.finding_id} has no description"
        if len(opening) > _LONGEST_OPENING:
            opening = self.finding.title or next((part.text for part in sentences(opening)), opening)
        opening = sentence(shortened(opening, _LONGEST_OPENING))
        return Draft(opening if opening.endswith(("?", "？")) else f"{opening} {ask}", tuple(options), recommendation)

    def first_if_critical(self, reason: str) -> Recommendation | None:
        return Recommendation(option=0, reason=reason) if self.finding.severity == "critical" else None


def finding_question(finding: Finding, fingerprint: str, setting: Setting) -> Question:
    text, advice = split_advice(readable(finding.description))
    case = _Case(finding, text, setting)
    modules = finding.affected_modules
    draft = with_advice(_draft(case), readable(finding.suggestion) or advice, text, modules, case.values)
    case.left_out += [value for value in case.values if not any(value in option.label for option in draft.options)]
    kind = case.conflict_type or conflict_type(f"{finding.title} {text}", finding.category)
    return draft.about(finding.but(identity=fingerprint), _context(case), kind, layers_of(text, kind))


def _context(case: _Case) -> list[str]:
    finding = case.finding
    category = finding.category if finding.category in _CATEGORIES else f"unknown category “{finding.category}”"
    origin = f"{finding.review_type or 'Finding'} {finding.finding_id} ({category}, {finding.severity})"
    lines = [f"{origin}: {' '.join(filter(None, (sentence(finding.title), finding.description)))}"]
    if finding.suggestion:
        lines.append(f"The reviewer suggests: {finding.suggestion}")
    if finding.affected_modules:
        lines.append(f"It affects {case.place}. {case.setting.who_depends_on(finding.affected_modules)}".strip())
    if case.left_out:
        lines.append(f"Also named, and open to your own answer: {joined(case.left_out, most=50)}.")
    return lines


def _draft(case: _Case) -> Draft:
    category = case.finding.category
    if category in ("conflict", "inconsistency"):
        return _by_sides(case) or _by_alternatives(case) or _unnamed_sides(case)
    if category == "ambiguity":
        return _by_alternatives(case) or _by_sides(case, sure_only=True) or _by_yes_or_no(case) or _vague(case)
    if category == "missing":
        listed = " whether " in case.text or "?" in case.text or "(" in case.text
        return (_by_alternatives(case) if listed else None) or _missing(case)
    if category == "risk":
        return _risk(case)
    found = _by_sides(case, sure_only=True) or _by_alternatives(case)
    return found or (_missing(case) if open_points.missing_thing(case.text) else _remark(case))


def _by_sides(case: _Case, *, sure_only: bool = False) -> Draft | None:
    modules = case.finding.affected_modules
    found = find_disagreement(case.text, modules)
    if not found or (sure_only and not all(side.value or side.holders for side in found.sides)):
        return None
    sides, rest = best_supported(found)
    options = side_options(case.text, found, sides, modules, case.setting)
    if len({side.value or side.clause for side in sides}) < len(sides):
        return None
    case.values = [side.value for side in sides]
    case.left_out = [side.value or side.clause for side in rest]
    case.conflict_type = found.rivals.conflict_type if found.rivals else None
    return case.draft("Which should hold?", options, recommend_side(sides, options, case.setting))


def _by_alternatives(case: _Case) -> Draft | None:
    found = find_alternatives(case.text)
    if not found:
        return None
    case.values, case.left_out = list(found.choices[:MAX_OPTIONS]), list(found.choices[MAX_OPTIONS:])
    labels = [f"Use {quote(choice)} in {case.place}" for choice in case.values]
    if found.stem:
        labels = [f"Specify that {_mid_sentence(found.stem)} {choice}" for choice in case.values]
    options = [Option(label=label, impact=f"{case.place} must state this and be built to it.") for label in labels]
    return case.draft("Which is meant?", options)


def _mid_sentence(words: str) -> str:
    """A capitalised plural is an ordinary noun; another capitalised word may be a name."""
    first = words.split()[0]
    return words[0].lower() + words[1:] if first.istitle() and first.endswith("s") else lower_first(words)


def _by_yes_or_no(case: _Case) -> Draft | None:
    point = yes_or_no(case.text)
    if not point:
        return None
    if point.endswith("?"):
        labels = [f"Specify “{word}” in {case.place}: {point}" for word in ("yes", "no")]
    else:
        labels = [f"Specify that {point}", f"Rule out that {point}"]
    impacts = (f"{case.place} must state this and support it.", f"{case.place} must state that it is not so.")
    return case.draft(
        "Is it so?", [Option(label=label, impact=text) for label, text in zip(labels, impacts, strict=True)]
    )


def _unnamed_sides(case: _Case) -> Draft:
    modules = case.finding.affected_modules
    options = [
        Option(
            label=f"Make {joined(name for name in modules if name != module)} follow what {module} specifies",
            impact=f"{module} stays as planned and settles {case.gist}.",
        )
        for module in (modules[: MAX_OPTIONS - 1] if len(modules) > 1 else ())
    ]
    if not options:
        label = f"Make {case.place} consistent, keeping the version that most of it already uses"
        options.append(Option(label=label, impact=f"The places that differ must change, which settles {case.gist}."))
    return case.draft("Which should hold?", [*options, _state(case, f"the rule that {case.place} must follow")])


def _vague(case: _Case) -> Draft:
    term, thing = open_points.vague_term(case.text), open_points.missing_thing(case.text)
    if term and len(term.split()) <= 5:
        thing = f"what “{term}” means"
    label = f"Drop the unclear requirement in {case.gist}"
    if term:
        label = f"Drop the requirement that depends on {quote(term)} from {case.place}"
    drop = Option(label=label, impact=f"{case.place} is built without it, so nobody has to guess.", effect="drop")
    return case.draft("What should it be?", [drop, _state(case, thing or f"the exact rule behind {case.gist}")])


def _missing(case: _Case) -> Draft:
    thing = open_points.missing_thing(case.text)
    left_out = "No work now. It is left out on purpose, and agents must not invent it."
    if thing and not open_points.needs_a_value(thing):
        add = Option(label=f"In {case.place}, add {thing}", impact=f"More to design and build in {case.place}.")
        without = Option(label=f"Build {case.place} without {thing}", impact=left_out)
        recommendation = case.first_if_critical("The review rates its absence as critical.")
        return case.draft("What should happen?", [add, without], recommendation)
    which = f"to set {thing} in" if thing else f"behind {case.gist} from"
    drop = Option(label=f"Drop the requirement {which} {case.place}", impact=left_out, effect="drop")
    return case.draft("What should it be?", [drop, _state(case, thing or f"the rule that settles {case.gist}")])


def _state(case: _Case, thing: str) -> Option:
    return Option(label=f"State {thing}", impact=f"{case.place} must be built to what you state.", asks_for=thing)


def _risk(case: _Case) -> Draft:
    safeguard = open_points.absent_safeguard(case.text)
    if safeguard and len(safeguard.split()) <= 6 and "SLA" not in safeguard:
        remedy = f"Add the missing {safeguard} to {case.place}, which removes the risk {case.gist}"
    elif single := open_points.single_point(case.text):
        remedy = f"Give the {single} a standby that {case.place} can switch to"
    else:
        remedy = f"Change the design of {case.place} before release to remove the risk {case.gist}"
    options = [
        Option(label=remedy, impact=f"More work in {case.place} now, and the risk is gone at release."),
        Option(
            label=f"Keep the design of {case.place}, and add an alert and a recovery plan for this case",
            impact=f"A little work. It can still happen, but is noticed and handled: {case.gist}.",
        ),
        Option(
            label=f"Accept the risk in {case.place}, and list it as a known limit",
            impact=f"No work, and nothing guards against it: {case.gist}.",
            effect="accept_risk",
        ),
    ]
    return case.draft("What should happen?", options, case.first_if_critical("The review rates this risk as critical."))


def _remark(case: _Case) -> Draft:
    options = [
        Option(label=f"Change {case.place} before release to remove {case.gist}", impact=f"More work in {case.place}."),
        Option(
            label=f"Keep {case.place} as planned, and list it as a known limit", impact=f"It stays so: {case.gist}."
        ),
    ]
    return case.draft("What should happen?", options, case.first_if_critical("The review rates it as critical."))
