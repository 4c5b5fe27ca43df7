"""A team's HTTP client for a season's site.

`croupier submit` runs this on bot authors' computers, so it imports nothing heavy. It uses
`http.client`, which follows no redirect, so the token goes only to the address that was typed.
"""

import ipaddress
import json
import re
import secrets
import ssl
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import quote, urlsplit

from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.text import printable
from croupier_tournament.season.packing import Package

_SILENCE_SECONDS = 60
_STORING_SECONDS = 600
"""In a rush, an upload waits for its turn to be stored. Giving up on it would send it twice."""
_MOST_ANSWER_BYTES = 20 * 10**6
_PIECE_BYTES = 2**16
_REFUSALS = {403, 413, 429}
_OUTAGES = {408, 502, 503, 504}


class NoAnswerError(InputError):
    """The server cannot be reached, or is unable to answer for now."""


class NotTakenError(InputError):
    """The server turned an upload away without checking it."""


class SeasonClient:
    """Makes one team's requests to the routes under `/api/`."""

    def __init__(self, url: str, token: str) -> None:
        try:
            parts = urlsplit(url.strip())
            self._host, self._port = (parts.hostname or "").encode("idna").decode(), parts.port
            if parts.scheme not in ("http", "https") or not re.fullmatch("[!-~]+", self._host):
                raise ValueError
            # People paste the address of whichever page they have open.
            self._root = quote(re.sub(r"/[^/]*\.html$", "", parts.path).rstrip("/"), "/%")
        except ValueError:
            raise InputError("--url must be an address like https://bots.example.edu") from None
        self._token, self._is_https = token.strip(), parts.scheme == "https"
        if not re.fullmatch("[!-~]{1,200}", self._token):
            raise InputError("that is not a token; copy it again from the organiser's message")
        self.url = printable(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{self._root}", 200)
        if not self._is_https and not _is_this_machine(self._host):
            get_logger().warning(
                "without https, anyone on the network can read your token and your bot"
            )

    def get(self, route: str) -> dict[str, Any]:
        """Return the JSON object at a route, such as `team`."""
        return self._request("GET", route, b"", {})

    def upload(self, package: Package) -> dict[str, Any]:
        """Send a package, and return the server's record of the upload."""
        boundary = secrets.token_hex(16)
        # The server needs only the suffix, and the rest of the name may be a person's.
        suffix = re.search(r"(\.[A-Za-z0-9+]+){0,2}$", package.file_name)
        name = f"bot{suffix[0] if suffix else ''}"
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="bot"; filename="{name}"'
        body = b"".join(
            [f"{head}\r\n\r\n".encode(), package.content, f"\r\n--{boundary}--\r\n".encode()]
        )
        kind = {"Content-Type": f"multipart/form-data; boundary={boundary}"}
        return self._request("POST", "uploads", body, kind)

    def not_a_season(self, why: str) -> InputError:
        """Return the error for an answer that no season's site would give."""
        return InputError(f"{self.url} does not answer as a season does ({why}); check --url")

    def _request(
        self, method: str, route: str, body: bytes, headers: dict[str, str]
    ) -> dict[str, Any]:
        status, location, content = self._exchange(method, route, body, headers)
        answer = _json_object(content)
        error = printable(str(answer.get("error", "")), 500)
        if 200 <= status < 300 and answer:
            return answer
        if status in _OUTAGES:
            raise NoAnswerError(f"{self.url} cannot answer now (HTTP {status}); try again later")
        if status == HTTPStatus.UNAUTHORIZED and error:
            raise InputError(
                f"no team at {self.url} has that token; check it, or ask for a new one"
            )
        if status in _REFUSALS and error:
            raise NotTakenError(error)
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            raise NotTakenError("the file is too large for the site's proxy; tell the organiser")
        if status == HTTPStatus.NOT_FOUND and error and route.startswith("uploads/"):
            raise InputError(f"{self.url} no longer has the upload; submit it again")
        if location:
            target = printable(location.partition("/api/")[0], 200)
            raise InputError(
                f"{self.url} redirects to {target}; if you trust that, use it as --url"
            )
        text = "" if b"<" in content else printable(content.decode(errors="replace").strip(), 100)
        raise self.not_a_season(f"HTTP {status} {error or text}".strip())

    def _exchange(
        self, method: str, route: str, body: bytes, headers: dict[str, str]
    ) -> tuple[int, str | None, bytes]:
        kind = HTTPSConnection if self._is_https else HTTPConnection
        port = kind.default_port if self._port is None else self._port
        headers = headers | {"Authorization": f"Bearer {self._token}"}
        headers |= {"Content-Length": str(len(body))} if body else {}
        # The timeout applies to each piece, so that a slow line can send a large bot.
        pieces = (body[at : at + _PIECE_BYTES] for at in range(0, len(body), _PIECE_BYTES))
        try:
            with closing(kind(self._host, port, timeout=_SILENCE_SECONDS)) as connection:
                connection.connect()
                # A proxy may refuse a body and stop reading it, and its answer then says why.
                with suppress(ConnectionError):
                    path = f"{self._root}/api/{route}"
                    connection.request(method, path, pieces if body else None, headers)
                    connection.sock.settimeout(_STORING_SECONDS if body else _SILENCE_SECONDS)
                with connection.getresponse() as response:
                    content = response.read(_MOST_ANSWER_BYTES)
                    if response.length and len(content) < _MOST_ANSWER_BYTES:
                        raise ConnectionError("its answer was cut short")
                    return response.status, response.getheader("Location"), content
        except ssl.SSLCertVerificationError as error:
            raise InputError(
                f"the certificate of {self.url} is not trusted ({error.verify_message}); if the"
                " organiser gave you a certificate, name its file in SSL_CERT_FILE"
            ) from None
        except (OSError, HTTPException) as error:
            why = printable(str(getattr(error, "strerror", None) or error), 100)
            raise NoAnswerError(f"cannot reach {self.url} ({why}); check --url") from None


def _json_object(content: bytes) -> dict[str, Any]:
    try:
        answer = json.loads(content)
    except (RecursionError, ValueError):
        return {}
    return answer if isinstance(answer, dict) else {}


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
