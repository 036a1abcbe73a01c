"""Print the command reference, made from each command's --help."""

import click

from decisionpack.cli import dpack


def sections(command, context):
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        child = command.get_command(context, name)
        yield from sections(child, click.Context(child, info_name=name, parent=context))


def reference():
    context = click.Context(dpack, info_name="dpack", terminal_width=100, **dpack.context_settings)
    return "\n".join(["# Commands\n\nMade from `--help` by `make docs`.\n", *sections(dpack, context)])


if __name__ == "__main__":
    print(reference(), end="")
