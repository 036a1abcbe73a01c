"""Tell coding agents what you have decided, catch them when they break it, and see what they decide for you.

The names below are the whole public API. They load on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from decisionpack.api import Agent, Person
    from decisionpack.binding.report import Report
    from decisionpack.errors import DecisionPackError, InputError, LedgerError, NotFoundError, RefusedError
    from decisionpack.model import Claim, Decision, Entry, Hint, Option, Question, Rule, Summary

__all__ = [
    "Agent",
    "Claim",
    "Decision",
    "DecisionPackError",
    "Entry",
    "Hint",
    "InputError",
    "LedgerError",
    "NotFoundError",
    "Option",
    "Person",
    "Question",
    "RefusedError",
    "Report",
    "Rule",
    "Summary",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "errors" if name.endswith("Error") else "api" if name in ("Agent", "Person", "Report") else "model"
    return getattr(import_module(f"{__name__}.{home}"), name)


def __dir__() -> list[str]:
    return __all__
