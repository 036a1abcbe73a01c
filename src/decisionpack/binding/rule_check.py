"""Running rules over files. Each file is read and parsed once, however many rules cover it."""

import posixpath
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import groupby, tee
from pathlib import Path
from typing import NamedTuple

from decisionpack.binding.checks import CHECKS
from decisionpack.binding.checks.frozen import first_change
from decisionpack.binding.checks.interface import File, Hit, Place, Rule
from decisionpack.binding.manifests.interface import NoManifestError
from decisionpack.binding.scopes import ManifestScope
from decisionpack.binding.work import Work, is_ours, shown
from decisionpack.errors import InputError, MissingLibraryError
from decisionpack.formats.expressions import compiled
from decisionpack.formats.globs import Scope
from decisionpack.formats.remarks import without_remark

_LONGEST_QUOTE = 200
_MANY_FILES = 2000
_MOST_PER_FILE = 20


class Outcome:
    """`places` break the rule. `covered` counts the files that it applies to; for a part of the project, at least one
    if there is any."""

    def __init__(self, rule: Rule, *, is_due: bool) -> None:
        self.rule = rule
        self.requires = rule.requires
        self.expression = None if rule.skip_comments else rule.forbid
        self.check = CHECKS[rule.kind](rule)
        self.covered = 0
        self.places: list[Place] = []
        # Where only new places count: those that were there before.
        self.older: list[Place] = []
        # For a rule that requires something: whether the work could have broken it, and whether some file meets it.
        self.is_due, self.is_met = is_due, False
        # Why it could not be run here, if a library is missing.
        self.not_run = ""

    @property
    def lacks_what_it_requires(self) -> bool:
        return self.requires and self.is_due and not self.is_met and not self.not_run

    def found_in(self, file: File) -> list[Place]:
        return [_place(file.path, hit) for hit in self.check.hits(file)]

    def complaints(self, places: Sequence[Place], rule: str) -> Iterator[tuple[Place | None, str]]:
        """What to say of its unaccepted `places`, given the `rule` in words."""
        for _, in_one_file in groupby(places, lambda place: place.path):
            listed = list(in_one_file)
            for number, place in enumerate(listed[:_MOST_PER_FILE], 1):
                is_cut = number == _MOST_PER_FILE < len(listed)
                more = f" (as do {len(listed) - number} more in this file)" if is_cut else ""
                yield place, f"“{place.quote}” breaks a rule that {rule}{more}"
        if self.lacks_what_it_requires:
            yield None, f"No file meets a rule that {rule}"

    def unaccepted(self, accepted: Sequence[Place], work: Work) -> list[Place]:
        """What was accepted in a file follows it through git's renames. It excuses no copy of an older line."""
        return sorted(self._unaccepted(without(accepted, self.older), work))

    def _unaccepted(self, accepted: Sequence[Place], work: Work) -> list[Place]:
        places = without(self.places, accepted)
        if accepted and (paths := {place.path for place in places}):
            places = without(_oldest_first([place for place in self.places if place.path in paths], work), accepted)
        quotes = {place.quote for place in places}
        similar = [place for place in accepted if place.quote in quotes or (quotes and self.rule.forbid_file)]
        files = (File(path, work.read, work.has) for path in {place.path for place in similar})
        files = (file for file in files if file.exists and self.check.reads(file.path))
        if not (gone := without(similar, (place for file in files for place in _found_if_any(self, file)))):
            return places
        names = work.later_names({place.path for place in gone})
        moved = [place._replace(path=names[place.path]) for place in gone]
        if self.rule.forbid_file:
            moved = [place._replace(quote=posixpath.basename(place.path)) for place in moved]
        return without(places, without(moved, self.older))


class RuleRun:
    """`unread` says why each file that a rule needed could not be read, and `passed_over` why one doesn't count."""

    def __init__(self, outcomes: dict[Rule, Outcome]) -> None:
        self.outcomes = outcomes
        # Files that checks consult for many others, such as a tsconfig.json.
        self.consulted: dict[str, File] = {}
        self.unread: dict[str, str] = {}
        self.passed_over: dict[str, str] = {}
        # The files for which there was no time.
        self.left: list[str] = []


def each_alone(rules: Iterable[Rule]) -> Iterator[Rule]:
    """Every required dependency must be there, so each is a rule of its own."""
    for rule in rules:
        if len(rule.require_dependency) > 1:
            yield from (rule.but(require_dependency=(name,)) for name in rule.require_dependency)
        else:
            yield rule


def without(places: Iterable[Place], known: Iterable[Place]) -> list[Place]:
    """Each known place excuses one with its path and its code, on any line."""
    excused = Counter(map(_code_at, known))
    rest = []
    for place in places:
        excused[code := _code_at(place)] -= 1
        if excused[code] < 0:
            rest.append(place)
    return rest


def _oldest_first(places: Sequence[Place], work: Work) -> Sequence[Place]:
    """Where a file has the same violation twice, the copy that is left over should be the new one."""
    repeated = {path for (path, _), count in Counter(map(_code_at, places)).items() if count > 1}
    ages = {path: work.ages_of_lines(path) for path in repeated}
    return sorted(places, key=lambda place: -ages[place.path][place.line] if place.path in ages else 0)


def _code_at(place: Place) -> tuple[str, str]:
    return place.path, without_remark(place.path, place.quote)


def run_rules(rules: Iterable[Rule], work: Work, *, only_new: bool = False, deadline: float = 0) -> RuleRun:
    """The rules must be usable. `deadline` is by `time.monotonic`."""
    run = RuleRun({rule: Outcome(rule, is_due=work.is_everything) for rule in each_alone(rules)})
    by_scope: dict[object, list[Outcome]] = defaultdict(list)
    for rule, outcome in run.outcomes.items():
        by_scope[tuple(rule.paths), _looks_above_its_scope(rule)].append(outcome)

    applying: dict[str, list[Outcome]] = defaultdict(list)
    for outcomes in by_scope.values():
        scope = _scope_of(outcomes[0].rule, work)
        inside = list(scope.among(work.files))
        for outcome, in_project in zip(outcomes, tee(_all_in(scope, work), len(outcomes)), strict=True):
            paths = _paths_for(outcome, scope, inside, work, only_new=only_new)
            outcome.covered = len(paths) or int(not only_new and any(map(outcome.check.reads, in_project)))
            if outcome.rule.frozen:
                _hold_frozen(outcome, scope, work, run)
                continue
            if outcome.rule.forbid_file:
                paths = list(Scope(outcome.rule.forbid_file).among(sorted(paths)))
            for path in paths:
                applying[path].append(outcome)
    # What is on the disk comes first, so that git is asked only for what no file there has.
    for path in _with_progress(sorted(applying, key=lambda path: (path in work.left_out, path))):
        if deadline and time.monotonic() > deadline:
            run.left.append(path)
            for outcome in applying[path]:
                outcome.is_due = False
        else:
            _examine(path, applying[path], work, run, only_new=only_new)
    return run


def looks_at_any(rule: Rule, paths: Sequence[str], work: Work) -> bool:
    """`paths` must be sorted."""
    inside = sorted(_scope_of(rule, work).among(paths))
    return any(map(CHECKS[rule.kind](rule).reads, Scope(rule.forbid_file).among(inside)))


def _scope_of(rule: Rule, work: Work) -> Scope:
    return ManifestScope(rule.paths, work) if _looks_above_its_scope(rule) else Scope(rule.paths)


def _looks_above_its_scope(rule: Rule) -> bool:
    """The catalogue only guesses a module's folder, as "**/mobile/**", and a manifest above serves others too."""
    is_guessed = rule.about and any(glob.startswith("**/") for glob in rule.paths)
    return bool(rule.forbid_dependency or rule.require_dependency) and not is_guessed


def _all_in(scope: Scope, work: Work) -> Iterator[str]:
    """The project is listed only when the first is asked for."""
    yield from scope.among(work.all_files)


def _paths_for(outcome: Outcome, scope: Scope, inside: list[str], work: Work, *, only_new: bool) -> list[str]:
    """What is required may be in any file, so such a rule looks at all of them, once the work touches its files."""
    if not outcome.requires:
        return list(filter(outcome.check.reads, inside))
    if not outcome.is_due:
        touched = filter(outcome.check.reads, scope.among(sorted(filter(work.holds, work.changed or inside))))
        earlier = (File(path, work.before, work.has) for path in touched)
        outcome.is_due = any(not only_new or _found_if_any(outcome, file) for file in earlier)
    return list(filter(outcome.check.reads, scope.among(work.all_files))) if outcome.is_due else []


def _hold_frozen(outcome: Outcome, scope: Scope, work: Work, run: RuleRun) -> None:
    try:
        change = work.as_a_change()
        letters = change.changed or {}
        for path in filter(outcome.check.reads, scope.among(sorted(filter(change.holds, letters)))):
            if letters[path] == "A" or is_ours(path):
                continue
            if letters[path] == "D":
                outcome.places.append(_place(path, Hit(1, f"{posixpath.basename(path)} is deleted or renamed")))
            elif hit := first_change(change.raw_before(path), change.raw(path)):
                outcome.places.append(_place(path, hit))
    except InputError as error:
        run.unread[""] = shown(f"Frozen files could not be checked. {error}")
    outcome.covered = outcome.covered or len(outcome.places)


def _with_progress(paths: list[str]) -> Iterable[str]:
    if len(paths) < _MANY_FILES or not sys.stderr.isatty():
        return paths
    from rich.console import Console
    from rich.progress import track

    return track(paths, "Checking files", console=Console(stderr=True), transient=True)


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
    if is_ours(path) or not _scope_of(rule, work).holds(path) or not outcomes[0].check.reads(path):
        return Trial(is_covered=False, is_flagged=False)
    if rule.frozen:
        is_changed = work.has(path) and first_change(work.raw(path), content)
        return Trial(is_covered=True, is_flagged=bool(is_changed))
    file = File(
        path, lambda name: content if name == path else work.read(name), lambda name: name == path or work.has(name)
    )
    found = [outcome.found_in(file) for outcome in outcomes]
    if rule.requires:
        return Trial(is_covered=True, is_flagged=not all(found))
    return Trial(is_covered=True, is_flagged=bool(found[0]), quote=found[0][0].quote if found[0] else "")


def _examine(path: str, outcomes: Sequence[Outcome], work: Work, run: RuleRun, *, only_new: bool) -> None:
    file = File(path, work.read, work.has, run.consulted)
    earlier = cache(lambda: [File(name, read, work.has) for name, read in work.predecessors(path)])
    for outcome in _worth_running(outcomes, file):
        try:
            if outcome.requires:
                outcome.is_met = outcome.is_met or bool(outcome.found_in(file))
            elif (found := outcome.found_in(file)) and only_new:
                new = _new_among(_oldest_first(found, work), outcome, earlier())
                outcome.places += sorted(new)
                outcome.older += without(found, new)
            else:
                outcome.places += found
        except MissingLibraryError as error:
            outcome.not_run = str(error)
        except NoManifestError as error:
            run.passed_over[path] = shown(str(error))
        except InputError as error:
            run.unread[path] = shown(str(error))


def _worth_running(outcomes: Sequence[Outcome], file: File) -> Sequence[Outcome]:
    """Most files match no forbidden expression, and one search for them all shows that."""
    patterns = [f"(?:{outcome.expression})" for outcome in outcomes if outcome.expression]
    with suppress(InputError, ValueError):
        if len(patterns) > 1 and not compiled("|".join(patterns)).search(file.text.encode(errors="replace")):
            return [outcome for outcome in outcomes if not outcome.expression]
    return outcomes


def _new_among(found: Sequence[Place], outcome: Outcome, earlier: Sequence[File]) -> list[Place]:
    """A file that moves into a rule's scope brings its violations there anew."""
    path, known = found[0].path, Counter[Place]()
    for file in earlier:
        is_covered = shown(file.path) == path or Scope(outcome.rule.paths).holds(file.path)
        if is_covered and outcome.check.reads(file.path):
            known |= Counter(Place(path, 0, place.quote) for place in _found_if_any(outcome, file))
    return without(found, known.elements())


def _found_if_any(outcome: Outcome, file: File) -> list[Place]:
    with suppress(InputError):
        return outcome.found_in(file)
    return []


def _place(path: str, hit: Hit) -> Place:
    return Place(path=shown(path), line=hit.line, quote=shown(hit.quote[:_LONGEST_QUOTE]))
