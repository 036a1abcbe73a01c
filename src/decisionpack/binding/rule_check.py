"""Running rules over files. Each file is read and parsed once, however many rules cover it."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from decisionpack.binding.checks import CHECKS
from decisionpack.binding.checks.frozen import first_change
from decisionpack.binding.checks.interface import File
from decisionpack.binding.work import Work, is_ours
from decisionpack.errors import InputError
from decisionpack.formats.globs import matcher
from decisionpack.formats.rules import unusable_among
from decisionpack.formats.text import read_bytes
from decisionpack.model import Location, Rule

_LONGEST_QUOTE = 200


class Outcome:
    """`places` break the rule, and `covered` counts the files that it applies to."""

    def __init__(self, rule: Rule, *, is_due: bool) -> None:
        self.rule = rule
        self.check = CHECKS[rule.kind](rule)
        self.covered = 0
        self.places: list[Location] = []
        # For a rule that requires something: whether the work could have broken it, and whether some file meets it.
        self.is_due, self.is_met = is_due, False

    @property
    def lacks_what_it_requires(self) -> bool:
        return self.rule.requires and self.is_due and not self.is_met

    def found_in(self, file: File) -> Iterator[Location]:
        path = file.path.encode(errors="replace").decode()
        return (Location(path=path, line=line, quote=quote[:_LONGEST_QUOTE]) for line, quote in self.check.hits(file))


@dataclass
class RuleRun:
    """`unread` says why each file that a rule needed could not be read."""

    outcomes: dict[Rule, Outcome]
    # The rules that could not be run, and why.
    unusable: dict[Rule, str]
    # Files that checks consult for many others, such as a tsconfig.json.
    consulted: dict[str, File] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)


def each_alone(rules: Iterable[Rule]) -> Iterator[Rule]:
    """Every required dependency must be there, so each is a rule of its own."""
    for rule in rules:
        yield from [rule.but(require_dependency=(name,)) for name in rule.require_dependency] or [rule]


def without(places: Iterable[Location], known: Iterable[Location]) -> list[Location]:
    """Each known place excuses one with its path and its words, on any line."""
    excused = Counter((place.path, place.quote) for place in known)
    rest = []
    for place in places:
        excused[place.path, place.quote] -= 1
        if excused[place.path, place.quote] < 0:
            rest.append(place)
    return rest


def run_rules(rules: Iterable[Rule], work: Work, *, only_new: bool = False) -> RuleRun:
    """What is required may be in any file, so such a rule looks at all of them, once the work touches its files."""
    wanted = list(each_alone(rules))
    unusable = unusable_among(wanted)
    run = RuleRun({rule: Outcome(rule, is_due=work.is_everything) for rule in wanted if rule not in unusable}, unusable)
    by_globs: dict[tuple[str, ...], list[Outcome]] = defaultdict(list)
    for outcome in run.outcomes.values():
        by_globs[outcome.rule.paths].append(outcome)

    def covering(path: str) -> list[Outcome]:
        name = path.encode(errors="replace").decode()
        in_scope = (some for globs, some in by_globs.items() if _is_in(globs, name))
        return [outcome for some in in_scope for outcome in some if outcome.check.reads(path)]

    if not work.is_everything and any(outcome.rule.requires for outcome in run.outcomes.values()):
        for path in filter(work.holds, work.changed or work.files):
            earlier = File(path, work.before, work.has)
            for outcome in covering(path):
                if outcome.rule.requires and not outcome.is_due:
                    outcome.is_due = not only_new or bool(_found_before(outcome, earlier))
    is_enough = only_new and not any(outcome.lacks_what_it_requires for outcome in run.outcomes.values())
    for path in () if not run.outcomes else work.files if is_enough else work.all_files:
        applying = covering(path)
        for outcome in applying:
            outcome.covered += 1
        _examine(path, applying, work, run, only_new=only_new)
    return run


class Trial(NamedTuple):
    """`is_covered` says whether the rule looks at that path at all."""

    is_covered: bool
    is_flagged: bool
    # The first words that it flags.
    quote: str = ""


def try_on(rule: Rule, root: Path, path: str, text: str) -> Trial:
    """What the rule makes of the project if `path` held `text`. What it requires, that file alone must have.

    Raises `InputError` if the check can't make sense of the text.
    """
    work, content = Work(root.resolve()), text.encode(errors="replace")
    path = posixpath.normpath(path)
    outcomes = [Outcome(part, is_due=True) for part in each_alone([rule])]
    if is_ours(path) or not _is_in(rule.paths, path) or not outcomes[0].check.reads(path):
        return Trial(is_covered=False, is_flagged=False)
    if rule.frozen:
        is_changed = work.has(path) and first_change(read_bytes(work.root / path, path), content)
        return Trial(is_covered=True, is_flagged=bool(is_changed))
    file = File(
        path, lambda name: content if name == path else work.read(name), lambda name: name == path or work.has(name)
    )
    found = [next(outcome.found_in(file), None) for outcome in outcomes]
    if rule.requires:
        return Trial(is_covered=True, is_flagged=not all(found))
    return Trial(is_covered=True, is_flagged=bool(found[0]), quote=found[0].quote if found[0] else "")


def _is_in(globs: tuple[str, ...], path: str) -> bool:
    """With no glob, or only exclusions, all other files are in."""
    only_excludes = all(glob.startswith("!") for glob in globs)
    return not globs or matcher(("**", *globs) if only_excludes else globs).match_file(path)


def _examine(path: str, outcomes: Sequence[Outcome], work: Work, run: RuleRun, *, only_new: bool) -> None:
    file, earlier = File(path, work.read, work.has, run.consulted), File(path, work.before, work.has)
    is_work = work.holds(path)
    for outcome in outcomes:
        try:
            if outcome.lacks_what_it_requires:
                outcome.is_met = any(outcome.found_in(file))
            elif is_work and not outcome.rule.requires and (found := list(outcome.found_in(file))):
                was_there = only_new and (work.changed or {}).get(path) != "A"
                outcome.places += without(found, _found_before(outcome, earlier)) if was_there else found
        except InputError as error:
            run.unread[path] = str(error).encode(errors="replace").decode()


def _found_before(outcome: Outcome, earlier: File) -> list[Location]:
    with suppress(InputError):
        return list(outcome.found_in(earlier))
    return []
