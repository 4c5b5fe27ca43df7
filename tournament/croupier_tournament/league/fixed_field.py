"""The two ways in which a bot may change once later rounds rest on its results.

It may withdraw, and it may share a file with a game or a format that has to be mended.
"""

import json
from dataclasses import replace
from pathlib import Path

from croupier.bots.entrant import Entrant, InProcessBot, Readiness
from croupier.bots.strategy import Strategy
from croupier.engine.faults import Cause
from croupier.errors import InputError, errors_at, match_name
from croupier.match.answers import Failure
from croupier.match.turn import Turn
from croupier_tournament.league.load import League
from croupier_tournament.league.recipes import Recipe
from croupier_tournament.store.queries import Store


def with_walkovers(league: League) -> League:
    """Replace each bot in `withdrawn` with one that needs no code, and forfeits every match."""
    with errors_at(f"{league.path}: `withdrawn`"):
        names = [bot.name for bot in league.bots]
        withdrawn = tuple(match_name("bot", typed, names) for typed in league.withdrawn)
    strategies: dict[str | None, Strategy] = {None: Strategy(_give_walkover, {})}
    bots = [
        InProcessBot(bot.name, "withdrawn", strategies) if bot.name in withdrawn else bot
        for bot in league.bots
    ]
    return replace(league, bots=bots, withdrawn=withdrawn)


def as_seeded(
    league: League, statuses: list[Readiness], store: Store
) -> tuple[League, list[Readiness]]:
    """Give each bot that has changed in one of the two ways the version with which it began."""
    stored = store.bots()
    begun = {round.ruleset for round in store.rounds()}
    states = [state for id, state in store.format_states().items() if id in begun]
    seeded = {stored[id].name: stored[id] for state in states for id in state.bots}
    if strangers := set(league.withdrawn) - seeded.keys():
        raise InputError(
            f"{league.path}: `{min(strangers)}` cannot be in `withdrawn`, which is for a bot in a"
            " knockout that has begun; remove the bot instead, or put it in `without`"
        )
    bots, statuses = list(league.bots), list(statuses)
    for index, bot in enumerate(bots):
        was = seeded.get(bot.name)
        if was and (bot.name in league.withdrawn or _is_same_recipe(bot, was.fingerprint, store)):
            bots[index], statuses[index] = replace(bot, fingerprint=was.fingerprint), was.readiness
    return replace(league, bots=bots), statuses


def _is_same_recipe(bot: Entrant, fingerprint: str, store: Store) -> bool:
    """Tell whether a registered bot differs from a stored version only by its plugin's file."""
    if not isinstance(bot, InProcessBot) or bot.spec is None or Path(bot.spec.target).is_absolute():
        return False
    stored = json.loads(store.recipe(bot.name, fingerprint) or "null")
    return bool(stored == Recipe.of(bot, store.path).model_dump(mode="json"))


def _give_walkover(turn: Turn) -> Failure:
    return Failure(Cause.DISCONNECTION, "has withdrawn")
