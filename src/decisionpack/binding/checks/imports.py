"""`forbid_import`: a module and all beneath it, however the language brings it in."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from decisionpack.binding.checks.interface import File, Hit
from decisionpack.formats.syntax import language_of
from decisionpack.model import Rule

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# A module's name, and the node that names it.
_Found = Iterator[tuple[str, "SgNode"]]
_BY_PATH = ("javascript", "typescript", "go", "dart", "ruby")
# A package and a class, as in java.util.UUID. A variable's field, such as jwt.claims, has no such form.
_JAVA_CLASS = re.compile(r"(?:[a-z]\w*\.){2,}[A-Z]")
_LOADERS = r"^(require|require\.resolve|import|(importlib\.)?import_module|__import__)$"


class ImportCheck:
    def __init__(self, rule: Rule) -> None:
        self._modules = [module.rstrip("*").rstrip("./:") for module in rule.forbid_import]
        # A file without the last word of a name can't import it, and need not be parsed.
        self._words = [re.split(r"[\W_]+", module)[-1] for module in self._modules]

    def reads(self, path: str) -> bool:
        return language_of(path) in _READERS

    def hits(self, file: File) -> Iterator[Hit]:
        if not any(word in file.text for word in self._words):
            return
        language = language_of(file.path)
        forbidden = [_steps(module, language) for module in self._modules]
        found = {
            hit.line: hit for steps, hit in file.derived(_imports) if any(steps[: len(one)] == one for one in forbidden)
        }
        yield from (found[line] for line in sorted(found))


def _imports(file: File) -> list[tuple[list[str], Hit]]:
    language, lines = language_of(file.path), file.text.split("\n")
    places = ((name, node.range().start.line) for name, node in _READERS[language](file.tree))
    return [(_steps(name, language), Hit(line + 1, lines[line].strip().rstrip(","))) for name, line in places]


def _steps(module: str, language: str) -> list[str]:
    if language in _BY_PATH:
        # Deno writes a version into the name: "npm:pg@8".
        return re.sub(r"^(?:node|npm|package):|(?<=\w)@[^/]*", "", module).split("/")
    return re.split(r"\.|::", "".join(module.split()).removeprefix("global::").removeprefix("::").replace("-", "_"))


def _of_kind(tree: "SgNode", *kinds: str) -> list["SgNode"]:
    return tree.find_all(any=[{"kind": kind} for kind in kinds])


def _unquoted(node: "SgNode") -> str:
    return node.text().strip("\"'`")


def _loaded(tree: "SgNode", call: str, callee: str = "function") -> _Found:
    """A call that loads a module by its name."""
    for node in tree.find_all(kind=call, has={"field": callee, "regex": _LOADERS}):
        arguments = node.field("arguments")
        first = (
            next((child for child in arguments.children() if child.is_named() and child.kind() != "comment"), None)
            if arguments
            else None
        )
        if first and first.kind() in ("string", "template_string"):
            yield _unquoted(first), first


def _python(tree: "SgNode") -> _Found:
    for statement in _of_kind(tree, "import_statement", "import_from_statement"):
        source = statement.field("module_name")
        names = [(node.field("name") or node).text() for node in statement.field_children("name")]
        yield from ((f"{source.text()}.{name}" if source else name, statement) for name in names or ["*"])
    yield from _loaded(tree, "call")


def _javascript(tree: "SgNode") -> _Found:
    for statement in _of_kind(tree, "import_statement", "export_statement"):
        if statement.kind() == "import_statement" and (source := statement.find(kind="string")):
            yield _unquoted(statement.field("source") or source), source
        elif source := statement.field("source"):
            yield _unquoted(source), source
    yield from _loaded(tree, "call_expression")


def _go(tree: "SgNode") -> _Found:
    return ((_unquoted(path), path) for spec in _of_kind(tree, "import_spec") if (path := spec.field("path")))


def _rust(tree: "SgNode") -> _Found:
    own = {name.text() for module in _of_kind(tree, "mod_item") if (name := module.field("name"))}
    return ((name, node) for name, node in _rust_names(tree) if name.partition("::")[0] not in own)


def _rust_names(tree: "SgNode") -> _Found:
    for declaration in _of_kind(tree, "use_declaration", "extern_crate_declaration"):
        if used := declaration.field("argument") or declaration.field("name"):
            yield from ((name, declaration) for name in _rust_paths(used))
    yield from _written_out(tree, "scoped_identifier", "scoped_type_identifier", unless_in="use_declaration")


def _rust_paths(node: "SgNode") -> list[str]:
    path, inner = node.field("path"), node.field("list")
    if node.kind() == "use_list":
        return [name for child in node.children() if child.is_named() for name in _rust_paths(child)]
    if inner:
        return [f"{path.text() if path else ''}::{name}" for name in _rust_paths(inner)]
    return [path.text() if path and node.kind() == "use_as_clause" else node.text()]


def _java(tree: "SgNode") -> _Found:
    yield from _written_out(tree, "scoped_identifier", "scoped_type_identifier", unless_in="package_declaration")
    in_expressions = _written_out(tree, "field_access", unless_in="package_declaration")
    yield from ((name, node) for name, node in in_expressions if _JAVA_CLASS.match(name))


def _csharp(tree: "SgNode") -> _Found:
    for directive in _of_kind(tree, "using_directive"):
        yield (
            [child for child in directive.children() if child.is_named() and child.kind() != "comment"][-1].text(),
            directive,
        )
    for name, node in _written_out(tree, "qualified_name", "member_access_expression", unless_in="using_directive"):
        owner = next((outer for outer in node.ancestors() if outer.kind() != "qualified_name"), node)
        is_a_variable = node.kind() == "member_access_expression" and not name.removeprefix("global::")[0].isupper()
        if not (is_a_variable or owner.kind().endswith("namespace_declaration")):
            yield name, node


def _written_out(tree: "SgNode", *kinds: str, unless_in: str) -> _Found:
    """These languages can use a library by its full name, without any import."""
    rule = {"any": [{"kind": kind} for kind in kinds], "not": {"inside": {"kind": unless_in, "stopBy": "end"}}}
    return ((node.text()[:300], node) for node in tree.find_all({"rule": rule}))  # type: ignore[call-overload]


def _kotlin(tree: "SgNode") -> _Found:
    return (
        (name.text(), name) for header in _of_kind(tree, "import_header") if (name := header.find(kind="identifier"))
    )


def _dart(tree: "SgNode") -> _Found:
    return ((_unquoted(uri), uri) for uri in _of_kind(tree, "uri"))


_READERS: dict[str, Callable[["SgNode"], _Found]] = {
    "python": _python,
    "javascript": _javascript,
    "typescript": _javascript,
    "go": _go,
    "rust": _rust,
    "java": _java,
    "csharp": _csharp,
    "kotlin": _kotlin,
    "dart": _dart,
    "ruby": lambda tree: _loaded(tree, "call", "method"),
}
