"""The adapter between the host's messages and a Python bot's strategy."""

import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from croupier.bots.strategy import CONCURRENT_TURNS, Strategy
from croupier.errors import describe_error
from croupier.match.turn import Turn, as_label
from croupier.sdk.decoder import Decoder
from croupier.text import printable
from croupier.v1 import game_pb2
from croupier.v1.service_pb2 import Answer, Hello, PlayResponse

if TYPE_CHECKING:
    from croupier.sdk.tasks import Tasks


class Client:
    """The Responder for a Python bot. It decodes each turn and outcome, and calls the strategy."""

    def __init__(self, strategy: Strategy, name: str, *, looks_ahead: bool = False) -> None:
        self.hello = Hello(
            name=printable(name, 40),
            games=strategy.games,
            wants_history=strategy.wants_history or looks_ahead,
            wants_outcomes=strategy.has_finish or strategy.keeps_state,
            keeps_state=strategy.keeps_state,
            concurrent_turns=CONCURRENT_TURNS if strategy.is_async else 0,
        )
        self._strategy = strategy
        self._thread = threading.get_ident()
        self._decoders: dict[int, Decoder] = {}
        self._seats: set[tuple[int, int]] = set()

    def answers(self, response: PlayResponse) -> Iterator[Answer]:
        strategy, decoders = self._strategy, self._decoders
        for ruleset in response.rulesets:
            decoders[ruleset.id] = Decoder(
                ruleset, response.move_seconds, has_history=self.hello.wants_history
            )
        for outcome in response.outcomes:
            self._seats.discard((outcome.match, outcome.seat))
            yield _finish(strategy, decoders[outcome.ruleset], outcome)
        if strategy.keeps_state:
            self._seats.update((turn.match, turn.seat) for turn in response.turns)
        if strategy.is_async:
            yield from self._concurrent_answers(response.turns)
        else:
            for turn in response.turns:
                yield _answer(strategy, decoders[turn.ruleset], turn)

    @cached_property
    def _tasks(self) -> "Tasks":
        from croupier.sdk.tasks import Tasks  # asyncio is slow to import.

        return Tasks(CONCURRENT_TURNS)

    def _concurrent_answers(self, turns: Iterable[game_pb2.Turn]) -> Iterator[Answer]:
        jobs = [partial(_await_answer, self._strategy, self._decoders[t.ruleset], t) for t in turns]
        return self._tasks.as_completed(jobs)

    def forget(self) -> None:
        self._decoders.clear()
        while self._seats:
            self._strategy.forget(*self._seats.pop())

    def explain_delay(self) -> None:
        """Print nothing, because a strategy can only be slow. `abandon` shows where it hangs."""

    def abandon(self) -> None:
        """Show the bot's author where the strategy hangs."""
        stack = traceback.extract_stack(sys._current_frames()[self._thread])
        ours = max((at for at, frame in enumerate(stack) if frame.filename == __file__), default=0)
        own_frames = "".join(traceback.format_list(stack[ours + 1 :]))
        print(f"It hangs here:\n{own_frames}", end="", file=sys.stderr)


def _answer(strategy: Strategy, decoder: Decoder, message: game_pb2.Turn) -> Answer:
    turn = decoder.turn(message)
    try:
        choice = strategy.chooser(message.match, turn.seat)(turn)
    except (Exception, SystemExit) as error:
        return _failure(message.id, turn, error)
    return _decision(message.id, turn, decoder, choice)


async def _await_answer(strategy: Strategy, decoder: Decoder, message: game_pb2.Turn) -> Answer:
    turn = decoder.turn(message)
    try:
        thinking: Any = strategy.chooser(message.match, turn.seat)(turn)
        choice = await thinking
    except (Exception, SystemExit) as error:
        return _failure(message.id, turn, error)
    return _decision(message.id, turn, decoder, choice)


def _decision(id: int, turn: Turn, decoder: Decoder, choice: object) -> Answer:
    if isinstance(choice, str) and (action := decoder.ruleset.ids.get(choice)) is not None:
        return Answer(id=id, action=action, note=turn._note)
    return Answer(id=id, label=as_label(choice), note=turn._note)


def _failure(id: int, turn: Turn, error: BaseException) -> Answer:
    _print_error(turn.match, error)
    return Answer(id=id, error=describe_error(error), note=turn._note)


def _finish(strategy: Strategy, decoder: Decoder, outcome: game_pb2.Outcome) -> Answer:
    answer = Answer(id=outcome.id)
    if strategy.has_finish and outcome.HasField("result"):
        try:
            strategy.finish(decoder.outcome(outcome))
        except (Exception, SystemExit) as error:
            _print_error(outcome.match, error)
            answer.error = describe_error(error)
    strategy.forget(outcome.match, outcome.seat)
    return answer


def _print_error(match: int, error: BaseException) -> None:
    own_frames = error.__traceback__ and error.__traceback__.tb_next
    lines = traceback.format_exception(type(error), error, own_frames)
    print(f"In match {match}:\n{''.join(lines)}", end="")
