"""A stored body never gains a field without a new format and a new schema revision."""

from pydantic import TypeAdapter

from decisionpack.ledger import schema
from decisionpack.model import Entry, Judgement, PackState, Record
from decisionpack.model.versions import ADDED, FORMAT
from tests.compatibility.surface import RELEASES, released


def test_every_field_that_a_release_lacks_names_a_later_format(release):
    known = released("client", release)["$defs"]
    added = {shape.__name__: fields for shape, fields in ADDED.items()}
    for name, shape in TypeAdapter(Entry | Judgement | PackState | Record).json_schema()["$defs"].items():
        if name in known:
            later = {field for field, number in added.get(name, {}).items() if number > RELEASES[release]}
            assert shape["properties"].keys() - known[name]["properties"].keys() == later, name
    assert max(number for fields in ADDED.values() for number in fields.values()) == FORMAT == int(schema.REVISION)
