"""Grants: what an organiser gives one launched bot beyond its confinement."""

import os
import re
from typing import NamedTuple

from croupier.errors import InputError
from croupier.text import printable


class Grants(NamedTuple):
    """Whether a bot may use the network in play, and which environment variables it is given.

    It holds only the variables' names. Their values are read at each launch, and never stored.
    """

    network: bool = False
    variables: tuple[str, ...] = ()

    def values(self) -> dict[str, str]:
        """Return the value of each variable. Raise InputError if one is not set."""
        for name in self.variables:
            if name not in os.environ:
                raise InputError(
                    f"the environment variable {name} is not set; set it, and run again"
                )
        return {name: os.environ[name] for name in self.variables}


def checked_variable(name: str) -> str:
    """Return the name of a variable that may be granted, or raise InputError."""
    if not re.fullmatch(r"[A-Za-z_]\w{0,99}", name, re.ASCII):
        # What was typed is not quoted, because it may be the key itself.
        raise InputError("give only the name of an environment variable, like OPENAI_API_KEY")
    if name.upper().startswith("CROUPIER_"):
        raise InputError(f"{printable(name)} is Croupier's own variable; use another name")
    return name
