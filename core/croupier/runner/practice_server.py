"""The practice server, where each bot that connects plays the series that its hello asks for."""

import asyncio
import hmac
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from statistics import fmean

from croupier.bots.entrant import InProcessBot
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import parse_spec
from croupier.console.logs import get_logger
from croupier.engine.dice import Secret
from croupier.engine.faults import FAULTS_IN_A_ROW, FaultStreaks
from croupier.errors import InputError, match_name
from croupier.match.loop import Match
from croupier.match.player import Player
from croupier.match.settings import MatchSettings
from croupier.match.table import Table, rotate_seats
from croupier.players.threaded import ThreadedPlayer
from croupier.plugins.host import Host
from croupier.protocol.constants import TOKEN_VARIABLE
from croupier.rules.result import side_win_shares
from croupier.rules.ruleset import Ruleset
from croupier.runner.match_runner import MatchRunner
from croupier.runner.prepare import require_sendable, run_prepare_hooks
from croupier.server.endpoint import Endpoint, serving
from croupier.server.grpc_player import GrpcPlayer, PlayerGroup
from croupier.server.session import Session
from croupier.server.stream import Status, Stream
from croupier.server.tokens import new_token
from croupier.text import counted
from croupier.v1.service_pb2 import Hello

DEFAULT_MATCHES, MAX_MATCHES = 100, 100_000
_MAX_REQUEST_BYTES = 10_000


async def serve_practice(
    host: Host,
    endpoint: Endpoint,
    settings: MatchSettings,
    announce: Callable[[str, dict[str, str]], None],
) -> None:
    """Run a practice server until it is cancelled. `announce` gets its address and any token."""
    token = os.environ.get(TOKEN_VARIABLE) or (None if endpoint.is_loopback else new_token())
    async with serving(endpoint, PracticeServer(host, settings, token).admit, settings) as address:
        announce(address, {"everyone": token} if token else {})
        await asyncio.Event().wait()


class PracticeServer:
    """Plays each remote bot against installed bots, with new dice, and stores nothing."""

    def __init__(self, host: Host, settings: MatchSettings, token: str | None) -> None:
        """With a `token`, bots must present it, and may not set an opponent's parameters.

        A server that needs a token is taken to be open to strangers.
        """
        self._host = host
        self._settings = settings
        self._token = token

    async def admit(self, stream: Stream) -> None:
        """Check a new stream's token, and play its series until that or the stream ends."""
        hello = stream.hello
        if self._token and not hmac.compare_digest(hello.token.encode(), self._token.encode()):
            stream.end(Status.UNAUTHENTICATED, "this server needs a token; ask its owner for it")
            return
        try:
            # Use a thread, because an opponent's `prepare` hook may take long to solve the game.
            ruleset, opponents = await asyncio.to_thread(self._resolve_request, hello)
        except InputError as error:
            stream.end(Status.INVALID_ARGUMENT, str(error))
            return
        with ExitStack() as stack:
            players = [stack.enter_context(closing(ThreadedPlayer(bot))) for bot in opponents]
            async with asyncio.TaskGroup() as group:
                series = group.create_task(self._play(stream, ruleset, players))
                await stream.ended.wait()
                series.cancel()
        if stream.status_details:
            name = hello.name or stream.peer
            get_logger().info("practice ended early", bot=name, why=stream.status_details)

    def _resolve_request(self, hello: Hello) -> tuple[Ruleset, list[InProcessBot]]:
        request = hello.practice
        if not request.game and len(hello.games) != 1:
            games = ", ".join(self._host.names("game"))
            raise InputError(f"this is a practice server, so name a game, as with --game: {games}")
        if request.matches > MAX_MATCHES or request.ByteSize() > _MAX_REQUEST_BYTES:
            raise InputError(
                f"ask for at most {MAX_MATCHES:,} matches, in at most {_MAX_REQUEST_BYTES:,} bytes"
            )
        seats = len(request.opponents) + 1 if len(request.opponents) > 1 else None
        options = dict(each.partition("=")[::2] for each in request.options)
        ruleset = self._host.ruleset(request.game or hello.games[0], request.rules, options, seats)
        if hello.games and ruleset.game not in hello.games:
            raise InputError(f"the bot plays only {', '.join(hello.games)}, not {ruleset.game}")
        require_sendable(ruleset)
        default_opponent = self._host.default_opponent(ruleset.game)
        opponents = [
            self._opponent(text, ruleset) for text in request.opponents or [default_opponent]
        ]
        run_prepare_hooks(opponents, ruleset)
        return ruleset, opponents if seats else opponents * (ruleset.seats - 1)

    def _opponent(self, text: str, ruleset: Ruleset) -> InProcessBot:
        """Find an installed bot by name. A remote bot can never make the server load a file."""
        spec = parse_spec(text)
        if spec.params and self._token:
            raise InputError("this server's bots take no parameters; give the name alone")
        name = match_name("opponent", spec.target, self._host.names("bot", ruleset.game))
        bot = find_entrant(self._host, spec._replace(target=name))
        assert isinstance(bot, InProcessBot)
        return bot

    async def _play(
        self, stream: Stream, ruleset: Ruleset, opponents: list[ThreadedPlayer]
    ) -> None:
        async def connect() -> Session:
            if stream.ended.is_set():
                await asyncio.Event().wait()  # The series is about to be cancelled.
            # ABORTED tells the bot not to reconnect, which would only start the series again.
            return Session(stream, self._settings, drop_status=Status.ABORTED)

        remote = GrpcPlayer(stream.hello.name, connect, self._settings, cores=None)
        remote.is_connected = lambda: not stream.ended.is_set()
        players: list[Player] = [remote, *opponents]
        runner = MatchRunner(dict(enumerate(players)), Secret.new(), self._settings)
        score = _Score()

        def count(match: Match) -> None:
            if score.add(match):
                remote.send_notice(f"Stopped after {FAULTS_IN_A_ROW} faults in a row.")
                runner.arena.stop()

        async with PlayerGroup([remote]).running():
            matches = stream.hello.practice.matches or DEFAULT_MATCHES
            await runner.play_async(_tables(ruleset, matches), count)
            against = ", ".join(dict.fromkeys(each.name for each in opponents))
            summary = f"{ruleset} against {against}: {score}"
            get_logger().info("practice", bot=stream.hello.name or stream.peer, result=summary)
            remote.send_notice(summary)
        stream.end()


def _tables(ruleset: Ruleset, matches: int) -> Iterator[Table]:
    """Yield the series' tables, rotating the remote bot, whose id is 0, through the seats."""
    for number in range(1, matches + 1):
        yield Table(number, number, ruleset, rotate_seats(tuple(range(ruleset.seats)), number - 1))


class _Score:
    """The remote bot's results in a series. `str` gives the summary that it is sent."""

    def __init__(self) -> None:
        self._streaks: FaultStreaks[int] = FaultStreaks()
        self._matches = self._void = 0
        self._wins = 0.0
        self._scores: list[float] = []
        self._faults: Counter[str] = Counter()

    def add(self, match: Match) -> bool:
        """Count a match, and return True if the bot has now faulted too many times in a row."""
        if match.result is None:
            self._void += 1
            return False
        seat, ruleset = match.table.bots.index(0), match.ruleset
        side = ruleset.side_of[seat]
        self._matches += 1
        self._wins += side_win_shares(ruleset, match.result.places)[side]
        if seat in match.faults:
            self._faults[match.faults[seat].cause] += 1
        elif ruleset.rank_by == "score" and match.result.scores:
            self._scores.append(ruleset.mean_by_side(match.result.scores)[side])
        return self._streaks.note(0, faulted=seat in match.faults)

    def __str__(self) -> str:
        summary = f"won {self._wins:g} of {counted(self._matches, 'match', 'matches')}"
        if self._matches:
            summary += f" ({self._wins / self._matches:.1%})"
        causes = ", ".join(f"{count:,} {cause}" for cause, count in self._faults.items())
        summary += f", with faults: {causes}." if causes else ", with no faults."
        if self._scores:
            which = " in the matches without a fault" if causes else ""
            summary += f" Its mean score{which} was {fmean(self._scores):,.2f}."
        if self._void:
            summary += f" The game's code failed in {counted(self._void, 'match', 'matches')}."
        return summary
