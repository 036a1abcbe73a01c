"""The ledger's methods as messages. The server and the client both derive them from the methods' own signatures."""

import inspect
from dataclasses import dataclass
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter, create_model

from decisionpack.ledger.roles import Ledger, PersonLedger
from decisionpack.model import Model

# How the name of a checkout on a client's machine begins, so that a server never takes it for a folder of its own.
REMOTE_CHECKOUT = "remote "


def _methods(role: type) -> tuple[str, ...]:
    return tuple(name for name in vars(role) if not name.startswith("_") and name != "subscribe")


FOR_AGENTS, FOR_PEOPLE = _methods(Ledger), _methods(PersonLedger)


@dataclass(frozen=True)
class Operation:
    arguments: type[Model]
    result: TypeAdapter[Any]


@cache
def operation(name: str) -> Operation:
    method = getattr(PersonLedger, name)
    hints = get_type_hints(method)
    fields: dict[str, Any] = {
        one.name: (hints[one.name], ... if one.default is one.empty else one.default)
        for one in list(inspect.signature(method).parameters.values())[1:]
    }
    return Operation(create_model(f"{name}_arguments", __base__=Model, **fields), TypeAdapter(hints["return"]))
