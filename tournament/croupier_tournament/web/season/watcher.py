"""The thread that reads a season's standings again whenever they may have changed."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from croupier.console.logs import get_logger
from croupier.errors import describe_error
from croupier_tournament.season.season import Season
from croupier_tournament.store.season_store import SeasonStore

_POLL_SECONDS = 0.5
_RETRY_SECONDS = 10
_REST_FOR_EACH_SECOND = 3
"""The thread rests three times as long as it worked, so that play keeps most of the processor."""


@contextmanager
def watching(season: Season, refresh: Callable[[SeasonStore], None]) -> Iterator[None]:
    """Call `refresh` before the body begins, and again after the database or the terms change.

    `refresh` runs in a thread of its own. What it writes to the store that it is given does not
    count as a change. If it fails, that is logged, and it is tried again later.
    """
    has_tried, is_stopping = threading.Event(), threading.Event()

    def watch(store: SeasonStore) -> None:
        seen_mark, seen_league = None, None
        while True:
            is_last = is_stopping.is_set()
            began, mark, league = time.monotonic(), store.change_mark(), season.league
            if mark != seen_mark or league is not seen_league:
                refresh(store)
                seen_mark, seen_league = mark, league
            has_tried.set()
            if is_last:
                return
            is_stopping.wait(max(_POLL_SECONDS, _REST_FOR_EACH_SECOND * (time.monotonic() - began)))

    def keep_watching() -> None:
        while not is_stopping.is_set():
            try:
                with season.writing() as store:
                    watch(store)
            except Exception as error:
                get_logger().error("the standings cannot be refreshed", why=describe_error(error))
                has_tried.set()
                is_stopping.wait(_RETRY_SECONDS)

    thread = threading.Thread(target=keep_watching, name="standings", daemon=True)
    thread.start()
    try:
        has_tried.wait()
        yield
    finally:
        is_stopping.set()
        thread.join()
