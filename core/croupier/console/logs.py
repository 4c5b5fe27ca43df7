"""structlog, set up on first use so that a command with nothing to log starts quickly."""

from __future__ import annotations

import logging
import sys
from collections.abc import MutableMapping
from typing import TYPE_CHECKING, Any

from croupier.text import printable

if TYPE_CHECKING:
    from structlog.typing import FilteringBoundLogger

_wanted: dict[str, bool] | None = None


def configure(*, as_json: bool, verbose: bool) -> None:
    """Send logs to standard error. A program that embeds Croupier sets up structlog its own way."""
    global _wanted
    _wanted = {"as_json": as_json, "verbose": verbose}
    if structlog := sys.modules.get("structlog"):
        structlog.reset_defaults()  # An earlier command in this process may have set it up.


def get_logger() -> FilteringBoundLogger:
    """Return a logger that carries whatever is bound to the current context."""
    import structlog

    if not structlog.is_configured():
        _set_up(**settings())
    logger: FilteringBoundLogger = structlog.get_logger()
    return logger


def settings() -> dict[str, bool]:
    """Return what to `configure` another process with."""
    return _wanted or {"as_json": False, "verbose": False}


def for_machines() -> bool:
    """Tell whether standard error must hold nothing but JSON lines."""
    return settings()["as_json"]


def _set_up(*, as_json: bool, verbose: bool) -> None:
    import structlog

    processors: list[Any] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
    ]
    if as_json:
        processors += [structlog.processors.TimeStamper("iso"), structlog.processors.JSONRenderer()]
    else:
        colors = sys.stderr.isatty()
        processors += [_disarm, structlog.dev.ConsoleRenderer(0, colors, pad_level=False)]
    structlog.configure(
        processors,
        structlog.make_filtering_bound_logger(logging.DEBUG if verbose else logging.INFO),
        # Looked up each time, because a progress bar swaps standard error for its own.
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )


def _disarm(_logger: object, _level: str, event: MutableMapping[str, Any]) -> dict[str, Any]:
    return {k: printable(v) if isinstance(v, str) else v for k, v in event.items()}
