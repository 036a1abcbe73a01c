"""Source code as syntax trees, through ast-grep, and the patterns that are matched against them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product
from typing import TYPE_CHECKING, Any

from decisionpack.errors import MissingLibraryError

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Each language's file endings.
LANGUAGES = {
    "python": ".py .pyi .ipynb",
    "javascript": ".js .jsx .mjs .cjs",
    "typescript": ".ts .tsx .mts .cts .vue .svelte .astro",
    "go": ".go",
    "rust": ".rs",
    "java": ".java",
    "csharp": ".cs .razor .cshtml",
    "kotlin": ".kt .kts",
    "ruby": ".rb",
    "dart": ".dart",
    "swift": ".swift",
    "c": ".c",
    "cpp": ".cpp .cc .cxx .h .hpp",
    "php": ".php",
    "scala": ".scala",
    "elixir": ".ex .exs",
    "lua": ".lua",
    "bash": ".sh .bash",
    "css": ".css",
    "html": ".html .htm",
    "json": ".json .jsonc",
    "yaml": ".yml .yaml",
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
    "c++": "cpp",
}
_BY_ENDING = {ending: language for language, endings in LANGUAGES.items() for ending in endings.split()}
METAVARIABLE = re.compile(r"\$\$\$[A-Z_0-9]*|\$[A-Z_][A-Z_0-9]*")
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
    "c": ("void _f() { %s; }",),
    "cpp": ("void _f() { %s; }",),
    "php": ("%s;",),
    "css": ("a { %s }",),
    "python": ("try: pass\n%s", "%s\ndef _f(): pass"),
    "javascript": ("try {} %s",),
    "typescript": ("try {} %s",),
}
# By itself, "shell=True" is an assignment and "shell: true" a label. They also stand among arguments and fields.
_NAMED_VALUE = re.compile(r"[\w$'\"-]+\s*[=:](?![=:])")
_AMONG_VALUES = {
    "python": ("_f(%s)", "_ = {%s}"),
    "javascript": ("_({%s})", "<a %s />"),
    "typescript": ("_({%s})", "<a %s />"),
    "go": ("var _ = T{%s}",),
    "rust": ("const _C: T = T { %s };",),
    "json": ("{%s}",),
    **dict.fromkeys(("ruby", "kotlin", "swift"), ("_f(%s)",)),
}
# What code may write otherwise than a pattern does: "get(" with type arguments, and ", $$$" with nothing at all.
_VARYING = re.compile(r"((?<=\w)\( | ,\s*\$\$\$\w*(?=\s*[,)\]}]) | \$\$\$\w*\s*,)", re.VERBOSE)
# In "run($$$, shell=True)", its place among the arguments means nothing.
_ENDS_IN_A_NAMED_ARGUMENT = re.compile(r"(\$\$\$\w*\s*,\s*\w+\s*[=:](?![=:>])[^,()]*)\)\s*\Z")
_TYPED_CALL = dict.fromkeys(("typescript", "tsx", "java", "csharp", "kotlin", "dart"), "<$$$>(") | {"rust": "::<$$$>("}
_WITH_EITHER_QUOTE = ("python", "javascript", "typescript", "tsx")
_MOST_SAMPLES = 32
_MOST_SPELLINGS = 16


def language_named(name: str) -> str:
    language = _OTHER_NAMES.get(name.strip().casefold(), name.strip().casefold())
    if language not in LANGUAGES:
        raise ValueError(f"{name!r} is not a language that rules can read. Use one of {', '.join(LANGUAGES)}")
    return language


def language_of(path: str) -> str:
    """Empty for a file that is not code."""
    return _BY_ENDING.get(path[path.rfind(".") :].casefold(), "")


def grammar_of(path: str) -> str:
    return "tsx" if path.casefold().endswith(".tsx") else language_of(path)


def parse(text: str, grammar: str) -> "SgNode":
    try:
        from ast_grep_py import SgRoot
    except ImportError:
        raise MissingLibraryError("ast-grep-py") from None

    return SgRoot(text, grammar).root()


def is_a_component(path: str) -> bool:
    """Its scripts are JavaScript or TypeScript, and TypeScript's grammar reads both."""
    return path.casefold().endswith((".vue", ".svelte", ".astro"))


@lru_cache(maxsize=1024)
def is_a_kind(kind: str, grammar: str) -> bool:
    try:
        parse("", grammar).find(kind=kind)
    except RuntimeError:
        return False
    return True


@lru_cache(maxsize=1024)
def matchers_for(pattern: str, grammar: str) -> list[Any]:
    """ast-grep's rules for `pattern`, and for the other ways to spell the same code."""
    matchers = list(exact_matchers(pattern, grammar))
    for spelling in dict.fromkeys(_spellings(_ENDS_IN_A_NAMED_ARGUMENT.sub(r"\1, $$$)", pattern), grammar)):
        if spelling != pattern:
            with suppress(ValueError):
                matchers += exact_matchers(spelling, grammar)
    return matchers


def _spellings(pattern: str, grammar: str) -> Iterator[str]:
    choices = [[part] for part in _VARYING.split(pattern)]
    for varying in choices[1::2]:
        if varying != ["("]:
            varying.append("")
        elif grammar in _TYPED_CALL:
            varying.append(_TYPED_CALL[grammar])
    for spelling in map("".join, islice(product(*choices), _MOST_SPELLINGS)):
        yield spelling
        if grammar in ("typescript", "tsx") and "<$$$>(" in spelling:
            # The grammar takes "await f<T>()" for a call of "await f", and "!f<T>()" likewise.
            yield from (f"await {spelling}", f"!{spelling}")
        if grammar in _WITH_EITHER_QUOTE and ("'" in spelling) != ('"' in spelling):
            yield spelling.translate(str.maketrans("'\"", "\"'"))


@lru_cache(maxsize=1024)
def exact_matchers(pattern: str, grammar: str) -> list[Any]:
    """A pattern is refused unless they find the very code that it describes."""
    pattern = pattern.strip()
    if not METAVARIABLE.sub("", pattern).strip():
        raise ValueError("the pattern would match all code. Write some code around its placeholders")
    if grammar == "python" and pattern.endswith(":"):
        raise ValueError("the pattern would match only an empty block. Write $$$ after its colon")
    language = grammar.replace("tsx", "typescript")
    settings = ["%s", *_SETTINGS.get(language, ())]
    if _NAMED_VALUE.match(pattern):
        settings += _AMONG_VALUES.get(language, ())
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
