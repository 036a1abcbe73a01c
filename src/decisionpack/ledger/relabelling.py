"""An assumption and a condition name an option by its label. This finds that option after a rewording."""

import re
from itertools import pairwise

from decisionpack.language.words import terms
from decisionpack.ledger.queries import Queries
from decisionpack.model import Entry, Option, Question

_AGAINST = re.compile(r"\b(?:not?|never|without|instead of|rather than|drop|stop)\b|n['’]t\b", re.IGNORECASE)


def label_today(queries: Queries, entry: Entry, label: str) -> str:
    """`label` may be from any earlier wording of the question."""
    if _is_offered(label, entry.question):
        return label
    events = (event for event in queries.events(entry.uid, None) if "question" in event.data)
    for before, after in pairwise(Question.model_validate(event.data["question"]) for event in events):
        label = label_after(label, before, after)
    return label


def label_after(label: str, before: Question, after: Question) -> str:
    """It stays as it is where the option was dropped or replaced, or where that is in doubt: then a person is asked,
    or an agent is told to redo."""
    old = next((option for option in before.options if option.label == label), None)
    if not old or _is_offered(label, after):
        return label
    siblings = [option for option in before.options if option != old]
    fresh = [option for option in after.options if not _is_offered(option.label, before)]
    alike = [option for option in fresh if _rewords(option, old, siblings)]
    return alike[0].label if len(alike) == 1 else label


def _rewords(new: Option, old: Option, siblings: list[Option]) -> bool:
    """It keeps what told the old one from its siblings: the words of its label, or else its description."""
    numbers = _numbers(new)
    if numbers and not numbers >= _numbers(old):
        return False
    theirs = {term for sibling in siblings for term in terms(sibling.label)}
    telling = set(terms(old.label)) - theirs - {"use"}
    if telling and telling <= set(terms(new.label)):
        return _ruled_out(new) & telling == _ruled_out(old) & telling
    return bool(old.impact) and new.impact == old.impact and all(sibling.impact != old.impact for sibling in siblings)


def _ruled_out(option: Option) -> set[str]:
    """So "Use Redis" lives on in "Use Redis, not Memcached", and not in "Use Memcached instead of Redis"."""
    return set(terms(" ".join(_AGAINST.split(option.label)[1:])))


def _numbers(option: Option) -> set[str]:
    return set(re.findall(r"\d+", option.label))


def _is_offered(label: str, question: Question) -> bool:
    return any(option.label == label for option in question.options)
