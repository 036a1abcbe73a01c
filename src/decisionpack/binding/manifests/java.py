"""Maven and Gradle. A dependency's name is group:artifact."""

import re
from collections.abc import Iterator
from itertools import pairwise

from decisionpack.binding.manifests.interface import Dependency, entries, line_at, located, toml, xml
from decisionpack.formats.text import Text
from decisionpack.limits import MAX_NESTING

# Groovy and Kotlin, as far as a build script needs: comments, /patterns/, strings, names and brackets.
_TOKEN = re.compile(
    r"""
    (?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z) )
    | (?P<pattern> \$/.{0,2000}?/\$ | (?: [=~(\[,:?] | \breturn | \bcase ) [ \t]*+ /(?![/*]) (?:\\/|[^/\n])*+ / )
    | (?P<string> \"{3}.*?\"{3} | '{3}.*?'{3}
        | (?<!\\) (?: "(?:\$\{[^{}\n]*+\}|[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' ) )
    | (?P<word> \w+ )
    | [{}\n;]
    """,
    re.VERBOSE | re.DOTALL,
)
_COORDINATES = re.compile(r"([\w.-]+:[\w.-]+)(?:[:@]|$)")
_WITH_A_VERSION = re.compile(r"([A-Za-z][\w.-]*:[A-Za-z][\w.-]*):(?:[\d$+\[]|$)")
_CATALOG_USE = re.compile(r"libs\.([\w.]+)")
# Inside `dependencies`, these begin something that adds none.
_ADDS_NONE = ("exclude", "because", "constraints", "modules", "components", "def", "val", "var", "classpath")


def spellings(name: str) -> list[str]:
    """A rule may name the artifact or the group alone."""
    return [name.casefold(), *name.casefold().split(":")]


def pom(source: Text) -> Iterator[Dependency]:
    root = xml(source)
    properties = {f"${{{element.tag}}}": (element.text or "").strip() for element in root.iterfind("properties/*")}
    for element in (*root.iterfind("dependencies/dependency"), *root.iterfind("profiles/*/dependencies/dependency")):
        group, artifact = ((element.findtext(key) or "").strip() for key in ("groupId", "artifactId"))
        name = f"{properties.get(group, group)}:{properties.get(artifact, artifact)}"
        yield located(source, name, f"{artifact}</artifactId>")


def gradle(source: Text) -> Iterator[Dependency]:
    """Gradle's own parser would have to run the script."""
    blocks: list[str] = []
    statement: list[re.Match[str]] = []
    for token in _TOKEN.finditer(source.text + "\n"):
        if token["string"] or token["word"]:
            statement.append(token)
        elif token.lastgroup is None and not (
            token[0] == "\n" and source.text[max(token.start() - 80, 0) : token.start()].rstrip().endswith((",", "("))
        ):
            words = [part[0] for part in statement]
            if "dependencies" in blocks and set(_ADDS_NONE).isdisjoint([*blocks, *words[:1]]):
                yield from _declared_in(statement, source)
            if token[0] == "{":
                blocks.append(words[-1] if words else "")
            elif token[0] == "}" and blocks:
                blocks.pop()
            if len(blocks) > MAX_NESTING:
                raise ValueError(f"its blocks are nested deeper than {MAX_NESTING} levels")
            statement = []
    # Elsewhere, a brace too many may be one that we mistook for code.
    if "dependencies" in blocks:
        raise ValueError(f"the block “{blocks[-1]}” is never closed")


def shared_script(source: Text) -> Iterator[Dependency]:
    """One such as gradle/deps.gradle also lists libraries in variables, which the build scripts then use."""
    yield from gradle(source)
    for token in _TOKEN.finditer(source.text):
        if token["string"] and (coordinates := _WITH_A_VERSION.match(token[0].strip("\"'"))):
            yield Dependency(coordinates[1], line_at(source, token.start()))


def _declared_in(statement: list[re.Match[str]], source: Text) -> Iterator[Dependency]:
    texts = [token[0].strip("\"'") for token in statement]
    following = dict(pairwise(texts))
    if "group" in following and "name" in following:
        yield Dependency(f"{following['group']}:{following['name']}", line_at(source, statement[0].start()))
    # Kotlin also takes the parts one by one: implementation("group", "name", "version").
    elif len(statement) in (3, 4) and all(token["string"] for token in statement[1:]) and ":" not in texts[1]:
        yield Dependency(f"{texts[1]}:{texts[2]}", line_at(source, statement[0].start()))
    for token, text in zip(statement, texts, strict=True):
        if token["string"] and (coordinates := _COORDINATES.match(text)):
            yield Dependency(coordinates[1], line_at(source, token.start()))


def version_catalog(source: Text) -> Iterator[Dependency]:
    for alias, name in _libraries(source):
        yield located(source, name, alias, after="libraries")


def from_catalog(script: Text, catalog: Text) -> Iterator[Dependency]:
    """What a build script names as `libs.gson` or `libs.bundles.json`."""
    names = {_accessor(alias): [name] for alias, name in _libraries(catalog)}
    for bundle, aliases in entries(toml(catalog), "bundles"):
        members = map(str, aliases) if isinstance(aliases, list) else ()
        names[f"bundles.{_accessor(bundle)}"] = [name for alias in members for name in names.get(_accessor(alias), ())]
    for token in _TOKEN.finditer(script.text):
        if token["word"] and (use := _CATALOG_USE.match(script.text, token.start())):
            yield from (Dependency(name, line_at(script, use.start())) for name in names.get(use[1], ()))


def _libraries(catalog: Text) -> Iterator[tuple[str, str]]:
    for alias, library in entries(toml(catalog), "libraries"):
        if isinstance(library, dict):
            library = library.get("module") or f"{library.get('group')}:{library.get('name')}"
        yield alias, ":".join(str(library).split(":")[:2])


def _accessor(alias: str) -> str:
    return re.sub(r"[-_]", ".", alias)
