"""What programs depend on, as plain data. `tests/fixtures/released/` holds the same data from each release."""

import inspect
import json
import shutil

import click

import decisionpack
from decisionpack import cli
from tests.mcp_client import connect
from tests.support import ROOT, write

RELEASED = ROOT / "tests/fixtures/released"
# Each release, and the newest format that it reads.
RELEASES = {"0.1.0": 1, "0.2.0": 2}
_PROSE = ("description", "title", "summary")


def released(name, release="0.1.0"):
    return json.loads((RELEASED / release / f"{name}.json").read_bytes())


def copy_project(release):
    shutil.copytree(RELEASED / release / "project", ".", dirs_exist_ok=True)


def copy_ledger(release):
    write(".decisionpack/ledger.db", (RELEASED / release / "answered.db").read_bytes())


def flags(command=cli.dpack, name="dpack"):
    found = {name: {flag: _takes(parameter) for parameter in command.params for flag in parameter.opts}}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            found |= flags(command.get_command(context, inner), f"{name} {inner}")
    return found


def _takes(parameter):
    choices = dict.fromkeys(getattr(parameter.type, "choices", ()), True)
    is_flag = getattr(parameter, "is_flag", False)
    return {"flag": is_flag, "count": parameter.nargs, "repeats": parameter.multiple, "choices": choices}


def python_api():
    return {name: _members(getattr(decisionpack, name)) for name in decisionpack.__all__}


def _members(exported):
    members = {name: {} for name in (*getattr(exported, "model_fields", ()), *getattr(exported, "_fields", ()))}
    for owner in exported.__mro__:
        if owner.__module__.startswith("decisionpack"):
            for name, member in vars(owner).items():
                if inspect.isfunction(member) and (name == "__init__" or not name.startswith("_")):
                    members.setdefault(name, _parameters(member))
                elif isinstance(member, property) and not name.startswith("_"):
                    members[name] = {}
    return members


def _parameters(function):
    return {
        name: "keyword" if parameter.kind == parameter.KEYWORD_ONLY else position
        for position, (name, parameter) in enumerate(inspect.signature(function).parameters.items())
    }


async def tool_schemas():
    async with connect() as tools:
        return {tool.name: tool.input_schema for tool in (await tools.client.list_tools()).tools}


def broken(before, now, place=""):
    """Where `now` has lost or changed something of `before`. Additions and other prose break nothing."""
    if isinstance(before, dict) and isinstance(now, dict):
        if more := _required(now) - _required(before):
            yield f"{place}: now requires {sorted(more)}"
        for key, value in before.items():
            if (key in _PROSE and isinstance(value, str)) or (key == "required" and _required(before)):
                continue
            yield from broken(value, now[key], f"{place}.{key}") if key in now else [f"{place}.{key} is gone"]
    elif isinstance(before, list) and isinstance(now, list):
        for item in before:
            if all(any(broken(item, candidate)) for candidate in now):
                yield f"{place} lost {item}"
    elif before != now:
        yield f"{place} was {before!r}, and is {now!r}"


def _required(schema):
    return set(schema["required"]) if isinstance(schema.get("required"), list) else set()
