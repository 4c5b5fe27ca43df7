"""Reading which names a game's compiled code mentions."""

from collections.abc import Iterator
from types import CodeType


def with_nested(code: CodeType) -> Iterator[CodeType]:
    """Yield a function's code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_nested(constant)


def names_in(code: CodeType) -> set[str]:
    """Return the global names, attributes, keywords and strings that a function mentions."""
    names: set[str] = set()
    for each in with_nested(code):
        names.update(each.co_names)
        for constant in each.co_consts:
            items = constant if isinstance(constant, tuple) else [constant]
            names.update(item for item in items if isinstance(item, str))
    return names
