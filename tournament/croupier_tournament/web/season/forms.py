"""Reading a stranger's form with Starlette's parser, within limits on its size and its time."""

import asyncio
from http import HTTPStatus

from python_multipart.multipart import parse_options_header
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message

SILENCE_SECONDS = 30
_MOST_FIELDS = 8
_TAIL_BYTES = 512


async def read_limited_form(
    request: Request, most_bytes: int, most_seconds: float, too_large: Exception, *, files: int = 0
) -> FormData:
    """Read a form, which the caller must close. Raise `too_large` as soon as it is known to be.

    The parser keeps a file's first megabyte in memory, and moves a larger one to a temporary file.
    """
    declared, received = request.headers.get("content-length", ""), 0
    if declared.isdecimal() and int(declared) > most_bytes:
        raise too_large

    boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary")
    tail = b""

    async def receive() -> Message:
        nonlocal received, tail
        async with asyncio.timeout(SILENCE_SECONDS):
            message = await request.receive()
        body = message.get("body", b"")
        received, tail = received + len(body), (tail + body[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        if received > most_bytes:
            raise too_large
        # The parser accepts a form that stops short, and then leaves its temporary file open.
        if (
            boundary
            and not message.get("more_body")
            and not tail.rstrip().endswith(b"\r\n--%s--" % boundary)
        ):
            raise HTTPException(HTTPStatus.BAD_REQUEST, "The form is incomplete.")
        return message

    try:
        async with asyncio.timeout(most_seconds):
            limited = Request(request.scope, receive)
            return await limited.form(max_files=files, max_fields=_MOST_FIELDS)
    except TimeoutError:
        message, closing = "The form took too long to arrive. Try again.", {"Connection": "close"}
        raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, message, closing) from None
    except (ClientDisconnect, ValueError):  # Older parsers raise ValueError for a malformed form.
        raise HTTPException(HTTPStatus.BAD_REQUEST, "The form cannot be read.") from None
