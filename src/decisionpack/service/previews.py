"""What the rules of a question's options would flag today."""

from collections import Counter
from collections.abc import Sequence

from decisionpack.binding.previews import Preview
from decisionpack.model import Location, Option, digest
from decisionpack.project import Project

__all__ = ["Preview", "among", "keys_of", "of_options"]


def of_options(project: Project, options: Sequence[Option]) -> list[str]:
    """One text for each option, empty where it has no rule."""
    preview = Preview(project.root, (rule for option in options for rule in option.rules))
    return [preview.of(option.rules) for option in options]


def keys_of(places: Sequence[Location]) -> list[str]:
    """Short names for what a person was shown. An edit above a place doesn't change its name."""
    return [digest(place.path, place.quote)[:10] for place in places]


def among(places: Sequence[Location], shown: Sequence[str]) -> list[Location]:
    """Each key stands for one place, so a further copy of a line is not among them."""
    left, found = Counter(shown), []
    for place, key in zip(places, keys_of(places), strict=True):
        left[key] -= 1
        if left[key] >= 0:
            found.append(place)
    return found
