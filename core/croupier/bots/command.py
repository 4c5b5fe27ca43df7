"""A command that builds or runs a bot."""

import re
import shlex
from typing import TypeAlias

from croupier.errors import InputError

Command: TypeAlias = tuple[str, ...]
"""A program and its arguments. The program `python` stands for the interpreter that runs bots."""

PYTHON = "python"
_SHELL_OPERATORS = frozenset({"&&", "||", "|", ";", "<", ">", ">>", "2>&1"})
# A word that begins like C:\, \\server\share, .\ or ..\ is a Windows path, and has no escapes.
_WINDOWS_PATH = r"""(?<!\S)(?:[A-Za-z]:|\\\\[\w.-]+|\.\.?)(?:\\[^\s\\'"]+)+"""
_QUOTED_OR_ESCAPED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\\W"""


def split_command(text: str) -> Command:
    """Split a command line as a shell would. Commands run without a shell, so refuse operators."""
    if re.search(r"[\b\f]", text):
        raise InputError(
            "the command has a stray control character; write paths with / in place of \\"
        )
    # Outside quotes, a \ before a letter or a digit is no useful escape. Take it for the separator
    # in a Windows path, and change it to /.
    text = re.sub(
        rf"{_WINDOWS_PATH}|({_QUOTED_OR_ESCAPED})|\\(?=\w)",
        lambda found: found[1] or found[0].replace("\\", "/"),
        text,
    )
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise InputError(f"cannot read the command: {str(error).lower()}") from None
    if not words or "\0" in text:
        raise InputError('the command must be a program and its arguments, like "node bot.js"')
    if operators := [
        word for word in words if word in _SHELL_OPERATORS and f" {word} " in f"{text} "
    ]:
        raise InputError(
            f"`{operators[0]}` needs a shell, and commands run without one;"
            " give `build` a list of commands, or write sh -c '...'"
        )
    return (PYTHON if words[0] == "python3" else words[0], *words[1:])
