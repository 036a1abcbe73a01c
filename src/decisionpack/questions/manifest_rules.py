"""The rules that are safe to attach to a choice of library: its rivals stay out of the dependency manifests."""

import re
from collections.abc import Sequence

from decisionpack.language.catalogue import Role
from decisionpack.model import Rule
from decisionpack.questions.setting import Setting

_PYTHON_MANIFESTS = ("pyproject.toml", "requirements*.txt", "Pipfile")


def rules_against(role: Role, rivals: Sequence[str], modules: Sequence[str], setting: Setting) -> tuple[Rule, ...]:
    names = "|".join(re.escape(package) for choice, package in role.packages if choice in rivals)
    if not names:
        return ()
    folders = [f"**/{module}/**" for module in modules if re.fullmatch(r"[\w.-]+", module) and module != ".."]
    folders = ["**"] if setting.is_the_whole_code_base(modules) or not folders else folders
    # The exact package only: jest-dom is fine beside Vitest.
    in_json = Rule(
        forbid=f'"({names})"\\s*:\\s*"[\\^~<>=*0-9l]', paths=tuple(f"{folder}/package.json" for folder in folders)
    )
    in_python = Rule(
        forbid=f"(?i)(^\\s*|[\"'])({names})\\s*([\\[<>=~!;\"']|$)",
        paths=tuple(f"{folder}/{name}" for folder in folders for name in _PYTHON_MANIFESTS),
    )
    is_python = "Python" in role.name
    return (
        (in_python,) if is_python else (in_json, in_python) if role.name.endswith(("provider", "queue")) else (in_json,)
    )
