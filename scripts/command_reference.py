"""Print the list of commands and their options. What each option does is left to --help."""

import click

from decisionpack.cli import COMMANDS, dpack

TOP = """\
# Commands

`dpack COMMAND --help` explains each option, and the command's own exit codes. In general, 0 is done, 1 a failed check,
2 bad input or usage, and 3 waiting for a person. Results go to stdout, and everything else to stderr.

`dpack -C DIR COMMAND` runs as if started in DIR. Every command that uses the [ledger](settings.md) takes
`--db PATH|URL`. `make docs` writes this page.
"""


def spelling(option, context):
    """Such as `--reason TEXT`, or `--core / --no-core`."""
    names = " / ".join([next(name for name in option.opts if name.startswith("--")), *option.secondary_opts])
    return f"`{names}`" if option.is_flag else f"`{names} {option.make_metavar(context)}`"


def entries(name, command, summary):
    if isinstance(command, click.Group):
        for child_name, child in command.commands.items():
            yield from entries(f"{name} {child_name}", child, child.get_short_help_str(100))
        return
    context = click.Context(command)
    arguments = [one.make_metavar(context) for one in command.params if isinstance(one, click.Argument)]
    options = [one for one in command.params if isinstance(one, click.Option) and not one.hidden]
    spelled = ", ".join(spelling(option, context) for option in options if "--db" not in option.opts)
    yield f"- **`{' '.join([name, *arguments])}`**: {summary}"
    if spelled:
        yield f"  Options: {spelled}"


def reference():
    lines = [TOP]
    for title, commands in COMMANDS.items():
        lines.append(f"## {title}\n")
        for name, (_, summary) in commands.items():
            lines += entries(name, dpack.get_command(click.Context(dpack), name), summary)
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference(), end="")
