"""Architecture decision records, recognised by their content."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from decisionpack.model import Finding, Location, fingerprint
from decisionpack.plans.markdown import Document, plain
from decisionpack.plans.open_questions import open_questions
from decisionpack.plans.readers.interface import Feature, Found

_STATUS_WORD = r"(?:status|statut|estado|stato|статус|状态|狀態|ステータス|状態|상태)"
DECISION_WORD = r"(?:decision|entscheidung|décision|decisi[oó]n|decisão|decisione|решение|[决決][定策]|결정)"
_HAS_STATUS = re.compile(rf"^[\s#>*_|-]{{0,8}}{_STATUS_WORD}[*_ ]*(?:[:：|]|$)", re.IGNORECASE | re.MULTILINE)
_HAS_DECISION = re.compile(
    rf"^(?:#+ [\d. ]*|\*\*)?(?:{DECISION_WORD}|proposal|considered options)\b[^\n]{{0,20}}$",
    re.IGNORECASE | re.MULTILINE,
)
_HAS_CONTEXT = re.compile(
    r"^(?:#+ [\d. ]*|\*\*)?(?:conte[xs]t|kontext|consequences|контекст|背景|上下文|コンテキスト|맥락|배경)",
    re.IGNORECASE | re.MULTILINE,
)
_STATES = {
    "undecided": r"propos\w+|pending|draft|open|(?:under|in) (?:review|progress|discussion)|undecided|tb[dc]|"
    r"wip|rfc|vorgeschlagen|entwurf|propuest[ao]|borrador|brouillon|предложен\w*|提案|提议|草案|検討中|제안",
    "accepted": r"accept\w+|approved|adopted|agreed|decided|implemented|active|final|akzeptiert|angenommen|"
    r"aceptad[ao]|aceit[ao]|принят\w*|承認|採用|已?接受|已?采纳|승인|채택",
    "rejected": r"rejected|declined|withdrawn|abandoned|abgelehnt|rechazad[ao]|rejeté\w*|отклон\w+|却下|拒绝",
    "superseded": r"super[sc]eded|deprecated|obsolete|replaced|retired|ersetzt|veraltet|reemplazad[ao]|"
    r"remplacé\w*|废弃|廃止",
}
STATE_PATTERNS = {
    state: re.compile(rf"(?<![a-z])(?:{cues})(?![a-z])", re.IGNORECASE) for state, cues in _STATES.items()
}
_NOT_YET_ACCEPTED = re.compile(rf"\b(?:not yet(?: been)?|be|once|if|when) (?:{_STATES['accepted']})", re.IGNORECASE)
_NOT_ACCEPTED = re.compile(rf"\b(?:not|never|nicht|non|no) (?:been )?(?:{_STATES['accepted']})", re.IGNORECASE)
_LINK = re.compile(r"\[[^\[\]]*+\]\([^()]*+\)")
_MADR = re.compile(r"^#+ Considered Options\s*$.*?^#+ Decision Outcome\s*$", re.IGNORECASE | re.MULTILINE | re.DOTALL)
_DATED = re.compile(r"\d{4}-?\d\d-?\d\d")
AFTER_THE_DECISION = re.compile(r"consequence|confirmation|rationale|alternative|pros and cons", re.IGNORECASE)
_LONGEST_STATUS = 2000
_PARTLY = re.compile(r"\bpart(?:ly|ially|s?)\b|amend", re.IGNORECASE)
_OF_OTHERS = re.compile(
    r"""~~.*?~~ | \b(?:part(?:ly|ially)\ )? (?:supersed(?:es|ing)|amends|replaces)\b.*
    | \b(?:superseded|amended|replaced)\ by\ this\b""",
    re.IGNORECASE | re.VERBOSE,
)

_LONGEST_READ = 200_000
# "Supersedes: ADR-0002", "This record supersedes [ADR 2] and ADR 3", "replaces ADR 4", or `supersedes: [2, 3]`
_SUPERSEDES = re.compile(
    r"""(?:\b\w+\ )? \b(?: super[sc]ed(?:es|ing) [\W_]{1,12} | replaces [\W_]{1,12} (?=adr|record|decision) )
    (?P<records> (?: (?:adrs?|records?|decisions?|[A-Z]{2,5}(?=-\d))? [-\ #]{0,2} \d{1,5}\b
                     (?: [\]"']{0,2} (?:,|\ and|\n\ *-) [\ \["']{1,3} )? ){1,10} )
    [^.\n]{0,60}""",
    re.IGNORECASE | re.VERBOSE,
)
# "Supersedes [Use RabbitMQ](0001-queue.md)", or "Supersedes: docs/adr/2024-01-05-cache.md"
_SUPERSEDES_A_FILE = re.compile(
    r"""(?:\b\w+\ )? \bsuper[sc]ed(?:es|ing) [:*_\ `]{1,12} (?:\[[^][\n]{0,200}\]\()?
    (?:[\w.-]{1,80}/){0,9} (?P<name>[\w.-]{1,200}\.md)\b [^.\n]{0,60}""",
    re.IGNORECASE | re.VERBOSE,
)
_ONLY_A_PART = re.compile(
    r"\bpart(?:ly|ially|s?)\b|\d\]?['’]s\b|§|\b(?:section|only|not|never|(?:the|a) superseding)\b", re.IGNORECASE
)


def names_the_decision(title: str) -> bool:
    """Not MADR's "Decision Drivers" or "Considered Options"."""
    return bool(re.fullmatch(rf"[\d. ]*{DECISION_WORD}s?(?: outcome| made| summary)?\W*", title, re.IGNORECASE))


def is_adr(path: str, text: str) -> bool:
    name = path.rpartition("/")[2]
    if re.match(r"readme|index|(?:adr|madr|[0x]+|\W|_)*template", name, re.IGNORECASE):
        return False
    if not _HAS_STATUS.search(text, 0, 3000):
        # MADR's status is optional.
        return "decision outcome" in text.casefold() and bool(_MADR.search(text))
    is_numbered = re.match(r"(?:adr[-_ ]?)?\d+[-_ .]", name, re.IGNORECASE) and not _DATED.match(name)
    looks_the_part = is_numbered or re.search(r"\badrs?\b|decision", path, re.IGNORECASE)
    signs = bool(_HAS_DECISION.search(text)) + bool(_HAS_CONTEXT.search(text))
    return signs == 2 or bool(signs and looks_the_part)


@dataclass(frozen=True)
class Record:
    document: Document
    status: str
    line: int

    @property
    def number(self) -> str:
        digits = None if _DATED.match(self.document.name) else re.search(r"\d+", self.document.name)
        return (digits[0].lstrip("0") or "0") if digits else ""

    @property
    def name(self) -> str:
        return f"ADR {self.number or self.document.name.removesuffix('.md')}"

    @property
    def title(self) -> str:
        title = next(
            (plain(block.text) for block in self.document.blocks if block.kind == "heading"), self.document.name
        )
        return re.sub(r"^(?:ADR)?[ -]?\d+[.:]?\s*(?:[-–—] )?", "", title)

    @property
    def _own_status(self) -> str:
        """Struck-out words, and what it says of other records, don't count."""
        return _OF_OTHERS.sub("", _LINK.sub("", self.status))

    @property
    def states(self) -> list[str]:
        """In the order written."""
        text = _NOT_ACCEPTED.sub("rejected", _NOT_YET_ACCEPTED.sub("proposed", self._own_status))
        if _PARTLY.search(text):
            text = STATE_PATTERNS["superseded"].sub("accepted", text)
        found = {state: match.start() for state, pattern in STATE_PATTERNS.items() if (match := pattern.search(text))}
        return sorted(found, key=lambda state: found[state])

    @property
    def stands(self) -> bool:
        return (
            self.states[-1:] == ["accepted"]
            and not _PARTLY.search(self._own_status.split("\n")[0])
            and "superseded" not in self.states
        )

    @property
    def supersedes(self) -> tuple[str, ...]:
        """The `names` of the records that it wholly replaces. One that was never accepted replaces none."""
        if {"accepted", "superseded"}.isdisjoint(self.states):
            return ()
        # A link's target repeats its number, or holds others.
        text = re.sub(r"\]\([^()]*+\)", "]", self.document.source[:_LONGEST_READ])
        found = (match for match in _SUPERSEDES.finditer(text) if not _ONLY_A_PART.search(match[0]))
        numbers = (number.lstrip("0") or "0" for match in found for number in re.findall(r"\d+", match["records"]))
        links = _SUPERSEDES_A_FILE.finditer(self.document.source, 0, _LONGEST_READ)
        files = (link["name"] for link in links if not _ONLY_A_PART.search(_LINK.sub("1", link[0])))
        return tuple(name for name in (*numbers, *files) if name not in self.names)

    @property
    def names(self) -> tuple[str, ...]:
        return self.number, self.document.name

    @property
    def place(self) -> Location:
        return self.document.at(self.line, f"Status: {plain(self.status)}"[:300])


def read_record(document: Document) -> Record:
    lines = document.source.split("\n")
    found = _HAS_STATUS.search(document.source, 0, 3000)
    if not found:
        return Record(document, "Accepted", 1)
    index = document.source.count("\n", 0, found.end() - 1)
    lines[index] = lines[index][:_LONGEST_STATUS]
    if value := "".join(re.split(r"[:：]|(?<=\w)\W*\|", lines[index], maxsplit=1)[1:]).strip("*_\"'| "):
        return Record(document, value, index + 1)
    heading = next((block for block in document.blocks if block.kind == "heading" and block.line == index + 1), None)
    body = document.section(heading) if heading else [block for block in document.blocks if block.line > index + 1][:1]
    return Record(
        document,
        "\n".join(block.text for block in body if block.checked is not False)[:_LONGEST_STATUS],
        body[0].line if body else index + 1,
    )


def read(feature: Feature) -> Iterator[Found]:
    records = [read_record(document) for document in feature.documents if not document.is_a_template]
    yield from record_findings(records)
    for record in records:
        is_over = not {"superseded", "rejected"}.isdisjoint(record.states) or record.status.casefold().startswith(
            "implemented"
        )
        why = f"The record's status is “{plain(record.status)[:80]}”." if is_over else ""
        yield from open_questions([record.document], why)


def record_findings(records: Sequence[Record]) -> Iterator[Finding]:
    replaced_by = {
        (record.document.module, number.lstrip("0")): record
        for record in records
        if "accepted" in record.states
        for line in record.status.split("\n")
        if not _PARTLY.search(line)
        for number in re.findall(r"\b(?:supersedes|replaces)\b\D{0,20}(\d+)", line, re.IGNORECASE)
    }
    for record in records:
        states = record.states
        successor = replaced_by.get((record.document.module, record.number))
        if {"accepted", "rejected"} <= set(states) and "undecided" not in states:
            yield _finding(record, "contradictory_status", "is marked both accepted and rejected")
        elif successor and states == ["accepted"] and not _PARTLY.search(record.status):
            yield _finding(
                record, "contradictory_status", f"is still accepted, though {successor.name} supersedes it", successor
            )
        elif states == ["undecided"] and not successor:
            yield _finding(record, "undecided", f"is still {plain(record.status).split('.')[0][:40].lower()}")


def _finding(record: Record, category: str, problem: str, *others: Record) -> Finding:
    document = record.document
    decision = next(
        (
            document.at(block.line, plain(block.text)[:600])
            for block in document.blocks
            if block.kind in ("paragraph", "item")
            and block.headings
            and _HAS_DECISION.match(plain(block.headings[-1].text))
        ),
        None,
    )
    return Finding(
        kind="undecided",
        identity=fingerprint("adr", category, document.name, record.title),
        finding_id=record.name.replace(" ", "-"),
        category=category,
        description=f"{record.name}, “{record.title}”, {problem}",
        title=record.title,
        severity="warning",
        affected_modules=(document.module,),
        locations=(record.place, *(other.place for other in others), *filter(None, [decision])),
        refs=(record.name,),
    )
