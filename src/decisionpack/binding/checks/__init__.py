"""The kinds of rule. Each is one file here, and one line in `CHECKS`."""

from collections.abc import Callable

from decisionpack.binding.checks.code import CodeCheck
from decisionpack.binding.checks.dependencies import DependencyCheck
from decisionpack.binding.checks.files import FileCheck
from decisionpack.binding.checks.frozen import FrozenCheck
from decisionpack.binding.checks.imports import ImportCheck
from decisionpack.binding.checks.interface import Check, Rule
from decisionpack.binding.checks.lines import EachFileCheck, LineCheck

CHECKS: dict[str, Callable[[Rule], Check]] = {
    "forbid": LineCheck,
    "require": LineCheck,
    "must_have": EachFileCheck,
    "forbid_dependency": DependencyCheck,
    "require_dependency": DependencyCheck,
    "forbid_import": ImportCheck,
    "forbid_code": CodeCheck,
    "forbid_syntax": CodeCheck,
    "forbid_file": FileCheck,
    "frozen": FrozenCheck,
}
