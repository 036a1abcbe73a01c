"""What rules would flag today, for a person to see before choosing them."""

from collections.abc import Iterable, Sequence

from decisionpack.binding.rule_check import Outcome, each_alone, run_rules, without
from decisionpack.binding.work import Work
from decisionpack.language.words import counted, joined
from decisionpack.model import Decision, Location, Option, Rule
from decisionpack.project import Project

_PLACES_NAMED = 4


class Preview:
    """One pass over the code for all of `rules`."""

    def __init__(self, project: Project, rules: Iterable[Rule]) -> None:
        # A server has no checkout of another project.
        self._run = run_rules(rules if project.root.is_dir() else (), Work(project.root))

    def places(self, rules: Sequence[Rule]) -> list[Location]:
        return [place for outcome in self._outcomes(rules) for place in outcome.places]

    def _outcomes(self, rules: Sequence[Rule]) -> list[Outcome]:
        return [self._run.outcomes[rule] for rule in each_alone(rules) if rule in self._run.outcomes]

    def unaccepted(self, decision: Decision) -> list[Location]:
        outcomes = self._outcomes(decision.rules)
        return [place for outcome in outcomes for place in without(outcome.places, decision.accepted)]

    def of(self, rules: Sequence[Rule]) -> str:
        if not (outcomes := self._outcomes(rules)):
            return ""
        found = []
        if places := self.places(rules):
            named = (
                place.path if place.path.endswith(place.quote) else f"{place} “{place.quote[:60]}”" for place in places
            )
            found.append(f"flags {counted(len(places), 'place')}: {joined(named, most=_PLACES_NAMED)}")
        if any(outcome.lacks_what_it_requires for outcome in outcomes):
            found.append("fails, since no file has what is required")
        unread = f" {counted(len(self._run.unread), 'file')} could not be read." if self._run.unread else ""
        if not found and not any(outcome.covered for outcome in outcomes):
            return "Today this applies to no file."
        return f"Today this {' and '.join(found) or 'flags nothing'}.{unread}"


def of_options(project: Project, options: Sequence[Option]) -> list[str]:
    """One text for each option, empty where it has no rule."""
    preview = Preview(project, (rule for option in options for rule in option.rules))
    return [preview.of(option.rules) for option in options]
