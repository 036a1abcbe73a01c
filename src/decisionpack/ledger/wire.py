"""The ledger's operations that a server offers, and their messages."""

import inspect
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_type_hints

from pydantic import TypeAdapter, create_model

from decisionpack.errors import InputError
from decisionpack.ledger.roles import PersonLedger
from decisionpack.ledger.tokens import Role
from decisionpack.model import Entry, Model, Record
from decisionpack.model.versions import FORMAT, holds_whole, in_format

# How the name of a checkout on a client's machine begins, so that a server never takes it for a folder of its own.
REMOTE_CHECKOUT = "remote "
# The newest format that a client reads. The first release sent no such header.
FORMAT_HEADER = "Dpack-Format"
# The branch that a person decides on, as JSON.
BRANCH_HEADER = "Dpack-Branch"
# How far the records in a client's checkout have counted each series of aliases, as JSON.
NUMBERS_HEADER = "Dpack-Numbers"

# A client checks work against what these give, and exports it.
_ENFORCED = ("standing", "records")
# These give the decisions that a client names. The remaining operations look up words, or confirm a write.
_NAMED = ("get", "collect")
_GIVE_ALIASES = (
    *("ask", "propose_rules", "offer_decision", "report_clash", "record_reading", "record_review"),
    *("answer", "decide", "import_records"),
)


@dataclass(frozen=True)
class Operation:
    """`role` is the least that a token needs. Its messages follow the signature of the method with its name."""

    name: str
    role: Role
    gives_aliases: bool = False

    @cached_property
    def arguments(self) -> type[Model]:
        method = getattr(PersonLedger, self.name)
        hints = get_type_hints(method)
        fields: dict[str, Any] = {
            parameter.name: (hints[parameter.name], ... if parameter.default is parameter.empty else parameter.default)
            for parameter in list(inspect.signature(method).parameters.values())[1:]
        }
        return create_model(f"{self.name}_arguments", __base__=Model, **fields)

    def write_request(self, *positional: Any, **named: Any) -> bytes:
        given = self.arguments(**dict(zip(self.arguments.model_fields, positional, strict=False)), **named)
        return given.model_dump_json(exclude_defaults=True).encode()

    def write_reply(self, result: Any, client_format: int) -> bytes:
        """The first release refuses any key that it doesn't know, so defaults and newer fields are left out."""
        if client_format < FORMAT:
            self._require_whole(result, client_format)
        return self._result.dump_json(in_format(result, client_format), exclude_defaults=True)

    def read_reply(self, reply: bytes) -> Any:
        return self._result.validate_json(reply, extra="ignore")

    def _require_whole(self, result: Any, client_format: int) -> None:
        """A client that was given part of a decision would take it for all of it."""
        if self.name not in (*_ENFORCED, *_NAMED):
            return
        given = result if isinstance(result, list) else [result]
        if self.name in _NAMED:
            given = [_as_declared(entry) for entry in given]
        for item in given:
            if not holds_whole(item, client_format):
                name = item.alias if isinstance(item, Record) else item.id
                raise InputError(
                    f"The decision {name} holds something that this release of decisionpack can't read, such as "
                    "a newer kind of rule. Upgrade decisionpack here to the server's release."
                )

    @cached_property
    def _result(self) -> TypeAdapter[Any]:
        return TypeAdapter(get_type_hints(getattr(PersonLedger, self.name))["return"])


def _as_declared(entry: Entry) -> Entry:
    """Without the catalogue's rules. They only repeat the answer's words, which an older agent may be waiting for."""
    if entry.decision is None:
        return entry
    declared = tuple(rule for rule in entry.decision.rules if not rule.about)
    return entry.but(decision=entry.decision.but(rules=declared))


def _operation(name: str) -> Operation:
    role: Role = "person" if name in vars(PersonLedger) else "agent"
    return Operation(name, role, gives_aliases=name in _GIVE_ALIASES)


# A server carries out only those that have a guard in `service/operations.py`.
OPERATIONS = {name: _operation(name) for name in dir(PersonLedger) if not name.startswith("_") and name != "subscribe"}
