"""The parts of a project by which decisions are grouped: its modules, and its folders up to two deep."""

from collections.abc import Sequence
from itertools import takewhile
from posixpath import commonpath

from decisionpack.formats.globs import WILD
from decisionpack.model import unique

EVERYWHERE = "Everywhere"
_DEPTH = 2


def area_of(paths: Sequence[str], modules: Sequence[str]) -> str:
    """For a list that has each decision once: the folder that holds all of its paths."""
    if any(folders := _folders(paths)):
        return commonpath(folders) or "Several places"
    return ", ".join(modules) or EVERYWHERE


def areas_touched(paths: Sequence[str], modules: Sequence[str]) -> tuple[str, ...]:
    return unique([*modules, *filter(None, _folders(paths))]) or (EVERYWHERE,)


def in_order(area: str) -> tuple[bool, str, str]:
    return area != EVERYWHERE, area.casefold(), area


def _folders(paths: Sequence[str]) -> list[str]:
    return [_folder(glob) for glob in paths if not glob.startswith("!")]


def _folder(glob: str) -> str:
    """`src/api/v1/*.py` is in `src/api`, and `**/*.py` in none."""
    steps = glob.removeprefix("./").lstrip("/").split("/")[:-1]
    return "/".join(takewhile(lambda step: not WILD.search(step), steps[:_DEPTH]))
