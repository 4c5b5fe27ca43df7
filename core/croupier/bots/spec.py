"""The text that names a bot and its parameters, such as `hold-at:limit=20`."""

import itertools
import json
import math
import re
from typing import Any, NamedTuple

from croupier.errors import InputError
from croupier.rules.options import parse_literal

MAX_VARIANTS = 1000


class BotSpec(NamedTuple):
    """One bot: a registered name or a path, and its parameters."""

    target: str
    params: dict[str, Any]
    variant: str = ""
    """The suffix that distinguishes it from other bots of the same text, such as `:limit=15`."""

    def __str__(self) -> str:
        """Return the text that `parse_spec` reads as this bot."""
        params = [
            f"{key}={value if parse_literal(str(value)) == value else json.dumps(value)}"
            for key, value in self.params.items()
        ]
        return f"{self.target}:{','.join(params)}" if params else self.target


def parse_spec(text: str) -> BotSpec:
    """Parse text that must name exactly one bot."""
    spec, *more = parse_specs(text)
    if more:
        raise InputError(f"`{text}` makes several bots, which only a league can; give one value")
    return spec


def parse_specs(text: str) -> list[BotSpec]:
    """Parse `target:key=value,key=value`. A value like `15|20|25` makes one bot for each part."""
    found = re.fullmatch(r"(.*?):\s*(\w+\s*=.*)", text.strip(), re.DOTALL)
    target = (found[1] if found else text).strip()
    if not target:
        raise InputError("a bot needs a name or a path, such as `random` or `./bot.py`")
    if not found:
        return [BotSpec(target, {})]

    choices: dict[str, list[str]] = {}
    for pair in re.split(r",(?=\s*\w+\s*=)", found[2]):
        key, _, values = (part.strip() for part in pair.partition("="))
        if key in choices:
            raise InputError(f"parameter `{key}` is given twice; remove one")
        choices[key] = [value.strip() for value in values.split("|")]
    if math.prod(map(len, choices.values())) > MAX_VARIANTS:
        raise InputError(f"these parameters make more than {MAX_VARIANTS:,} bots; list fewer")

    specs = []
    for picked in itertools.product(*choices.values()):
        typed = dict(zip(choices, picked, strict=True))
        varied = ",".join(f"{key}={typed[key]}" for key in typed if len(choices[key]) > 1)
        params = {key: parse_literal(value) for key, value in typed.items()}
        specs.append(BotSpec(target, params, varied and f":{varied}"))
    return specs
