"""Plan readers. Each gives the same `Plan`."""

from collections.abc import Sequence
from pathlib import Path

from decisionpack.model import Plan
from decisionpack.plans.sources import Sources


def read_plan(folder: Path, documents: Sequence[str] = ()) -> Plan:
    """Every layout in `folder`; or with `documents`, the Markdown in those files and folders."""
    return Sources(folder, tuple(documents)).read()
