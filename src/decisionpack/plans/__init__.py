"""Plan readers. Each gives the same `Plan`."""

from pathlib import Path

from decisionpack.errors import InputError
from decisionpack.model import Plan
from decisionpack.plans.pipeline import read_pipeline


def read_plan(folder: Path) -> Plan:
    if not folder.is_dir():
        raise InputError.at(str(folder), "", "no such folder", "Name the folder that holds the plan.")
    return read_pipeline(folder)
