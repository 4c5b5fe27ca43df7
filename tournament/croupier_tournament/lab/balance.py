"""Measures how house rules change a game, for `croupier balance`."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from croupier.bots.lookup import BotArgument, find_bot
from croupier.console.progress import progress
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import one_against
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.rules.action import Action
from croupier.rules.ruleset import Ruleset
from croupier.runner.prepare import (
    prepare_bots,
    require_ready,
)
from croupier_tournament.lab import limits
from croupier_tournament.lab.faults import FaultyBotError
from croupier_tournament.lab.measures import Measures, share
from croupier_tournament.lab.series import FailedGameError, Series

BOT, RANDOM = range(2)
_TRIAL_MATCHES = 40


def plain_form(host: Host, ruleset: Ruleset) -> Ruleset:
    """Return the ruleset's game without its house rules.

    The seat count, and any options that differ from their defaults, are kept if the plain game
    accepts them.
    """
    defaults = _defaults(host, ruleset)
    known = host.ruleset(ruleset.game).options
    options = {k: v for k, v in ruleset.options.items() if k in known and v != defaults.get(k)}
    for kept, seats in [(options, ruleset.seats), (options, None), ({}, ruleset.seats)]:
        with suppress(InputError):
            return host.ruleset(ruleset.game, (), kept, seats)
    return host.ruleset(ruleset.game)


def _defaults(host: Host, ruleset: Ruleset) -> Mapping[str, Any]:
    try:
        return host.ruleset(ruleset.game, ruleset.rules, seats=ruleset.seats).options
    except InputError:
        return {}


class Balance:
    """Plays a ruleset, and its game without the house rules, with one bot in every seat."""

    def __init__(
        self, host: Host, ruleset: Ruleset, secret: Secret, settings: MatchSettings
    ) -> None:
        self._host = host
        self._ruleset = ruleset
        self._plain = plain_form(host, ruleset) if ruleset.rules else None
        self._new_actions = [
            each for each in ruleset.actions if self._plain and each not in self._plain.ids
        ]
        self._secret = secret
        self._settings = settings

    def report(self, bot: BotArgument | None, matches: int | None) -> dict[str, Any]:
        """Play the matches, and return the document that `--json` prints."""
        limits.check_matches("--matches", matches)
        passed_over: list[str] = []
        if bot is None:
            bot, passed_over = self._choose_bot()
        # Prepare the bot for both rulesets before playing either, so that an error comes early.
        with self._series(bot, self._ruleset) as series:
            is_search = series.bots[BOT].name.partition(":")[0] == "search"
            matches = matches or (limits.SEARCH_MATCHES if is_search else limits.BALANCE_MATCHES)
            if self._plain is None:
                plain = None
            else:
                with self._series(bot, self._plain) as plain_series:
                    plain = _measure(plain_series, matches, ())
            with_rules = _measure(series, matches, self._new_actions)
        return with_rules | {
            "bot": series.bots[BOT].name,
            "passed_over": passed_over,
            "plain": plain,
        }

    def _choose_bot(self) -> tuple[str, list[str]]:
        """Return the first suitable bot of `baseline`, `search` and `random`.

        The second result says why each earlier bot was unsuitable.
        """
        reasons: list[str] = []
        for name in ("baseline", "search"):
            if not (reason := self._why_unsuitable(name)):
                return name, reasons
            reasons.append(reason)
        return "random", reasons

    def _why_unsuitable(self, name: str) -> str | None:
        """Return why a bot cannot be used to measure the ruleset, or None if it can."""
        if name not in self._host.names("bot", self._ruleset.game):
            return f"`{self._ruleset.game}` has no `{name}`"
        measures = Measures(self._new_actions)
        try:
            with self._series(name, self._plain or self._ruleset):
                pass
            with self._series(name, self._ruleset) as series:
                if name == "search":
                    return None  # It tries every legal action, and is too slow for a trial.
                tables = [(BOT,) * self._ruleset.seats] * _TRIAL_MATCHES
                series.play(enumerate(tables, 1), measures.add)
        except FailedGameError:
            raise
        except InputError as error:
            return str(error)
        for fault in series.faults.listed():
            return f"`{name}` faulted in a trial ({fault['latest']})"
        if self._new_actions and not measures.saw_new_actions:
            return f"`{name}` played none of the new actions in {_TRIAL_MATCHES} matches"
        return None

    @contextmanager
    def _series(self, bot: BotArgument, ruleset: Ruleset) -> Iterator[Series]:
        bots = [find_bot(self._host, each) for each in (bot, "random")]
        bots = require_ready(
            prepare_bots(bots, [ruleset], self._settings), self._host, ruleset.game
        )
        try:
            yield Series(self._host, ruleset, bots, self._secret, self._settings)
        except FaultyBotError as error:
            raise InputError(f"bot {error}") from None


def _measure(series: Series, matches: int, new_actions: Collection[Action]) -> dict[str, Any]:
    """Play the bot against itself, and then against `random` to measure how much skill matters."""
    ruleset, measures, skill = series.ruleset, Measures(new_actions), Measures(())
    has_skill = series.bots[BOT].name != "random" and ruleset.seats > 1
    # The bot takes each seat in turn, against `random` in the others.
    skill_tables = [one_against(BOT, RANDOM, ruleset.seats, seat) for seat in range(ruleset.seats)]
    skill_tables *= -(-matches // ruleset.seats) if has_skill else 0
    with progress(matches + len(skill_tables)) as show:

        def on_match(match: Match, replay: Replay) -> None:
            (skill if RANDOM in match.table.bots else measures).add(match, replay)
            show(match.number)

        series.play(enumerate([(BOT,) * ruleset.seats] * matches + skill_tables, 1), on_match)
    wins = [each[table.index(BOT)] for each, table in zip(skill.wins, skill_tables, strict=True)]
    return {
        **ruleset.as_json(),
        **measures.report(),
        **(share("skill", wins) if wins else {"skill": None, "skill_interval": None}),
        "faults": series.faults.listed(),
    }
