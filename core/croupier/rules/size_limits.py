"""The limits on what is sent to a bot, so that every response fits in one gRPC message."""

from collections.abc import Mapping
from typing import Any

from google.protobuf.message import Message

from croupier.errors import GameError
from croupier.protocol.constants import MAX_MESSAGE_BYTES
from croupier.rules import views
from croupier.rules.ruleset import Ruleset

MAX_RULESET_BYTES = MAX_MESSAGE_BYTES - 64  # The rest is for its id and the response's own fields.
MAX_TURN_BYTES = 3_000_000
_SMALL_VIEW_BYTES = 1000  # A view this small fits as JSON too, which is slow to measure.
BATCH_BYTES = 2**20
"""A batch takes no more turns once it is this large, which leaves room for the largest turn."""


class TooLargeError(GameError):
    """A ruleset or a turn does not fit in a message to a bot."""

    def __init__(self, what: str, size: int, limit: int, remedy: str) -> None:
        super().__init__(f"{what} takes {size:,} bytes, and a bot can be sent {limit:,}; {remedy}")


def check_ruleset_size(ruleset: Ruleset) -> None:
    """Raise TooLargeError if a ruleset, which is mostly its catalogue, cannot be sent."""
    if (size := ruleset.message_bytes) > MAX_RULESET_BYTES:
        what = f"the ruleset, with its {len(ruleset.actions):,} actions,"
        remedy = "list fewer actions, as by splitting one choice into several"
        raise TooLargeError(what, size, MAX_RULESET_BYTES, remedy)


def check_view_size(view: Message, extras: Mapping[str, Any]) -> None:
    """Raise TooLargeError unless a view and its extras can be sent both as protobuf and as JSON."""
    if (size := view.ByteSize()) > _SMALL_VIEW_BYTES:
        size = max(size, len(views.as_json_text(view)))
    if extras:
        size += views.to_struct(extras).ByteSize()
    if size > MAX_TURN_BYTES:
        raise TooLargeError("the view, with any extras,", size, MAX_TURN_BYTES, "make it smaller")


def turn_too_large(size: int) -> TooLargeError:
    """Make the error for a turn or an outcome that is over `MAX_TURN_BYTES`."""
    what = "a turn, with its view, extras, legal actions and history,"
    return TooLargeError(what, size, MAX_TURN_BYTES, "the game must make it smaller")
