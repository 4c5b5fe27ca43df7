"""The port on which a served season listens for remote bots."""

import socket
from pathlib import Path
from typing import NamedTuple, Self

from croupier.errors import InputError
from croupier.server.endpoint import Endpoint
from croupier_tournament.season.season import Season


class BotPort(NamedTuple):
    """The arguments of `Endpoint.of`, which unlike an Endpoint can be sent to another process."""

    host: str
    port: int
    certificate: Path | None
    key: Path | None

    @classmethod
    def of(
        cls, season: Season, host: str, port: int, certificate: Path | None, key: Path | None
    ) -> Self:
        """Check the arguments, and replace the port 0 with a free one.

        The server for bots restarts whenever the field changes, and must keep its port.
        """
        host = Endpoint.of(host, port, certificate, key).host.strip("[]")
        if season.remote_bots:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            try:
                with socket.create_server((host, port), family=family) as listener:
                    port = listener.getsockname()[1]
            except OSError:
                raise InputError(
                    f"cannot listen for remote bots on {host}, port {port}; try another --bot-port"
                ) from None
        return cls(host, port, certificate, key)

    @property
    def address(self) -> str:
        """The address as `croupier connect` takes it."""
        return f"{self.endpoint().host}:{self.port}"

    def endpoint(self) -> Endpoint:
        """Resolve the host and load the TLS files."""
        return Endpoint.of(*self)
