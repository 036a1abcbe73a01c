"""`dpack schema`."""

import click

from decisionpack.cli.screen import print_json
from decisionpack.formats.schemas import NAMES, schema_of


@click.command("schema", epilog=f"NAME is one of {', '.join(NAMES)}.")
@click.argument("name", metavar="NAME", type=click.Choice(NAMES))
def schema_command(name: str) -> None:
    """Print the JSON Schema of a format."""
    print_json(schema_of(name))
