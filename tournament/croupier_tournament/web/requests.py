"""Parses the forms and query parameters of HTTP requests."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request

from croupier.errors import InputError

MAX_FORM_BYTES = 8192


async def read_form(request: Request) -> QueryParams:
    """Read a URL-encoded form, refusing one that is larger than `MAX_FORM_BYTES`."""
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_FORM_BYTES:
            raise HTTPException(413, f"A form may hold at most {MAX_FORM_BYTES:,} bytes.")
    return QueryParams(body)


def read_number(query: Mapping[str, str], name: str) -> int | None:
    """Return a parameter as a whole number, or None if it is missing or empty."""
    if not (typed := query.get(name)):
        return None
    if not re.fullmatch("[0-9]{1,18}", typed):
        raise HTTPException(400, f"`{name}` must be a whole number.")
    return int(typed)


@contextmanager
def input_errors_as(status: int) -> Iterator[None]:
    """Turn an InputError raised in the `with` block into an HTTP error with this status."""
    try:
        yield
    except InputError as error:
        raise HTTPException(status, str(error)) from error
