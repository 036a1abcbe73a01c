"""The modules that source code brings in, as each language writes them."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# A module's name, and the node that names it.
Found = Iterator[tuple[str, "SgNode"]]
# A package and a class, as in java.util.UUID. A variable's field, such as jwt.claims, has no such form.
_JAVA_CLASS = re.compile(r"(?:[a-z]\w*\.){2,}[A-Z]")
# Kotlin's libraries often have a package of one step, as in okhttp3.Request.
_KOTLIN_CLASS = re.compile(r"(?:[a-z]\w*\.)+[A-Z]\w*[a-z]|(?:[a-z]\w*\.){2,}[A-Z]")
_TYPE_STATEMENT = re.compile(r"(?:import|export)\s+type\b\s*(?!from\s*['\"])[\w{*$]")
_TYPE_SPECIFIER = re.compile(r"type\s+(?!as\s+\w+$)")
_TYPE_PLACES = ("type", "type_annotation", "type_alias_declaration", "type_arguments", "type_query")
_TYPE_CHECKING = re.compile(r"(?:\w+\.)?TYPE_CHECKING")
_LOADERS = r"^(require|require\.resolve|import|(importlib\.)?import_module|__import__)$"


def _of_kind(tree: "SgNode", *kinds: str) -> list["SgNode"]:
    return tree.find_all(any=[{"kind": kind} for kind in kinds])


def _unquoted(node: "SgNode") -> str:
    return node.text().strip("\"'`")


def _loaded(tree: "SgNode", call: str, callee: str = "function") -> Found:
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


def _python(tree: "SgNode") -> Found:
    for statement in _of_kind(tree, "import_statement", "import_from_statement"):
        source = statement.field("module_name")
        package = source.text().removesuffix(".") + "." if source else ""
        # Each on its own line, so that an accepted import doesn't excuse another in the same brackets.
        names = [((node.field("name") or node).text(), node) for node in statement.field_children("name")]
        yield from ((package + name, node) for name, node in names or [("*", statement)])
    yield from _loaded(tree, "call")


def _python_members(tree: "SgNode") -> Found:
    """What is reached through an imported module, as `os.system` is after `import os`."""
    modules = {}
    for statement in _of_kind(tree, "import_statement"):
        for node in statement.field_children("name"):
            name, alias = (node.field("name") or node).text(), node.field("alias")
            top = name.partition(".")[0]
            modules[alias.text() if alias else top] = name if alias else top
    for node in _of_kind(tree, "attribute") if modules else ():
        first, _, rest = node.text()[:300].partition(".")
        if first in modules:
            yield f"{modules[first]}.{rest}", node


def _javascript(tree: "SgNode") -> Found:
    for statement in _of_kind(tree, "import_statement", "export_statement"):
        if statement.kind() == "import_statement" and (source := statement.find(kind="string")):
            yield _unquoted(statement.field("source") or source), source
        elif source := statement.field("source"):
            yield _unquoted(source), source
    yield from _loaded(tree, "call_expression")


def _go(tree: "SgNode") -> Found:
    return ((_unquoted(path), path) for spec in _of_kind(tree, "import_spec") if (path := spec.field("path")))


def _rust(tree: "SgNode") -> Found:
    own = {name.text() for module in _of_kind(tree, "mod_item") if (name := module.field("name"))}
    for path, node in _rust_names(tree):
        first = path.partition("::")[0]
        inline = _inline_modules(node) if first in own or first in ("self", "super") else []
        if inline or first in own:
            yield "::".join(["self", *inline, path]), node
        else:
            yield path, node


def _inline_modules(node: "SgNode") -> list[str]:
    """Those around it in its file, the outermost first. Inside `mod tests { … }`, `super` is the file itself."""
    names = (outer.field("name") for outer in reversed(node.ancestors()) if outer.kind() == "mod_item")
    return [name.text() for name in names if name]


def _rust_names(tree: "SgNode") -> Found:
    for declaration in _of_kind(tree, "use_declaration", "extern_crate_declaration"):
        if used := declaration.field("argument") or declaration.field("name"):
            yield from _rust_paths(used)
    yield from _written_out(tree, "scoped_identifier", "scoped_type_identifier", unless_in="use_declaration")


def _rust_paths(node: "SgNode") -> list[tuple[str, "SgNode"]]:
    path, inner = node.field("path"), node.field("list")
    if node.kind() == "use_list":
        return [name for child in node.children() if child.is_named() for name in _rust_paths(child)]
    if inner:
        return [(f"{path.text() if path else ''}::{name}", last) for name, last in _rust_paths(inner)]
    return [(path.text() if path and node.kind() == "use_as_clause" else node.text(), node)]


def _java(tree: "SgNode") -> Found:
    yield from _written_out(tree, "scoped_identifier", "scoped_type_identifier", unless_in="package_declaration")
    in_expressions = _written_out(tree, "field_access", unless_in="package_declaration")
    yield from ((name, node) for name, node in in_expressions if _JAVA_CLASS.match(name))


def _java_classes_by_star(tree: "SgNode") -> Found:
    """Each class that is used by its short name, under every package that `*` opens. It is in at most one."""
    imports = {
        name.text(): bool(declaration.find(kind="asterisk"))
        for declaration in _of_kind(tree, "import_declaration")
        if (name := declaration.find(kind="scoped_identifier") or declaration.find(kind="identifier"))
    }
    packages = [name for name, has_star in imports.items() if has_star]
    kinds = [f"{kind}_declaration" for kind in ("class", "interface", "enum", "record", "annotation_type", "method")]
    kinds += ["enum_constant", "variable_declarator", "formal_parameter"]
    taken = {name.text() for declared in _of_kind(tree, *kinds) if (name := declared.field("name"))}
    taken |= {name.rpartition(".")[2] for name, has_star in imports.items() if not has_star}
    for node in _of_kind(tree, "type_identifier", "identifier") if packages else ():
        before = node.prev()
        if node.text()[:1].isupper() and node.text() not in taken and not (before and before.text() == "."):
            yield from ((f"{package}.{node.text()}", node) for package in packages)


def _csharp(tree: "SgNode") -> Found:
    for directive in _of_kind(tree, "using_directive"):
        yield (
            [child for child in directive.children() if child.is_named() and child.kind() != "comment"][-1].text(),
            directive,
        )
    namespaces = _of_kind(tree, "namespace_declaration", "file_scoped_namespace_declaration")
    titles = filter(None, (namespace.field("name") for namespace in namespaces))
    own = {part for title in titles for part in _of_kind(title, "qualified_name")}
    for name, node in _written_out(tree, "qualified_name", "member_access_expression", unless_in="using_directive"):
        is_a_variable = node.kind() == "member_access_expression" and not name.removeprefix("global::")[0].isupper()
        if not (is_a_variable or node in own):
            yield name, node


def _written_out(tree: "SgNode", *kinds: str, unless_in: str) -> Found:
    """These languages can use a library by its full name, without any import."""
    # Asking each node what it is inside takes minutes on a long chain of names.
    declared = {node for holder in _of_kind(tree, unless_in) for node in _of_kind(holder, *kinds)}
    return ((node.text()[:300], node) for node in _of_kind(tree, *kinds) if node not in declared)


def _kotlin(tree: "SgNode") -> Found:
    for header in _of_kind(tree, "import_header"):
        if name := header.find(kind="identifier"):
            yield name.text(), name
    for written, node in _written_out(tree, "user_type", "navigation_expression", unless_in="import_header"):
        if _KOTLIN_CLASS.match(written):
            yield written.partition("<")[0], node


def _dart(tree: "SgNode") -> Found:
    return ((_unquoted(uri), uri) for uri in _of_kind(tree, "uri"))


def is_for_types(node: "SgNode", language: str) -> bool:
    """Whether only a type checker follows the import that `node` names."""
    if language not in ("python", "typescript"):
        return False
    for inner, outer in pairwise([node, *node.ancestors()]):
        if outer.kind() in _TYPE_PLACES:
            return True
        if language == "typescript" and outer.kind() in ("import_statement", "export_statement"):
            return not outer.field("declaration") and _brings_only_types(outer)
        condition = outer.field("condition") if inner.kind() == "block" else None
        if condition and _TYPE_CHECKING.fullmatch(condition.text()):
            return True
    return False


def _brings_only_types(statement: "SgNode") -> bool:
    if _TYPE_STATEMENT.match(statement.text()):
        return True
    specifiers = _of_kind(statement, "import_specifier", "export_specifier")
    has_a_default = statement.find(kind="identifier", inside={"kind": "import_clause"})
    return bool(specifiers) and not has_a_default and all(_TYPE_SPECIFIER.match(name.text()) for name in specifiers)


READERS: dict[str, Callable[["SgNode"], Found]] = {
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
# Names that code uses without importing them singly. Only the whole of such a name tells anything.
REACHED: dict[str, Callable[["SgNode"], Found]] = {"python": _python_members, "java": _java_classes_by_star}
