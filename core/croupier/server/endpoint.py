"""The server that remote bots connect to: its address, TLS, health checks and reflection."""

import ipaddress
import socket
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.files.reading import read_bytes
from croupier.match.settings import MatchSettings
from croupier.protocol.constants import SERVICE
from croupier.server.grpc_server import GrpcServer, StreamHandler

_PING_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Endpoint:
    """The IP address and port to listen on, and the TLS credentials if there are any."""

    host: str
    port: int
    credentials: grpc.ServerCredentials | None
    is_loopback: bool

    @classmethod
    def of(cls, host: str, port: int, certificate: Path | None, key: Path | None) -> "Endpoint":
        """Resolve the host and load the TLS files that a user gave. InputError if one is bad."""
        host = host.strip("[]")
        try:
            found = [each[4][0] for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        except (OSError, ValueError):
            raise InputError(
                f"--host {host} cannot be resolved; give an address like 0.0.0.0"
            ) from None
        # Bind a single address. Given a name, gRPC succeeds if it can bind any one of the name's
        # addresses, even when another server holds the rest.
        address = min(map(ipaddress.ip_address, found), key=lambda each: each.version)
        host = f"[{address}]" if address.version == 6 else str(address)
        return cls(host, port, _credentials(certificate, key), address.is_loopback)


@asynccontextmanager
async def serving(
    endpoint: Endpoint, admit: StreamHandler, settings: MatchSettings
) -> AsyncIterator[str]:
    """Run a gRPC server for as long as the body runs, and yield its address as HOST:PORT."""
    if not endpoint.is_loopback and endpoint.credentials is None:
        get_logger().warning(
            "without TLS, anyone on the network can read tokens and hidden dice;"
            " give --tls-cert and --tls-key"
        )
    # A single-threaded bot cannot answer pings while it thinks, so allow for a whole move.
    server = GrpcServer(admit, _PING_TIMEOUT_SECONDS + settings.move_seconds)
    checks = health.aio.HealthServicer()
    await checks.set(SERVICE, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server.grpc)
    services = [SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(services, server.grpc)
    port = server.listen(f"{endpoint.host}:{endpoint.port}", endpoint.credentials)
    async with server.running():
        yield f"{endpoint.host}:{port}"


def _credentials(certificate: Path | None, key: Path | None) -> grpc.ServerCredentials | None:
    if certificate is None and key is None:
        return None
    if certificate is None or key is None:
        raise InputError("TLS needs both --tls-cert and --tls-key")
    # gRPC would report a bad pair only as a port that it cannot bind.
    return grpc.ssl_server_credentials([read_tls_files(certificate, key)])


def read_tls_files(certificate: Path, key: Path) -> tuple[bytes, bytes]:
    """Return the key and then the certificate. Raise InputError unless they belong together."""
    pair = read_bytes(key), read_bytes(certificate)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError:
        raise InputError(
            f"{certificate} and {key} must be a PEM certificate and its key, with no password"
        ) from None
    return pair
