"""Source code as syntax trees, through ast-grep, and the patterns that are matched against them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Each language's file endings.
LANGUAGES = {
    "python": ".py .pyi",
    "javascript": ".js .jsx .mjs .cjs",
    "typescript": ".ts .tsx .mts .cts .vue .svelte",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "csharp": ".cs",
    "kotlin": ".kt .kts",
    "ruby": ".rb",
    "dart": ".dart",
    "swift": ".swift",
}
_OTHER_NAMES = {
    "py": "python",
    "js": "javascript",
    "jsx": "javascript",
    "ts": "typescript",
    "tsx": "typescript",
    "golang": "go",
    "rs": "rust",
    "c#": "csharp",
    "cs": "csharp",
}
_BY_ENDING = {ending: language for language, endings in LANGUAGES.items() for ending in endings.split()}
METAVARIABLE = re.compile(r"\$\$\$[A-Z_0-9]*|\$[A-Z_][A-Z_0-9]*")
_SCRIPT = re.compile(r"<script\b[^>]{0,500}>((?:[^<]++|<(?!/script))*+)", re.IGNORECASE)
_IN_A_CLASS = (
    "class _C { void _f() { _g(%s); } }",
    "class _C { void _f() { %s } }",
    "class _C { %s }",
    "%s class _C {}",
)
# Where a fragment may stand, so that it is whole code. Most need none of these.
_SETTINGS = {
    "go": ("func _() {\n%s\n}",),
    "rust": ("fn _f() { %s; }", "%s fn _f() {}"),
    "java": _IN_A_CLASS,
    "csharp": _IN_A_CLASS,
    "dart": ("void _f() { %s; }",),
    "python": ("try: pass\n%s", "%s\ndef _f(): pass"),
    "javascript": ("try {} %s",),
    "typescript": ("try {} %s",),
}
_MOST_SAMPLES = 32


def language_named(name: str) -> str:
    language = _OTHER_NAMES.get(name.strip().casefold(), name.strip().casefold())
    if language not in LANGUAGES:
        raise ValueError(f"{name!r} is not a language that rules can read. Use one of {', '.join(LANGUAGES)}")
    return language


def language_of(path: str) -> str:
    """Empty for a file that is not code."""
    return _BY_ENDING.get(PurePosixPath(path).suffix.casefold(), "")


def grammar_of(path: str) -> str:
    return "tsx" if path.casefold().endswith(".tsx") else language_of(path)


def parse(text: str, grammar: str) -> "SgNode":
    from ast_grep_py import SgRoot

    return SgRoot(text, grammar).root()


def is_a_component(path: str) -> bool:
    """Its scripts are JavaScript or TypeScript, and TypeScript's grammar reads both."""
    return path.casefold().endswith((".vue", ".svelte"))


def code_in(path: str, text: str) -> str:
    """Of a component, only its scripts, on their own lines."""
    if not is_a_component(path):
        return text
    return "".join(part if at % 2 else "\n" * part.count("\n") for at, part in enumerate(_SCRIPT.split(text)))


@lru_cache(maxsize=1024)
def matchers_for(pattern: str, grammar: str) -> list[Any]:
    """ast-grep's rules for `pattern`. It is refused unless they find the very code that it describes."""
    pattern = pattern.strip()
    if not METAVARIABLE.sub("", pattern).strip():
        raise ValueError("the pattern would match all code. Write some code around its placeholders")
    if grammar == "python" and pattern.endswith(":"):
        raise ValueError("the pattern would match only an empty block. Write $$$ after its colon")
    settings = ("%s", *_SETTINGS.get(grammar.replace("tsx", "typescript"), ()))
    # The same words may be several kinds of node, such as a method and a local function.
    by_kind = {
        matcher["selector"]: {"pattern": matcher}
        for setting, sample in product(reversed(settings), _samples(pattern))
        if (matcher := _matcher_in(setting, pattern, sample, grammar))
    }
    if not by_kind:
        raise ValueError(
            f"not one whole piece of {grammar} code. Write it as it would stand in a file, with $NAME for any one part "
            "and $$$ for several, such as print($$$)"
        )
    return list(by_kind.values())


def _matcher_in(setting: str, pattern: str, sample: str, grammar: str) -> Any:
    tree = parse(setting % sample + "\n", grammar)
    if tree.find(kind="ERROR") or not _is_balanced(sample):
        return None
    for node in reversed(tree.find_all(regex=f"^{re.escape(sample)}$", pattern="$_")):
        matcher: Any = {"context": setting % pattern, "selector": node.kind()}
        with suppress(RuntimeError):
            if any(found.text().strip() == sample for found in tree.find_all(pattern=matcher)):
                return matcher
    return None


def _samples(pattern: str) -> Iterator[str]:
    """Code that the pattern should match. `$$$` stands for a name in some places, and for nothing in others."""
    for fillings in islice(product(("", "x"), repeat=min(pattern.count("$$$"), 8)), _MOST_SAMPLES):
        sample = pattern
        for filling in fillings:
            sample = re.sub(r"\$\$\$[A-Z_0-9]*", filling, sample, count=1)
        yield METAVARIABLE.sub("x", sample).strip()


def _is_balanced(sample: str) -> bool:
    """The parser makes up a missing bracket without an error."""
    bare = re.sub(r"\"[^\"]*\"|'[^']*'", "", sample)
    return all(bare.count(opening) == bare.count(closing) for opening, closing in ("()", "[]", "{}"))
