"""What the rules of a question's options would flag today."""

from collections.abc import Sequence

from decisionpack.binding.previews import Preview
from decisionpack.model import Option
from decisionpack.project import Project

__all__ = ["Preview", "of_options"]


def of_options(project: Project, options: Sequence[Option]) -> list[str]:
    """One text for each option, empty where it has no rule."""
    preview = Preview(project.root, (rule for option in options for rule in option.rules))
    return [preview.of(option.rules) for option in options]
