"""Measures how house rules change a game, for `croupier balance`."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from random import Random
from typing import Any

import numpy as np

from croupier.bots.lookup import BotArgument, find_bot
from croupier.console.progress import progress
from croupier.engine.dice import Secret
from croupier.engine.position import random_match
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
from croupier_tournament.lab.experiment import Experiment, FailedGameError
from croupier_tournament.lab.faults import FaultyBotError
from croupier_tournament.lab.measures import Measures, mean_score, share
from croupier_tournament.standings.ratings import Flags

BOT, RANDOM = range(2)
_TRIAL_STEPS = 1000
_TRIAL_MATCHES = 40


def plain_form(host: Host, ruleset: Ruleset) -> Ruleset:
    """Return the ruleset's game without its house rules.

    The seat count, and any options that differ from their defaults, are kept if the plain game
    accepts them. So is a `rank_by` that the user chose.
    """
    defaults = _defaults(host, ruleset)
    rank_by = ruleset.rank_by if ruleset.rank_by != ruleset.new_game.rank_by else None
    known = host.ruleset(ruleset.game).options
    options = {k: v for k, v in ruleset.options.items() if k in known and v != defaults.get(k)}
    for kept, seats in [(options, ruleset.seats), (options, None), ({}, ruleset.seats)]:
        with suppress(InputError):
            return host.ruleset(ruleset.game, (), kept, seats, rank_by=rank_by)
    return host.ruleset(ruleset.game)


def _defaults(host: Host, ruleset: Ruleset) -> Mapping[str, Any]:
    try:
        return host.ruleset(ruleset.game, ruleset.rules, seats=ruleset.seats).options
    except InputError:
        return {}


def _new_actions(ruleset: Ruleset, plain: Ruleset) -> list[Action]:
    """List the actions that the house rules add.

    If the plain game cannot have as many seats, its catalogue may be smaller for that
    reason alone, as with the higher bids of a larger table. Then only new kinds of action count.
    """
    is_alike = plain.seats == ruleset.seats
    kinds = set() if is_alike else {action.kind for action in plain.actions}
    return [each for each in ruleset.actions if each not in plain.ids and each.kind not in kinds]


class Balance:
    """Plays a ruleset, and its game without the house rules, with one bot in every seat."""

    def __init__(
        self, host: Host, ruleset: Ruleset, secret: Secret, settings: MatchSettings
    ) -> None:
        self._host = host
        self._ruleset = ruleset
        self._plain = plain_form(host, ruleset) if ruleset.rules else None
        self._new_actions = _new_actions(ruleset, self._plain) if self._plain else []
        self._secret = secret
        self._settings = settings

    def report(self, bot: BotArgument | None, matches: int | None) -> dict[str, Any]:
        """Play the matches, and return the document that `--json` prints."""
        limits.check_matches("--matches", matches)
        passed_over: list[str] = []
        if bot is None:
            bot, passed_over = self._choose_bot()
        # Prepare the bot for both rulesets before playing either, so that an error comes early.
        with self._experiment(bot, self._ruleset) as experiment:
            is_search = experiment.bots[BOT].name.partition(":")[0] == "search"
            matches = matches or (limits.SEARCH_MATCHES if is_search else limits.BALANCE_MATCHES)
            if self._plain is None:
                plain = None
            else:
                with self._experiment(bot, self._plain) as plain_experiment:
                    plain = _measure(plain_experiment, matches, ())
            with_rules = _measure(experiment, matches, self._new_actions)
        return with_rules | {
            "bot": experiment.bots[BOT].name,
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
        if name == "search" and _hides_steps(self._ruleset):
            return "`search` is slow in a game with hidden steps, so it plays only with --bot"
        measures = Measures(self._ruleset, self._new_actions)
        try:
            with self._experiment(name, self._plain or self._ruleset):
                pass
            with self._experiment(name, self._ruleset) as experiment:
                if name == "search":
                    return None  # It tries every legal action, and is too slow for a trial.
                tables = [(BOT,) * self._ruleset.seats] * _TRIAL_MATCHES
                experiment.play(enumerate(tables, 1), measures.add)
        except FailedGameError:
            raise
        except InputError as error:
            return str(error)
        for fault in experiment.faults.listed():
            return f"`{name}` faulted in a trial ({fault['latest']})"
        if self._new_actions and not measures.saw_new_actions:
            return f"`{name}` played none of the new actions in {_TRIAL_MATCHES} matches"
        return None

    @contextmanager
    def _experiment(self, bot: BotArgument, ruleset: Ruleset) -> Iterator[Experiment]:
        bots = [find_bot(self._host, each) for each in (bot, "random")]
        bots = require_ready(
            prepare_bots(bots, [ruleset], self._settings), self._host, ruleset.game
        )
        try:
            yield Experiment(self._host, ruleset, bots, self._secret, self._settings)
        except FaultyBotError as error:
            raise InputError(f"bot {error}") from None


def _hides_steps(ruleset: Ruleset) -> bool:
    """Tell whether random play comes to a step that is hidden from a seat."""
    rng, seats = Random(0), set(range(ruleset.seats))
    with suppress(Exception):  # The matches that follow report a game that fails.
        for _ in range(_TRIAL_MATCHES):
            for wait, _ in random_match(ruleset, rng, _TRIAL_STEPS):
                if wait.seen_by is not None and seats.difference(wait.seen_by):
                    return True
    return False


def _measure(
    experiment: Experiment, matches: int, new_actions: Collection[Action]
) -> dict[str, Any]:
    """Play the bot against itself, and then against `random` to measure how much skill matters."""
    ruleset, sides = experiment.ruleset, len(experiment.ruleset.sides)
    measures, skill = Measures(ruleset, new_actions), Measures(ruleset)
    has_skill = experiment.bots[BOT].name != "random" and sides > 1
    # The bot takes each side in turn, against `random` in the others.
    skill_tables = [one_against(BOT, RANDOM, ruleset, side) for side in range(sides)]
    skill_tables *= -(-matches // sides) if has_skill else 0
    with progress(matches + len(skill_tables)) as show:

        def on_match(match: Match, replay: Replay) -> None:
            (skill if RANDOM in match.table.bots else measures).add(match, replay)
            show(match.number)

        experiment.play(enumerate([(BOT,) * ruleset.seats] * matches + skill_tables, 1), on_match)
    is_own = np.array(list(map(ruleset.by_side, skill_tables))) == BOT
    return {
        **ruleset.as_json(),
        "rank_by": ruleset.rank_by,
        "sides": [list(seats) for seats in ruleset.sides],
        **measures.report(),
        **_skill_fields(skill, is_own, by_score=ruleset.rank_by == "score"),
        "faults": experiment.faults.listed(),
    }


def _skill_fields(skill: Measures, is_own: Flags, *, by_score: bool) -> dict[str, Any]:
    """Report the bot's matches against `random`. `is_own` marks its side in each of them."""
    fields = dict.fromkeys(("skill", "skill_interval", "skill_lead", "skill_lead_interval"))
    if skill.wins:
        fields |= share("skill", np.array(skill.wins)[is_own].tolist())
    if skill.wins and by_score:
        rivals = skill.scores[~is_own].reshape(len(is_own), -1).mean(axis=1)
        fields |= mean_score("skill_lead", (skill.scores[is_own] - rivals).tolist())
    return fields
