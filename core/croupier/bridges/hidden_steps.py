"""Deciding from its code whether a ruleset can ever hide a step.

Only a wait's `seen_by` hides one. Playing sample matches could miss a rare secret, so this reads
the bytecode of everything that the game and its house rules can reach, and errs towards a secret.
"""

import dis
import gc
import sys
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType

from croupier.rules.bytecode import names_in, with_nested
from croupier.rules.draw import Draw
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Roll

_SECRET = "seen_by"
_ARGUMENTS_BEFORE_SECRET = {id(Roll): 4, id(Draw): 5, id(Choice): 3}
_TYPE_HINTS = {"__annotations__", "__annotate_func__"}
_LIBRARIES = {*sys.stdlib_module_names, "croupier", "google", "numpy"}


def may_hide_steps(ruleset: Ruleset) -> bool:
    """Return False only if no reachable code names `seen_by` or could pass it by position."""
    pending: list[object] = [*ruleset.parts]
    visited: dict[int, object] = {}
    while pending:
        value = pending.pop()
        if id(value) in _ARGUMENTS_BEFORE_SECRET or (isinstance(value, str) and value == _SECRET):
            return True
        if id(value) not in visited:
            visited[id(value)] = value
            pending += _reached_from(value)
    return False


def _reached_from(value: object) -> Iterator[object]:
    if isinstance(value, FunctionType):
        yield from (value.__closure__, value.__defaults__, value.__kwdefaults__)
        if not _is_library(value.__globals__.get("__name__")):
            yield from _reached_from_code(value)
    elif isinstance(value, type):
        yield from value.__bases__
        # A class that `type()` made from a Game claims to be from the module `abc`.
        if value.__module__ == "abc" or not _is_library(value.__module__):
            yield from (each for name, each in vars(value).items() if name not in _TYPE_HINTS)
    elif isinstance(value, dict):
        if not _is_library(value.get("__name__")):  # A compiled function refers to its globals.
            yield from (*value, *gc.get_referents(value))
    elif not (isinstance(value, ModuleType) and _is_library(value.__name__)):
        yield from gc.get_referents(value)


def _reached_from_code(function: FunctionType) -> Iterator[object]:
    """Yield the names that a function mentions, and what they stand for, but for plain waits."""
    code = function.__code__
    names = names_in(code)
    yield from names
    for each in with_nested(code):
        for step in dis.get_instructions(each):
            if step.opname == "IMPORT_NAME" and not _is_library(step.argval):
                yield _SECRET  # What it imports cannot be known without running it.
    scopes = [function.__globals__, {"Roll": Roll, "Draw": Draw, "Choice": Choice}]
    for scope in scopes:
        for name in names & scope.keys():
            if isinstance(value := scope[name], ModuleType):
                if not any(vars(value) is each for each in scopes):
                    scopes.append(vars(value))
            elif not _is_only_called(code, name, _ARGUMENTS_BEFORE_SECRET.get(id(value), -1)):
                yield value


def _is_only_called(code: CodeType, name: str, most_arguments: int) -> bool:
    """Tell whether `name` is used, and each use is a call with at most so many arguments."""
    verdicts = []
    for each in with_nested(code) if most_arguments >= 0 else ():
        steps = list(dis.get_instructions(each))
        calls = [step for step in steps if step.opname in ("CALL", "CALL_KW", "CALL_FUNCTION_EX")]
        for use in _uses(steps, name):
            # A call begins at the same place in the source as the name that it calls.
            own = [
                call for call in calls if _start(call) == _start(use) and None not in _start(use)
            ]
            plain = [c.opname != "CALL_FUNCTION_EX" and c.argval <= most_arguments for c in own]
            verdicts.append(bool(plain) and all(plain))
    return bool(verdicts) and all(verdicts)


def _uses(steps: list[dis.Instruction], name: str) -> Iterator[dis.Instruction]:
    """Yield the instructions that mention a name, except to import it as a local of that name."""
    for step, following in pairwise(steps):
        is_imported = (following.opname, following.argval) == ("STORE_FAST", name)
        if step.opname == "STORE_FAST" or (step.opname == "IMPORT_FROM" and is_imported):
            continue
        loads_two = "_FAST_" in step.opname and isinstance(step.argval, tuple)  # From Python 3.13.
        if step.argval == name or (loads_two and name in step.argval):
            yield step


def _start(step: dis.Instruction) -> tuple[int | None, int | None]:
    return (step.positions.lineno, step.positions.col_offset) if step.positions else (None, None)


def _is_library(module: object) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES
