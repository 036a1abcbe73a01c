"""A plain list of statements, for `dpack conflicts FILE`."""

from decisionpack.formats.loose import Fields
from decisionpack.formats.text import Text
from decisionpack.formats.yaml_text import parse_data
from decisionpack.model import Statement


def parse_statements(source: Text) -> list[Statement]:
    statements: dict[str, Statement] = {}
    for place, item in Fields(parse_data(source), source.name).items("statements", required=True):
        fields = Fields(item, source.name, place)
        for name in ("id", "text"):
            if not fields.text(name):
                raise fields.missing(name)
        if (name := fields.text("id")) in statements:
            raise fields.error("id", f"{name!r} is the id of an earlier statement", "Give each its own.")
        statements[name] = Statement(
            id=name, module=fields.text("module"), text=fields.text("text"), location=fields.location
        )
    return list(statements.values())
