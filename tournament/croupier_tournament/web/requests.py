"""Reading what a request asks for."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request

from croupier.errors import InputError

MAX_FORM_BYTES = 8192


async def read_form(request: Request) -> QueryParams:
    """Read a small URL-encoded form."""
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_FORM_BYTES:
            raise HTTPException(413, f"A form may hold at most {MAX_FORM_BYTES:,} bytes.")
    return QueryParams(body)


def number(query: Mapping[str, str], name: str) -> int | None:
    """Read a whole number, if it is given."""
    if not (typed := query.get(name)):
        return None
    if not re.fullmatch("[0-9]{1,18}", typed):
        raise HTTPException(400, f"`{name}` must be a whole number.")
    return int(typed)


@contextmanager
def refusing(status: int) -> Iterator[None]:
    """Give this status to any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise HTTPException(status, str(error)) from error
