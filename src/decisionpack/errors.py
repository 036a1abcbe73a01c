"""Every error that a user can cause. Each message names the cause and the cure, so surfaces print it as it is."""


class DecisionPackError(Exception):
    """The base of all our errors."""

    exit_code = 2


class InputError(DecisionPackError):
    """A file or an argument can't be used."""

    @classmethod
    def at(cls, file: str, place: str, problem: str, cure: str) -> "InputError":
        return cls(f"{file}: {place}: {problem}. {cure}" if place else f"{file}: {problem}. {cure}")


class NotFoundError(InputError):
    """No question or decision has that id."""


class NoPlanError(InputError):
    """A folder holds nothing that we read as a plan."""


class MissingLibraryError(InputError):
    """Some systems have no wheel of a library that rules need."""

    def __init__(self, package: str) -> None:
        super().__init__(
            f"It needs {package}, which is not installed. Run `pip install {package}`, or check elsewhere."
        )


class RefusedError(DecisionPackError):
    """The request is well formed, but the question has moved on: answered, withdrawn or reworded."""

    exit_code = 1


class LedgerError(DecisionPackError):
    """The ledger can't be opened, read or written."""


class NotAllowedError(LedgerError):
    """A server refused this token's role."""


class ReaderError(DecisionPackError):
    """A model could not be reached, or gave nothing that we can use."""


def missing_extra(extra: str) -> InputError:
    return InputError(f"This needs the {extra} extra. In decisionpack's clone, run: pip install '.[{extra}]'")
