"""A stored body never gains a field without a new format and a new schema revision."""

from pydantic import TypeAdapter

from decisionpack.ledger import schema
from decisionpack.model import Entry, PackState, Record
from decisionpack.model.versions import ADDED, FORMAT
from tests.compatibility.surface import released


def test_every_field_that_the_first_release_lacks_names_its_format():
    first = released("client")["$defs"]
    added = {shape.__name__: fields for shape, fields in ADDED.items()}
    for name, shape in TypeAdapter(Entry | PackState | Record).json_schema()["$defs"].items():
        if name in first:
            assert shape["properties"].keys() - first[name]["properties"].keys() == added.get(name, {}).keys(), name
    assert max(number for fields in ADDED.values() for number in fields.values()) == FORMAT == int(schema.REVISION)
