"""`dpack stats`."""

from typing import Any

import click

from decisionpack.cli.health import overview_lines
from decisionpack.cli.options import db_option, json_option, open_project
from decisionpack.cli.screen import Line, print_json, result
from decisionpack.language.words import duration
from decisionpack.service.health import STATES
from decisionpack.service.stats import health_of_all, stats


@click.command("stats")
@json_option
@db_option
def stats_command(as_json: bool) -> None:
    """Show which decisions are broken, dead or stale, how often advice is followed, and how long questions wait."""
    project = open_project()
    ledger = project.as_agent("dpack", "cli")
    figures, decisions = stats(ledger), health_of_all(project, ledger)
    counts = {state: sum(health.state == state for _, health in decisions) for state in STATES}
    if as_json:
        listed = [{"text": order, **health.model_dump(mode="json")} for order, health in decisions]
        print_json(figures | {"health": counts, "decisions": listed})
        return
    if decisions:
        result([*overview_lines(decisions, counts), Line()])
    groups = [(f"{kind} {name}", some) for kind in ("agent", "phase") for name, some in figures[f"by_{kind}"].items()]
    result(_line(name, some) for name, some in [("all", figures["all"]), *groups])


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
