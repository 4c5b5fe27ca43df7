"""The adapter between the host's messages and a Python bot's strategy."""

import sys
import threading
import traceback
from collections.abc import Iterator

from croupier.bots.strategy import Strategy
from croupier.errors import describe_error
from croupier.match.turn import as_label
from croupier.sdk.decoder import Decoder
from croupier.text import printable
from croupier.v1 import game_pb2
from croupier.v1.service_pb2 import Answer, Hello, PlayResponse


class Client:
    """The Responder for a Python bot. It decodes each turn and outcome, and calls the strategy."""

    def __init__(self, strategy: Strategy, name: str) -> None:
        self.hello = Hello(
            name=printable(name, 40),
            games=strategy.games,
            wants_history=strategy.wants_history,
            wants_outcomes=strategy.has_finish or strategy.keeps_state,
            keeps_state=strategy.keeps_state,
        )
        self._strategy = strategy
        self._thread = threading.get_ident()
        self._decoders: dict[int, Decoder] = {}
        self._seats: set[tuple[int, int]] = set()

    def answers(self, response: PlayResponse) -> Iterator[Answer]:
        strategy, decoders = self._strategy, self._decoders
        for ruleset in response.rulesets:
            decoders[ruleset.id] = Decoder(ruleset, has_history=strategy.wants_history)
        for outcome in response.outcomes:
            self._seats.discard((outcome.match, outcome.seat))
            yield _finish(strategy, decoders[outcome.ruleset], outcome)
        for turn in response.turns:
            if strategy.keeps_state:
                self._seats.add((turn.match, turn.seat))
            yield _answer(strategy, decoders[turn.ruleset], turn)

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


def _answer(strategy: Strategy, decoder: Decoder, turn: game_pb2.Turn) -> Answer:
    try:
        choice = strategy.chooser(turn.match, turn.seat)(decoder.turn(turn))
    except (Exception, SystemExit) as error:
        _print_error(turn.match, error)
        return Answer(id=turn.id, error=describe_error(error))
    if isinstance(choice, str) and (action := decoder.ruleset.ids.get(choice)) is not None:
        return Answer(id=turn.id, action=action)
    return Answer(id=turn.id, label=as_label(choice))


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
