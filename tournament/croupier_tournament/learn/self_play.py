"""Playing the matches that values are learned from and tested on."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from croupier.bots.entrant import Entrant, InProcessBot
from croupier.bots.lookup import find_bot
from croupier.bots.strategy import Strategy
from croupier.console.progress import progress
from croupier.engine.dice import Secret
from croupier.engine.position import Position
from croupier.engine.steps import Chose
from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.match.player import Chooser
from croupier.match.settings import MatchSettings
from croupier.match.table import one_against
from croupier.match.turn import Turn
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.rules.ruleset import Ruleset
from croupier_tournament.lab.experiment import Experiment, Seating
from croupier_tournament.lab.faults import FaultyBotError

_BOT, _EXPLORER = range(2)
_EXPLORED = "an explorer took this action at random"
_EXPLORATION = 0.15
_TOO_FEW_FOR_A_BAR = 50


class SelfPlay:
    """Matches of one bot against itself, each on a deal of its own.

    Values must also know what follows a bad decision. So a match can have one side played by an
    explorer, which now and then takes a random action, and marks that step with a note.
    """

    def __init__(
        self, host: Host, ruleset: Ruleset, bot: Entrant, secret: Secret, settings: MatchSettings
    ) -> None:
        bots = [bot, _explorer(host, ruleset, bot)]
        self._experiment = Experiment(host, ruleset, bots, secret, settings)
        self._ruleset = ruleset

    def play(self, matches: int, explore_every: int) -> Iterator[Replay]:
        """Play matches now, and return those that have no fault, to be decoded one at a time.

        One match in `explore_every` has an explorer. If that is 0, none has.
        """
        first, encoded = self._experiment.last_match + 1, dict[int, bytes]()

        def seating(deal: int) -> Seating:
            explores = explore_every and deal % explore_every == 0
            bot, rotation = _EXPLORER if explores else _BOT, deal // (explore_every or 1)
            return deal, one_against(bot, _BOT, self._ruleset, rotation)

        def keep(match: Match, replay: Replay) -> None:
            if not replay.faults:
                encoded[match.number] = match.encode()
            show(match.number - first + 1)

        try:
            with progress(matches if matches > _TOO_FEW_FOR_A_BAR else 0) as show:
                self._experiment.play(map(seating, range(first, first + matches)), keep)
        except FaultyBotError as error:
            raise InputError(f"{error}; mend it, or name another with --bot") from None
        if not encoded:
            raise InputError("a bot faulted in every match; mend it, or name another with --bot")
        names = [""] * self._ruleset.seats
        return (Replay.decode(each, n, self._ruleset, names) for n, each in encoded.items())


def positions_of(ruleset: Ruleset, replay: Replay) -> Iterator[tuple[Position, str | None]]:
    """Yield the position before each step, and the action if an explorer took it at random.

    The position changes when the next one is asked for.
    """
    position = Position.start(ruleset)
    for number, step in enumerate(replay.steps, 1):
        if isinstance(step, Chose):
            yield position, step.action if replay.notes.get(number) == _EXPLORED else None
            position = position.after(step.action)
        else:
            yield position, None
            position = position.after(step.faces)


def _explorer(host: Host, ruleset: Ruleset, bot: Entrant) -> InProcessBot:
    """Make an explorer of the bot or, if that is not a plain function, of a registered one."""
    for each in (
        bot,
        *(find_bot(host, n) for n in (host.default_opponent(ruleset.game), "random")),
    ):
        if isinstance(each, InProcessBot):
            strategy = each.strategy(ruleset.game)
            if not (strategy.keeps_state or strategy.is_async):
                choose = Strategy(partial(_explore, strategy.chooser(0, 0)), {})
                return replace(each, strategies={None: choose}, spec=None)
    raise InputError("a file in this folder hides the registered bot `random`; rename it")


def _explore(choose: Chooser, turn: Turn) -> object:
    if turn.rng.random() >= _EXPLORATION:
        return choose(turn)
    turn.note(_EXPLORED)
    return turn.rng.choice(turn.legal)
