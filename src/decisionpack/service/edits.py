"""What is said right after an edit."""

from collections import Counter
from collections.abc import Sequence

from decisionpack.binding.work import Work
from decisionpack.service.breaks import Break, Breaks, own_breaks
from decisionpack.service.context import Context
from decisionpack.service.trail import Trail
from decisionpack.service.wording import listed
from decisionpack.service.workplace import Workplace

_EDIT_BREAKS = "This edit breaks what a person decided. Mend it before you finish."
# Without git, nothing says what the file held before.
_FILE_BREAKS = "This file breaks what a person decided. If your edit did that, mend it."
_SECONDS = 10


def newly_broken(context: Context, place: Workplace, paths: Sequence[str], written: str) -> str:
    """Each break once, unless it is mended and then made again."""
    work: Work
    if place.is_in_git:
        heading, work = _EDIT_BREAKS, Trail(context).work(place.root, paths)
    else:
        heading, work = _FILE_BREAKS, Work(place.root, paths)
    breaks = Breaks(place, work, _SECONDS, "edit")
    found = own_breaks(context, place, breaks.found, written)
    fresh = [
        one for path in dict.fromkeys([*paths, *(one.path for one in found)]) for one in _unsaid(context, path, found)
    ]
    context.claim(one.key.partition(" ")[0] for one in fresh)
    lines = [heading, *listed([one.text for one in fresh])] if fresh else []
    return "\n".join([*lines, *breaks.news_of_not_run(context)])


def _unsaid(context: Context, path: str, found: Sequence[Break]) -> list[Break]:
    in_file, said = [one for one in found if one.path == path], context.get("broken", path) or []
    if in_file or said:
        context.put("broken", path, value=[one.key for one in in_file])
    excused, fresh = Counter(said), []
    for one in in_file:
        excused[one.key] -= 1
        if excused[one.key] < 0:
            fresh.append(one)
    return fresh
