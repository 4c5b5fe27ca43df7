"""The bot's end of the stream."""

import traceback

import grpc

from croupier.bots.strategy import Strategy
from croupier.errors import describe
from croupier.protocol import METHOD, SERVICE
from croupier.sdk.decoder import Decoder
from croupier.sdk.outbox import Outbox
from croupier.text import printable
from croupier.turn import as_label
from croupier.v1 import game_pb2
from croupier.v1.service_pb2 import Answer, Hello, PlayRequest, PlayResponse

TURNS_AT_ONCE = 4096


def play(strategy: Strategy, name: str, address: str, token: str) -> None:
    """Answer turns until the host ends the stream."""
    hello = Hello(
        token=token,
        name=printable(name),
        games=strategy.games,
        turns_at_once=TURNS_AT_ONCE,
        wants_history=strategy.wants_history,
        wants_outcomes=strategy.has_finish or strategy.keeps_state,
        keeps_state=strategy.keeps_state,
    )
    outbox = Outbox(hello)
    decoders: dict[int, Decoder] = {}
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        call = channel.stream_stream(
            f"/{SERVICE}/{METHOD}", PlayRequest.SerializeToString, PlayResponse.FromString
        )
        try:
            for response in call(outbox.requests()):
                outbox.expect(response.move_seconds)
                for ruleset in response.rulesets:
                    decoders[ruleset.id] = Decoder(ruleset, has_history=strategy.wants_history)
                for outcome in response.outcomes:
                    _finish(strategy, decoders[outcome.ruleset], outcome)
                    outbox.put(Answer(id=outcome.id))
                for turn in response.turns:
                    outbox.put(_answer(strategy, decoders[turn.ruleset], turn))
                outbox.flush()
        finally:
            outbox.close()


def _answer(strategy: Strategy, decoder: Decoder, turn: game_pb2.Turn) -> Answer:
    try:
        choice = strategy.chooser(turn.match, turn.seat)(decoder.turn(turn))
    except (Exception, SystemExit) as error:
        _print_error(turn.match, error)
        return Answer(id=turn.id, error=describe(error))
    if isinstance(choice, str) and choice in decoder.ruleset.ids:
        return Answer(id=turn.id, action=decoder.ruleset.ids[choice])
    return Answer(id=turn.id, label=as_label(choice))


def _finish(strategy: Strategy, decoder: Decoder, outcome: game_pb2.Outcome) -> None:
    if strategy.has_finish and outcome.HasField("result"):
        try:
            strategy.finish(decoder.outcome(outcome))
        except (Exception, SystemExit) as error:
            _print_error(outcome.match, error)
    strategy.forget(outcome.match, outcome.seat)


def _print_error(match: int, error: BaseException) -> None:
    own_frames = error.__traceback__ and error.__traceback__.tb_next
    lines = traceback.format_exception(type(error), error, own_frames)
    print(f"In match {match}:\n{''.join(lines)}", end="")
