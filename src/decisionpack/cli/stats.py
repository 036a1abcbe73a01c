"""`dpack stats`."""

from typing import Any

import click

from decisionpack.cli.options import db_option, json_option, open_project
from decisionpack.cli.screen import Line, print_json, result
from decisionpack.language.words import duration
from decisionpack.service.stats import stats


@click.command("stats")
@json_option
@db_option
def stats_command(as_json: bool) -> None:
    """Show how often recommendations are followed, by agent and phase, and how long questions wait."""
    figures = stats(open_project().as_agent("dpack", "cli"))
    groups = [(f"{kind} {name}", some) for kind in ("agent", "phase") for name, some in figures[f"by_{kind}"].items()]
    print_json(figures) if as_json else result(_line(name, some) for name, some in [("all", figures["all"]), *groups])


def _line(name: str, figures: dict[str, Any]) -> Line:
    parts = [f"{figures['answered']} answered"]
    if figures["recommended"]:
        share = figures["followed"] / figures["recommended"]
        parts.append(f"followed {figures['followed']} of {figures['recommended']} recommendations ({share:.0%})")
    if figures["median_wait_seconds"] is not None:
        parts.append(f"median wait {duration(figures['median_wait_seconds'])}")
    if figures["open"]:
        parts.append(f"{figures['open']} open, the oldest for {duration(figures['longest_open_seconds'])}")
    return Line("; ".join(parts), "", f"{name}: ", "bold")
