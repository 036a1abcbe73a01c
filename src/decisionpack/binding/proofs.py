"""A rule that comes with two example files, and is taken only if it tells them apart."""

import posixpath
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from decisionpack.binding.rule_check import try_on
from decisionpack.errors import InputError
from decisionpack.formats.json_text import without_lone_surrogates
from decisionpack.formats.listing import describe_rule
from decisionpack.formats.prompt import Forgiving, unstringified
from decisionpack.formats.rules import parse_rule
from decisionpack.formats.shapes import validated
from decisionpack.language.words import shortened
from decisionpack.model import Rule

_LONGEST_EXAMPLE = 80


def _inside_the_project(path: str) -> str:
    path = posixpath.normpath(path.replace("\\", "/"))
    if path.startswith(("/", "../")) or path in (".", "..") or not path.isprintable():
        raise ValueError("this is no file inside the project. Write it relative to the project's root")
    return path


class Example(Forgiving):
    path: Annotated[str, Field(max_length=500), AfterValidator(_inside_the_project)]
    text: Annotated[str, Field(max_length=20_000), BeforeValidator(without_lone_surrogates)]


class Proof(Forgiving):
    rule: Annotated[dict[str, Any], BeforeValidator(unstringified)]
    breaks: Example
    keeps: Example


def proved(data: Any, name: str, root: Path, scope: Sequence[str]) -> Rule:
    """The rule of a `Proof`. Without an `in` of its own, it keeps to `scope`."""
    proof = validated(Proof, data, name)
    # Structured output fills in every key.
    written = {key: value for key, value in proof.rule.items() if value not in (None, "", [])}
    rule = parse_rule({"in": list(scope)} | written, f"{name}.rule")
    said = f"{name}: the rule, which {describe_rule(rule)},"
    broken = try_on(rule, root, proof.breaks.path, proof.breaks.text)
    if not broken.is_covered:
        cure = "Give a path inside its scope, of a kind of file that it reads, or correct the scope."
        raise InputError(f"{said} doesn't look at {proof.breaks.path}. {cure}")
    if not broken.is_flagged:
        cure = "Give the path of a file that exists." if rule.frozen else "Correct the rule or the example."
        raise InputError(f"{said} doesn't flag its `breaks` example. {cure}")
    if try_on(rule, root, proof.keeps.path, proof.keeps.text).is_flagged:
        raise InputError(f"{said} also flags its `keeps` example, so it would raise false alarms. Make it narrower.")
    is_cryptic = rule.forbid or rule.forbid_syntax
    return rule.but(example=shortened(broken.quote, _LONGEST_EXAMPLE)) if is_cryptic else rule
