"""The short names for folders that a `tsconfig.json` or `jsconfig.json` gives."""

import posixpath
from functools import lru_cache
from typing import Any, NamedTuple

from decisionpack.binding.checks.interface import File
from decisionpack.errors import InputError

_ENDINGS = ("", ".ts", ".tsx", ".d.ts", ".js", ".jsx", "/index.ts", "/index.tsx", "/index.js")


class Alias(NamedTuple):
    """`targets` are paths from the project's root. A `*` in them stands for what it matched in `pattern`."""

    pattern: str
    targets: list[str]


def aliases_for(script: File) -> list[Alias]:
    """In the order in which TypeScript tries them."""
    config = script.nearest("tsconfig.json", "jsconfig.json")
    return config.derived(_aliases) if config else []


def unaliased(name: str, script: File) -> str:
    """The path that an import leads to. Empty for a library."""
    for pattern, targets in aliases_for(script):
        start, star, end = pattern.partition("*")
        if name != pattern and not (star and name.startswith(start) and name.endswith(end)):
            continue
        paths = [target.replace("*", name[len(start) :].removesuffix(end)) for target in targets]
        present = [path for path in paths if _is_a_script(path, script)]
        # A pattern that takes any name leaves to the libraries those that it doesn't find.
        if present or (paths and pattern != "*"):
            return posixpath.normpath((present or paths)[0])
    return ""


def _is_a_script(path: str, importer: File) -> bool:
    return any(importer.at(path.removesuffix(".js") + ending).exists for ending in _ENDINGS)


def _aliases(config: File) -> list[Alias]:
    # A config may leave its options to those that it refers to, as Vite's does.
    listed = _list(_data(config.path, config.text).get("references"))
    references = [_text(_object(entry).get("path")) for entry in listed]
    configs = [config, *(config.beside(path) for path in references if posixpath.dirname(path) in ("", "."))]
    aliases = [alias for member in configs if member.exists for alias in _declared(member)]
    return sorted(aliases, key=lambda alias: ("*" in alias.pattern, -alias.pattern.find("*")))


def _declared(config: File) -> list[Alias]:
    options = _options(config, ())

    def path_of(written: Any, folder: str) -> str:
        if _text(written).startswith("${configDir}"):
            return config.beside(written.replace("${configDir}", ".")).path
        return posixpath.normpath(posixpath.join(folder, _text(written)))

    paths, folder = options.get("paths", ({}, ""))
    fallback = []
    if "baseUrl" in options:
        folder = path_of(*options["baseUrl"])
        fallback = [Alias("*", [f"{folder}/*"])]
    named = _object(paths).items()
    return [Alias(pattern, [path_of(path, folder) for path in _list(targets)]) for pattern, targets in named] + fallback


def _options(config: File, extending: tuple[str, ...]) -> dict[str, tuple[Any, str]]:
    """Each compiler option, with the folder of the config that sets it."""
    if config.path in extending or not config.exists:
        return {}
    data = _data(config.path, config.text)
    options: dict[str, tuple[Any, str]] = {}
    for parent in map(_text, _list(data.get("extends"))):
        options |= _options(config.beside(parent.removesuffix(".json") + ".json"), (*extending, config.path))
    folder = posixpath.dirname(config.path)
    return options | {key: (value, folder) for key, value in _object(data.get("compilerOptions")).items()}


@lru_cache(maxsize=256)
def _data(path: str, text: str) -> dict[str, Any]:
    import json5

    try:
        # In a list, since TypeScript also takes a file that holds only comments.
        values = json5.loads(f"[{text}\n]")
    except (ValueError, RecursionError) as error:
        problem = f"its aliases can't be read ({str(error).replace('<string>:', 'line ')})"
        raise InputError.at(path, "", problem, "Correct the syntax there.") from None
    return _object(next(iter(values), None))


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""
