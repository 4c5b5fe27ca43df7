"""What both ends of the stream must agree on, beyond the .proto files."""

from croupier.v1 import service_pb2

SERVICE = service_pb2.DESCRIPTOR.services_by_name["CroupierService"].full_name
METHOD = "Play"
MAX_MESSAGE_BYTES = 4 * 2**20  # What gRPC clients accept unless they are told otherwise.
RESTART_EXIT_CODE = 75  # EX_TEMPFAIL. A bot exits with it to be started again by `connect`.

ADDRESS_VARIABLE = "CROUPIER_ADDRESS"
TOKEN_VARIABLE = "CROUPIER_TOKEN"
PARAMS_VARIABLE = "CROUPIER_PARAMS"
PLUGINS_VARIABLE = "CROUPIER_PLUGINS"
"""The paths of the plugin files that a bot may load to look ahead, separated as in PATH."""
TLS_VARIABLE = "CROUPIER_TLS"
"""Unset for no TLS, `system` to trust the system's certificate authorities, or a PEM file."""
SYSTEM_TRUST = "system"

PRACTICE_VARIABLE = "CROUPIER_PRACTICE"
"""A `Practice` message as JSON, to put in the hello."""

NO_HELLO, NO_ANSWER = "No hello yet: ", "No answer yet: "
"""How a line begins in which the relay says what its program has done wrong. The host reads it."""
SILENT_PROGRAM = "it has printed nothing; unless it is still busy, it must flush each line"
