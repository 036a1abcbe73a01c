"""What a person typed and ticked, and what it means. Every surface hands this over as it is."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from decisionpack.errors import InputError
from decisionpack.model import Answer, Entry, Option


@dataclass(frozen=True)
class Submission:
    """`typed.text` is the box for a person's own words. With no other box, it also takes an option's value."""

    typed: Answer
    # The words in each option's own box, by the option's number.
    values: Mapping[int, str] | None = None
    # "unsaid" where the person could have said which, and didn't.
    words_are: Literal["answer", "remark", "unsaid", ""] = ""
    supersedes: bool = False
    # Whether the rules of the decision that it supersedes go on applying. None if the person hasn't said.
    keeps_rules: bool | None = None
    # The note that it was taken from, which is filed once this is saved.
    note: str = ""

    @property
    def remark(self) -> str | None:
        """None unless it is only a remark, which decides nothing."""
        if self.words_are != "remark" or self.typed.choice or self.typed.dismiss:
            return None
        return self.typed.text or ""

    @property
    def is_plain(self) -> bool:
        """An answer that means the same whatever its question is."""
        return self == Submission(self.typed) and not self.typed.dismiss

    def answer_to(self, entry: Entry) -> Answer:
        """What says two things is refused, and never guessed at."""
        answer = self.typed.but(question=entry.uid, keep_rules=bool(self.keeps_rules))
        chosen = self._chosen(entry)
        if answer.dismiss:
            return answer.but(text=None, reason=f"{answer.text or ''}\n{answer.reason}".strip())
        if answer.choice is None or self.values is None:
            return answer
        if answer.text:
            raise InputError(
                "Nothing is saved yet: you chose an option, and also wrote your own answer. Choose your own words, or "
                f"empty their box.{'' if entry.question.is_a_choice else ' A remark on the option goes under “Note”.'}"
            )
        for number, option in chosen.items():
            if option.takes and not self.values.get(number):
                raise InputError(f"That option needs {option.takes}. Write it in the box beneath the option.")
        return answer.but(text="; ".join(self.values[number] for number in chosen if chosen[number].takes) or None)

    def _chosen(self, entry: Entry) -> dict[int, Option]:
        """The options by number, where each has its own box. Words in the box of any other would be lost."""
        if self.values is None:
            return {}
        indexes = [] if self.typed.choice is None else entry.option_indexes(self.typed.choice)
        for index, option in enumerate(entry.question.options):
            if option.takes and index not in indexes and self.values.get(index + 1):
                raise InputError(
                    f"Nothing is saved yet: you wrote under option {index + 1}, and didn't choose it. Choose it, or "
                    "empty its box."
                )
        return {index + 1: entry.question.options[index] for index in indexes}

    def as_a_remark(self) -> Self:
        return self.but(typed=self.typed.but(choice=None), words_are="remark")

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)
