"""What a line for the shell plainly does. It stops an honest mistake, and not an agent that hides what it runs."""

import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from posixpath import join

FOR_PEOPLE = (
    *("answer", "discuss", "defer", "decide", "supersede", "revoke", "rule", "accept", "overrule"),
    *("token", "inbox", "import", "serve"),
)
# An agent may run these commands, but not with such a flag.
_FLAGS_FOR_PEOPLE = {"adopt": re.compile(r"--yes|-[a-xz]*y[a-z]*"), "run": re.compile(r"--answers(?:=.*)?")}
_WITH_A_VALUE = ("-C", "--db")
# These run the command that follows them, as in `uv run dpack` or `python -m decisionpack`.
_LAUNCHER = re.compile(
    r"""env | sudo | time | timeout | nice | nohup | exec | command | xargs | uvx? | pipx | poetry | pdm | hatch
    | pixi | conda | mise | py | python[\d.]* | if | then | else | elif | do | while | until | ! | \{""",
    re.VERBOSE,
)
_FOR_A_LAUNCHER = re.compile(r"-|\d|\w+=|(?:run|tool)$")
_SHELL = re.compile(r"(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd")
_READERS = ("cat", "head", "tail", "sed", "nl", "less", "more", "bat", "awk", "grep", "rg", "type", "get-content", "gc")
_ASSIGNMENT = re.compile(r"\w+=")
# One that never ends matches too, so that it counts among the few for whose end we search the whole line.
_HERE_DOCUMENT = re.compile(
    r"""(?<!<) <<-? [ \t]*+ ["'\\]? (\w++) ["']?            # <<'END'
    (?: ([^\n]*+) \n (?:.*?\n)?? [ \t]*+ \1 [ \t]*+ (?=\n|\Z) )?  # The rest of that line, the text, and END.""",
    re.VERBOSE | re.DOTALL,
)
# A comment, or else what may hide the sign of one.
_COMMENT = re.compile(r"""( '[^']*' | "(?:\\.|[^"\\])*" | \\. ) | (?<!\S) \# [^\n]*""", re.VERBOSE | re.DOTALL)
# The command in "$(…)" or "`…`" runs also inside double quotes, but not inside single ones or after a backslash.
_QUOTED = re.compile(r"""'[^']*' | "((?:\\.|[^"\\])*)" | \\.""", re.VERBOSE | re.DOTALL)
_SUBSTITUTED = re.compile(r"\\. | \$\( ([^()]*) \) | ` ([^`]*) `", re.VERBOSE)
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$", re.MULTILINE)
_BACKSLASH_IN_A_PATH = re.compile(r"\\+(?=[\w.*])")
_SEPARATORS = "();|&\n`"
_LONGEST_LINE = 20_000
_DEEPEST = 3


def patched_files(patch: str) -> list[str]:
    return _PATCHED.findall(patch)


class ShellLine:
    def __init__(self, line: str) -> None:
        self._line = line
        if sys.platform == "win32":
            line = _BACKSLASH_IN_A_PATH.sub("/", line)
        self._commands = list(_commands(line, _DEEPEST))

    @property
    def ours(self) -> list[list[str]]:
        """The arguments of each call of dpack, from its command on."""
        calls = (_arguments_of_dpack(words) for words in self._commands)
        return [arguments for arguments in calls if arguments]

    def for_people(self) -> str:
        """The first of our commands in it that only a person may run, if any."""
        for name, *arguments in self.ours:
            flag = _FLAGS_FOR_PEOPLE.get(name)
            flagged = [word for word in arguments if flag and flag.fullmatch(word)]
            if (name in FOR_PEOPLE or flagged) and arguments not in (["--help"], ["-h"]):
                return " ".join(["dpack", name, *flagged[:1]]).partition("=")[0]
        return ""

    def git_calls(self) -> list[tuple[str, list[str]]]:
        """Each as the folder that it runs in, and its arguments."""
        folder, calls = "", []
        for program, *arguments in self._commands:
            if program == "cd" and arguments:
                folder = join(folder, arguments[0])
            elif _name(program) == "git" and arguments[:1] == ["-C"] and arguments[1:]:
                calls.append((join(folder, arguments[1]), arguments[2:]))
            elif _name(program) == "git":
                calls.append((folder, arguments))
        return calls

    def files(self) -> tuple[list[str], list[str]]:
        """What may be the files that it reads, and those that it writes."""
        folder, read, written = "", [], []
        patched = patched_files(self._line)
        for words in self._commands:
            program = _name(words[0])
            targets = [after for word, after in pairwise(words) if word in (">", ">>")]
            operands = [word for word in words[1:] if not word.startswith(("-", "<", ">")) and word not in targets]
            if program == "cd" and operands:
                folder = join(folder, operands[0])
            elif program == "tee" or (program in ("sed", "perl") and any(re.match(r"-\w*i|--in-", w) for w in words)):
                targets += operands
            elif program in ("cp", "mv"):
                targets += operands[-1:]
            elif program == "apply_patch":
                targets, patched = targets + patched, []
            elif program in _READERS:
                read += [join(folder, word) for word in operands]
            written += [join(folder, word) for word in targets]
        return read, written


def _commands(line: str, depth: int) -> Iterator[list[str]]:
    """Each simple command, as its words."""
    line = _HERE_DOCUMENT.sub(_without_its_text, line.replace("\\\n", " ")[: 50 * _LONGEST_LINE], count=20)[
        :_LONGEST_LINE
    ]
    line = _COMMENT.sub(lambda match: match[1] or "", line)
    inner = [a or b for quoted in _QUOTED.findall(line) for a, b in _SUBSTITUTED.findall(quoted)]
    for words in _split(line):
        while words and _ASSIGNMENT.match(words[0]):
            words.pop(0)
        if words:
            yield (launched := _launched(words))
            inner += _scripts_in(launched)
    for script in inner if depth else ():
        yield from _commands(script, depth - 1)


def _without_its_text(document: re.Match[str]) -> str:
    """A here-document is only text, unless a shell is given it."""
    reader = document.string[: document.start()].rsplit(maxsplit=1)[-1:]
    return document[0] if document[2] is None or any(map(_SHELL.fullmatch, reader)) else document[2]


def _split(line: str) -> list[list[str]]:
    lexer = shlex.shlex(line, posix=True, punctuation_chars=_SEPARATORS + "<>")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[list[str]] = [[]]
    with suppress(ValueError):  # A quote that is never closed.
        for word in lexer:
            if word and not word.strip(_SEPARATORS):
                commands.append([])
            else:
                commands[-1].append(word)
    return commands


def _scripts_in(words: Sequence[str]) -> list[str]:
    """What `bash -c SCRIPT` and `eval SCRIPT` are given."""
    if words[0] == "eval":
        return [" ".join(words[1:])]
    if not _SHELL.fullmatch(_name(words[0])):
        return []
    return [after for word, after in pairwise(words) if re.fullmatch(r"[-/][a-z]*c|-Command", word)]


def _launched(words: Sequence[str]) -> list[str]:
    """From the program on, without its launchers and their options."""
    if not _is_a_launcher(words[0]):
        return list(words)
    for at, (before, word) in enumerate(pairwise(words), 1):
        may_be_a_value = before.startswith("-") and not _is_ours(word) and not _SHELL.fullmatch(_name(word))
        if not (may_be_a_value or _is_a_launcher(word) or _FOR_A_LAUNCHER.match(word)):
            return list(words[at:])
    return list(words)


def _arguments_of_dpack(words: Sequence[str]) -> list[str]:
    rest = list(words) if _is_ours(words[0]) else []
    # Our name may come twice, as in `uvx --from decisionpack dpack`.
    while rest and (rest[0].startswith("-") or _is_ours(rest[0])):
        del rest[: 2 if rest[0] in _WITH_A_VALUE else 1]
    return rest


def _is_ours(word: str) -> bool:
    return _name(word) in ("dpack", "decisionpack")


def _is_a_launcher(word: str) -> bool:
    return bool(_LAUNCHER.fullmatch(_name(word)))


def _name(program: str) -> str:
    return re.split(r"[/\\]", program)[-1].lower().removesuffix(".exe")
