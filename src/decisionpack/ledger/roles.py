"""The ledger as an agent sees it, and as a person does."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

from decisionpack.errors import DecisionPackError, InputError, RefusedError
from decisionpack.ledger import (
    askers,
    asks,
    conditions,
    decisions,
    history,
    imports,
    mends,
    model_readings,
    proposals,
    readings,
    reviews,
    search,
    threads,
)
from decisionpack.ledger.database import Database
from decisionpack.ledger.history import Change
from decisionpack.ledger.identity import Registrar
from decisionpack.ledger.queries import Queries
from decisionpack.ledger.raisings import Raiser, Raisings
from decisionpack.model import (
    OPEN,
    Actor,
    Answer,
    Branch,
    Distillation,
    Entry,
    Event,
    Hint,
    Judgement,
    Location,
    Mend,
    Origin,
    PackKey,
    PackState,
    Question,
    Reading,
    Record,
    Review,
    Rule,
    Stale,
    Stated,
    Status,
    Summary,
)


class Checkout(NamedTuple):
    """What a write must know of the working tree that it comes from. Each is asked only when it is needed."""

    branch: Callable[[], Branch | None]
    # The highest number of each series of aliases, in the records that this ledger lacks.
    highest_numbers: Callable[["Ledger"], Mapping[str, int]]


NO_CHECKOUT = Checkout(lambda: None, lambda _ledger: {})


class Ledger:
    """One project's questions, in an agent's role: it can ask, wait, withdraw and read, and never decide."""

    def __init__(
        self,
        database: Database,
        project: str,
        actor: Actor,
        *,
        owner: str = "",
        token: str = "",
        checkout: Checkout = NO_CHECKOUT,
    ) -> None:
        """`owner` names an agent's token. Its readings and trackers are kept apart from everyone else's.

        So does `token`, which leaves those shared. With either, only the token's own questions can be changed.
        """
        self._owner, self._token = owner, token or owner
        self._checkout = checkout
        self._database = database
        self._project = project
        self.actor = actor

    def ask(self, questions: Sequence[Question]) -> list[Entry]:
        """Ask all or none. A known question is returned as it stands, and an open one with hints."""
        with self._writing(gives_aliases=True) as queries:
            entries = [asks.ask(queries, self.actor, question) for question in questions]
            for entry in entries if self._token else ():
                self._append(queries, askers.joining(queries, entry, self._token))
            return [
                entry.but(similar=search.similar(queries, entry.question))
                if entry.is_open
                else asks.with_remark(queries, entry)
                for entry in entries
            ]

    def respond(self, name: str, text: str, agent: str = "", revised: Question | None = None) -> Entry:
        """Answer a person's remark, and perhaps give the question new words under its id."""
        with self._writing() as queries:
            entry = queries.resolve(name)
            askers.require_own(queries, entry, self._token, alters=bool(revised))
            by = self._token or agent or next(iter(entry.agents), self.actor.name)
            revised = revised and asks.with_its_rules(revised)
            self._append(queries, threads.response(queries, entry, by, agent, text, revised))
            return queries.resolve(entry.uid)

    def spoken_on(self) -> list[Entry]:
        with self._reading() as queries:
            return asks.spoken_on(queries)

    def unheard(self) -> list[Entry]:
        with self._reading() as queries:
            return asks.unheard(queries)

    def choices(self) -> list[Entry]:
        """The latest ones, in any state."""
        with self._reading() as queries:
            return sorted(queries.tagged(asks.CHOSEN), key=lambda entry: entry.asked_at)

    def offer_decision(self, stated: Stated) -> Entry:
        """Ask a person whether this should stand."""
        with self._writing(gives_aliases=True) as queries:
            return asks.ask(queries, self.actor, proposals.of_a_decision(stated, self.actor.name))

    def assumed(self) -> list[Entry]:
        with self._reading() as queries:
            return asks.assumed(queries)

    def propose_rules(self, name: str, rules: Sequence[Rule], reason: str) -> Entry:
        """Ask a person to add rules to a standing decision."""
        with self._writing(gives_aliases=True) as queries:
            question = proposals.of_rules(queries.resolve(name), rules, reason, self.actor.name)
            return asks.ask(queries, self.actor, question)

    def report_clash(self, one: str, other: str, why: str) -> Entry:
        """Ask a person which of two standing decisions goes on binding."""
        with self._writing(gives_aliases=True) as queries:
            question = proposals.of_a_clash(queries.resolve(one), queries.resolve(other), why, self.actor.name)
            return asks.ask(queries, self.actor, question)

    def record_judgements(self, made: Sequence[Judgement]) -> None:
        with self._writing() as queries:
            self._append(queries, [model_readings.judged(judgement, self.actor.name) for judgement in made])

    def judgements(self, subjects: Sequence[str]) -> list[Judgement]:
        with self._reading() as queries:
            return model_readings.judgements_about(queries, subjects)

    def record_distillation(self, distillation: Distillation) -> None:
        with self._writing() as queries:
            self._append(queries, [model_readings.distilled(distillation)])

    def distillations(self) -> list[Distillation]:
        with self._reading() as queries:
            return model_readings.distillations(queries)

    def record_mends(self, reported: Sequence[Mend]) -> None:
        with self._writing() as queries:
            self._append(queries, mends.reported(queries, reported, self.actor.name))

    def mends(self) -> list[Mend]:
        """Of every checkout, ended or not."""
        with self._reading() as queries:
            return list(mends.stored(queries).values())

    def withdraw(self, name: str, reason: str = "") -> Entry:
        with self._writing() as queries:
            entry = queries.resolve(name)
            if changes := asks.withdrawal(entry, reason):
                askers.require_own(queries, entry, self._token, alters=True)
            self._append(queries, changes)
        return entry.but(status="withdrawn")

    def collect(self, names: Sequence[str], agent: str = "") -> list[Entry]:
        """Read questions for an agent, and remember which decisions it has now been given."""
        with self._reading() as queries:
            entries = [asks.with_remark(queries, queries.resolve(name)) for name in names]
            unnoted = [entry for entry in entries if asks.collection(queries, entry, agent)]
        if unnoted:
            with self._writing() as queries:
                self._append(queries, [change for one in unnoted for change in asks.collection(queries, one, agent)])
        return [entry.but(has_news=True) if entry.is_open and entry in unnoted else entry for entry in entries]

    def reword(self, questions: Sequence[Question], wordings: Sequence[str]) -> None:
        """Replace the words of open questions, provided that each still has the wording that its writer read."""
        with self._writing() as queries:
            pairs = zip(questions, wordings, strict=True)
            changes = [change for pair in pairs for change in asks.rewording(queries, self.actor, *pair)]
            for entry in queries.matching("uid", [str(change.question) for change in changes]):
                askers.require_own(queries, entry, self._token, alters=True)
            self._append(queries, changes)

    def search(self, text: str, limit: int = 20, offset: int = 0) -> list[Entry]:
        """Decided questions and notes, the best match first. With no text, the newest."""
        with self._reading() as queries:
            return search.search(queries, text, limit, offset)

    def find(self, text: str, module: str = "", layer: str = "", limit: int = 20, offset: int = 0) -> list[Entry]:
        """Decisions in which each word of `text` begins some word, or a person's name; the newest first."""
        with self._reading() as queries:
            return search.find(queries, text, module, layer, limit, offset)

    def changed_since(self, position: int) -> list[Entry]:
        with self._reading() as queries:
            return queries.changed_since(position)

    def related(self, text: str, limit: int) -> list[Entry]:
        with self._reading() as queries:
            return search.related(queries, text, limit)

    def different_answers(self, text: str, limit: int) -> list[Entry]:
        with self._reading() as queries:
            return search.different_answers(queries, text, limit)

    def similar(self, question: Question) -> tuple[Hint, ...]:
        with self._reading() as queries:
            return search.similar(queries, question)

    def records(self) -> list[Record]:
        """Every decision that travels, superseded ones too, oldest first."""
        with self._reading() as queries:
            return [record for record in queries.records() if not record.question.origin.is_about_decisions]

    def decision_ids(self) -> list[str]:
        with self._reading() as queries:
            position, known = history.last_sequence(queries.connection), self._database.decision_ids.get(self._project)
            if not known or known[0] != position:
                known = self._database.decision_ids[self._project] = position, queries.decision_ids()
            return list(known[1])

    def standing(self, modules: Sequence[str] = ()) -> list[Entry]:
        with self._reading() as queries:
            return queries.standing(modules)

    def stale(self, name: str) -> Stale:
        with self._reading() as queries:
            return decisions.stale(queries, queries.resolve(name))

    def subscribe(self, uids: Collection[str], wake: Callable[[], object]) -> AbstractContextManager[None]:
        """Call `wake`, from another thread, after any write to these questions; with none named, after any write."""
        return self._database.watcher.subscribe(uids, wake)

    def get(self, name: str) -> Entry:
        with self._reading() as queries:
            return queries.resolve(name)

    def named(self, names: Sequence[str]) -> list[Entry]:
        """Every question that one of these ids may mean."""
        with self._reading() as queries:
            return [entry for name in names for entry in queries.named(name)]

    def by_fingerprint(self, fingerprints: Sequence[str]) -> list[Entry]:
        with self._reading() as queries:
            return queries.matching("fingerprint", fingerprints)

    def by_uid(self, uids: Sequence[str]) -> list[Entry]:
        """In that order."""
        with self._reading() as queries:
            found = {entry.uid: entry for entry in queries.matching("uid", uids)}
        return [found[uid] for uid in uids if uid in found]

    def entries(self, statuses: Sequence[Status] | None = OPEN) -> list[Entry]:
        """Questions in these states (all, for None): the most severe first, then the oldest."""
        with self._reading() as queries:
            return queries.entries(statuses)

    def queue(self, severity: str, module: str, offset: int, limit: int) -> list[Entry]:
        with self._reading() as queries:
            return queries.queue(severity, module, offset, limit)

    def open_counts(self) -> dict[str, int]:
        """By severity. Only the clients of earlier releases ask."""
        return Counter(summary.severity for summary in self.summaries())

    def summaries(self) -> list[Summary]:
        """The open questions, in the order of `entries`."""
        with self._reading() as queries:
            return queries.summaries()

    def events(self, name: str | None = None, limit: int | None = None) -> list[Event]:
        with self._reading() as queries:
            return queries.events(queries.resolve(name).uid if name else None, limit)

    def position(self) -> int:
        """A number that grows with every write."""
        with self._reading() as queries:
            return history.last_sequence(queries.connection)

    def record_reading(self, reading: Reading) -> None:
        with self._writing(gives_aliases=True) as queries:
            self._append(queries, readings.changes_for(queries, reading, self._owner))

    def record_review(self, review: Review) -> list[str]:
        """Returns the fingerprints of the points that are new."""
        with self._writing(gives_aliases=True) as queries:
            changes = reviews.changes_for(queries, review.but(key=self._own(review.key)))
            self._append(queries, changes)
        return [change.data["question"]["fingerprint"] for change in changes if change.type == "asked"]

    def pack_entries(self, key: PackKey, gone_checkouts: Sequence[str] = (), branch: str = "") -> list[Entry]:
        with self._reading() as queries:
            raised = Raisings(queries, Raiser(self._owner, key.checkout, branch), key.plan, gone_checkouts)
            return readings.pack_entries(queries, raised)

    def packs(self) -> list[PackState]:
        with self._reading() as queries:
            stored = queries.packs()
        if not self._owner:
            return stored
        # An agent's token sees its own tracker of a checkout under the checkout's name, and the person's beside it.
        own = {state.key for state in stored if Raiser.parse(state.key.checkout).owner == self._owner}
        shown = {key: key.but(checkout=Raiser.parse(key.checkout).checkout) for key in own}
        shown |= {key: key.but(checkout=str(Raiser("a person", key.checkout))) for key in shown.values()}
        return [state.but(key=shown.get(state.key, state.key)) for state in stored]

    def track(self, key: PackKey, changes: dict[str, Any], note: str = "") -> None:
        """Change fields of a pack's tracker, and log `note` with it."""
        key = self._own(key)
        with self._writing() as queries:
            state = PackState.model_validate({**queries.pack(key).plain(), **changes, "key": key})
            data = {"key": key.plain(), "changes": state.model_dump(mode="json", include=set(changes)), "note": note}
            self._append(queries, [Change("tracked", None, data)])

    def _own(self, key: PackKey) -> PackKey:
        return key.but(checkout=str(Raiser(self._owner, key.checkout)))

    @contextmanager
    def _reading(self) -> Iterator[Queries]:
        with self._database.read() as connection:
            yield Queries(connection, self._project)

    @contextmanager
    def _writing(self, *, gives_aliases: bool = False) -> Iterator[Queries]:
        elsewhere = self._checkout.highest_numbers(self) if gives_aliases else {}
        with self._database.write() as connection:
            before = history.last_sequence(connection)
            yield (queries := Queries(connection, self._project, elsewhere))
            conditions.follow(queries, self.actor, before)

    def _append(self, queries: Queries, changes: Sequence[Change]) -> None:
        history.append(queries.connection, self._project, self.actor, changes)


class PersonLedger(Ledger):
    """The same ledger in a person's role. Only surfaces that a person drives construct one."""

    def decide(self, stated: Sequence[Stated]) -> list[Entry]:
        """Record decisions that nobody asked about, all or none."""
        person = self._on_their_branch()
        with self._writing(gives_aliases=True) as queries:
            registrar = Registrar(queries)
            return [decisions.state(queries, person, decision, registrar) for decision in stated]

    def answer(self, answers: Sequence[Answer]) -> list[Entry]:
        """Record all of the answers or none. Repeating the answer that a question already has changes nothing."""
        person = self._on_their_branch()
        with self._writing(gives_aliases=True) as queries:
            answered: dict[str, Entry] = {}
            problems: list[DecisionPackError] = []
            for answer in answers:
                try:
                    entry = queries.resolve(answer.question)
                    if entry.uid in answered:
                        raise InputError(f"{entry.id} is answered twice. Keep one of the answers.")
                    if entry.waits_for:
                        # That one may be among these answers.
                        self._append(queries, conditions.update(queries, entry))
                        entry = queries.resolve(entry.uid)
                    answered[entry.uid] = decisions.answer(queries, person, entry, answer)
                except (InputError, RefusedError) as problem:
                    problems.append(problem)
            if problems:
                worst = max(problems, key=lambda problem: problem.exit_code)
                raise type(worst)("\n".join(map(str, problems)))
        return list(answered.values())

    def discuss(self, name: str, text: str) -> Entry:
        """Say something to the waiting agent. It decides nothing."""
        with self._writing() as queries:
            entry = queries.resolve(name)
            self._append(queries, threads.remark(entry, self.actor.name, text))
            return queries.resolve(entry.uid)

    def supersede(self, answer: Answer) -> Entry:
        person = self._on_their_branch()
        with self._writing() as queries:
            return decisions.supersede(queries, person, queries.resolve(answer.question), answer)

    def revoke(self, name: str, reason: str = "") -> Entry:
        person = self._on_their_branch()
        with self._writing() as queries:
            return decisions.revoke(queries, person, queries.resolve(name), reason)

    def add_rules(self, name: str, rules: Sequence[Rule], clear: bool = False) -> Entry:
        """With `clear`, the decision's earlier rules go."""
        person = self._on_their_branch()
        with self._writing() as queries:
            return decisions.add_rules(queries, person, queries.resolve(name), rules, clear=clear)

    def set_reach(self, name: str, core: bool | None = None, paths: Sequence[str] | None = None) -> Entry:
        """Whether every agent hears it at the start, and where it applies. None leaves that as it is."""
        person = self._on_their_branch()
        with self._writing() as queries:
            return decisions.set_reach(queries, person, queries.resolve(name), core, paths)

    def accept(self, name: str, places: Sequence[Location]) -> Entry:
        """From now on, these are the violations of its rules that don't fail."""
        person = self._on_their_branch()
        with self._writing() as queries:
            return decisions.accept(queries, person, queries.resolve(name), places)

    def keep(self, name: str) -> Entry:
        """The decision no longer rests on the branch that it was made on."""
        with self._writing() as queries:
            return decisions.keep(queries, self.actor, queries.resolve(name))

    def go_back(self, name: str, to: str) -> Entry:
        """Bring back its earlier decision with this id."""
        person = self._on_their_branch()
        with self._writing() as queries:
            return decisions.go_back(queries, person, queries.resolve(name), to)

    def overrule(self, judgement: Judgement) -> None:
        with self._writing() as queries:
            self._append(queries, [model_readings.judged(judgement, self.actor.name, overruled=True)])

    def turn_down(self, name: str, reason: str = "") -> None:
        """No agent is told of this mend again, and no review brings it back."""
        with self._writing() as queries:
            self._append(queries, mends.turned_down(mends.named(queries, name), self.actor.name, reason))

    def defer(self, name: str, reason: str = "") -> Entry:
        """Tell waiting agents that no answer comes soon. The question stays open. A note is filed as seen."""
        with self._writing() as queries:
            entry = queries.resolve(name)
            decisions.require_unanswered(entry)
            if entry.status == "revoked":
                raise RefusedError(
                    f"{entry.id} was revoked, so nobody waits for it. It can be answered or asked again."
                )
            status: Status = "filed" if entry.question.origin is Origin.NOTE else "deferred"
            if entry.status != status or reason not in ("", asks.with_remark(queries, entry).remark):
                self._append(queries, [Change(status, entry.uid, {"reason": reason})])
        return entry.but(status=status)

    def import_records(self, records: Sequence[Record]) -> imports.Merged:
        """Add the decisions that are not known yet. In any order, the same set gives the same standing decisions."""
        with self._writing(gives_aliases=True) as queries:
            return imports.merge(queries, self.actor, records)

    def _on_their_branch(self) -> Actor:
        """Asked before the write lock is taken, since it runs git."""
        return self.actor.but(branch=self._checkout.branch())
