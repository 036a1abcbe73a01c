"""A monorepo of 20,000 files, and 500 decisions with the mix of rules and scopes that such a project has."""

import random
import subprocess
from pathlib import Path

from filling import WORDS

from decisionpack.formats.prompt import parse_statement
from decisionpack.project import Project

PACKAGES, FILES_IN_EACH, DECISIONS = 40, 500, 500
AREAS = ("routes", "stores", "jobs", "views", "shared")
# For each language: its ending, its manifest, an import, a function, and a call that no code should make.
LANGUAGES = {
    "python": (
        "py",
        ("pyproject.toml", '[project]\ndependencies = ["httpx"]\n'),
        "import {0}\n",
        "def {0}_{1}(item):\n    # Find the {1} of an item.\n    total = {2}(item, 2)\n    return {{'{1}': total}}\n\n",
        "print",
    ),
    "typescript": (
        "ts",
        ("package.json", '{"dependencies": {"zod": "^4"}}\n'),
        "import {{ {0} }} from '{0}'\n",
        "export function {0}_{1}(item: Item) {{\n  // Find the {1} of an item.\n  return {2}(item, '{1}')\n}}\n\n",
        "alert",
    ),
}


def _language(package):
    return list(LANGUAGES)[package % len(LANGUAGES)]


def code_file(package, number):
    ending = LANGUAGES[_language(package)][0]
    return f"packages/p{package}/src/{AREAS[number % len(AREAS)]}/part{number // 50}/f{number}.{ending}"


def _code(package, number):
    """About 100 lines. One file in ten mentions the forbidden call in a comment, so it has to be parsed."""
    _, _, an_import, a_function, call = LANGUAGES[_language(package)]
    chance = random.Random(package * FILES_IN_EACH + number)
    imports = [an_import.format(word) for word in chance.sample(WORDS, 5)]
    text = "".join(imports + [a_function.format(*chance.sample(WORDS, 3)) for _ in range(20)])
    return text.replace("Find", f"Never {call}", 1) if number % 10 == 0 else text


def _decision(number, packages):
    """Three in five have a rule. Of those, one in ten is for the whole repository, and the rest for a part."""
    package = number // 10 % packages
    language, area, word = _language(package), AREAS[number // 7 % len(AREAS)], WORDS[number]
    ending, *_, call = LANGUAGES[language]
    paths = [f"packages/p{package}/**"] if number % 3 else [f"packages/p{package}/src/{area}/**"]
    if number // 10 % 10 == 0:
        paths = []
    rules = [
        {"forbid": rf"\blegacy_{word}\(", "in": paths or [f"*.{ending}"]},
        {"forbid": rf"(?i)secret[_-]?{word}", "in": [f"**/{area}/**/*.{ending}"]},
        {"forbid_import": [f"old{word}"]},
        {"forbid_code": f"{call}({word}, $$$)", "language": language},
        {"forbid_dependency": [f"old-{word}"]},
        {"forbid_file": [f"*.{word}"]},
    ]
    own = rules[number % 10 : number % 10 + 1]
    return {"text": f"Keep the {word} of part {number} in one place", "paths": paths, "rules": own}


def write_repository(root, packages=PACKAGES, decisions=DECISIONS):
    for package in range(packages):
        name, manifest = LANGUAGES[_language(package)][1]
        files = {code_file(package, number): _code(package, number) for number in range(FILES_IN_EACH - 10)}
        files |= {f"packages/p{package}/notes/n{number}.md": "# Notes\n\nHow to run it.\n" for number in range(9)}
        files[f"packages/p{package}/{name}"] = manifest
        for path, text in files.items():
            Path(root, path).parent.mkdir(parents=True, exist_ok=True)
            Path(root, path).write_text(text)
    git(root, "init", "--quiet", "--initial-branch=main")
    project = Project.find(root)
    project.as_person("bench").decide([parse_statement(_decision(number, packages)) for number in range(decisions)])
    project.close()


def git(root, *arguments):
    settings = ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *settings, *arguments], cwd=root, check=True)
