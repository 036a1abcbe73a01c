"""What rules would flag today, for a person to see before choosing them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from decisionpack.binding.checks.interface import Place
from decisionpack.binding.rule_check import Outcome, RuleRun, each_alone, run_rules
from decisionpack.binding.work import Work
from decisionpack.formats.globs import matcher
from decisionpack.formats.rules import unusable_among
from decisionpack.git.folders import repositories_in
from decisionpack.language.words import counted, is_printable, joined, reads_as_a_question
from decisionpack.model import Decision, Location, Rule, Stated
from decisionpack.plans.vocabulary import marks_an_assumption

_PLACES_NAMED = 4
# More breaks than this are seldom leftovers.
_MANY_PLACES = 10


def run_usable(rules: Iterable[Rule], work: Work) -> tuple[RuleRun, dict[Rule, str]]:
    """Also returns the rules that could not be run, and why."""
    wanted = list(each_alone(rules))
    unusable = unusable_among(wanted)
    return run_rules((rule for rule in wanted if rule not in unusable), work), unusable


def accepted_by(decision: Decision) -> list[Place]:
    return [Place(place.path, place.line, place.quote) for place in decision.accepted]


class Preview:
    """One pass over the code for all of `rules`."""

    def __init__(self, root: Path, rules: Iterable[Rule]) -> None:
        # A server has no checkout of another project.
        self._work = Work(root)
        self._run = run_usable(rules if root.is_dir() else (), self._work)[0]

    def places(self, rules: Sequence[Rule]) -> list[Location]:
        return [Location(**place._asdict()) for outcome in self._outcomes(rules) for place in outcome.places]

    def _outcomes(self, rules: Sequence[Rule]) -> list[Outcome]:
        return [self._run.outcomes[rule] for rule in each_alone(rules) if rule in self._run.outcomes]

    def unaccepted(self, decision: Decision) -> list[Place]:
        outcomes = self._outcomes(decision.rules)
        return [place for outcome in outcomes for place in outcome.unaccepted(accepted_by(decision), self._work)]

    def why_not_run(self, rules: Sequence[Rule]) -> str:
        return next((f"A rule was not run. {one.not_run}" for one in self._outcomes(rules) if one.not_run), "")

    def lacks_what_it_requires(self, rules: Sequence[Rule]) -> bool:
        return any(outcome.lacks_what_it_requires for outcome in self._outcomes(rules))

    def doubt_about(self, stated: Stated) -> str:
        """Why a person should look twice before adopting it. Empty for most."""
        if any(marks_an_assumption(place.quote) for place in stated.places):
            return "Its source marks it as assumed, so no person may have decided it."
        if reads_as_a_question(stated.text):
            return "It reads as a question, and agents take it as an order."
        if len(places := self.places(stated.rules)) > _MANY_PLACES:
            files = counted(len({place.path for place in places}), "file")
            return (
                f"Its check flags {len(places)} places in {files}. It may be too wide, or the code may have moved on."
            )
        if stated.paths and not any(map(matcher(stated.paths).match_file, self._printable_files)):
            return "No file is in its paths today."
        return ""

    @cached_property
    def _printable_files(self) -> list[str]:
        return list(filter(is_printable, self._work.all_files))

    def of(self, rules: Sequence[Rule]) -> str:
        if not (outcomes := self._outcomes(rules)):
            return ""
        if why := self.why_not_run(rules):
            return why
        if repositories_in(self._work.root):
            return "`dpack check` shows what this flags in the repositories here."
        found = []
        if places := self.places(rules):
            named = (
                place.path if place.path.endswith(place.quote) else f"{place} “{place.quote[:60]}”" for place in places
            )
            found.append(f"flags {counted(len(places), 'place')}: {joined(named, most=_PLACES_NAMED)}")
        if self.lacks_what_it_requires(rules):
            found.append("fails, since no file has what is required")
        unread = f" {counted(len(self._run.unread), 'file')} could not be read." if self._run.unread else ""
        if not found and not any(outcome.covered for outcome in outcomes):
            return "Today this applies to no file."
        return f"Today this {' and '.join(found) or 'flags nothing'}.{unread}"
