"""Fixing the field and the seeds of a league whose rounds depend on its results."""

import hashlib
from collections.abc import Collection, Sequence

from croupier.bots.entrant import Readiness
from croupier.engine.dice import Secret
from croupier.errors import errors_at, match_name
from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.league.format_calls import FormatCalls
from croupier_tournament.league.load import League
from croupier_tournament.store.queries import Store


def seeded(league: League, field: Collection[str], secret: Secret) -> list[str]:
    """Order a field: first those in `seeds`, then the qualifiers by rank, then the rest by lot.

    The lot is a hash of the secret and the name, so no choice of name earns a bye.
    """
    with errors_at("`seeds`"):
        names = [bot.name for bot in league.bots]
        listed = [match_name("bot", typed, names) for typed in league.seeds]
    by_lot = sorted(
        field, key=lambda name: hashlib.sha256(b"seed" + secret.key + name.encode()).digest()
    )
    return [name for name in dict.fromkeys([*listed, *league.qualifiers, *by_lot]) if name in field]


def format_calls(league: League, ruleset: RulesetInfo, field: Sequence[str]) -> FormatCalls:
    """Return the calls to a league's format, for a field that is in the order of its seeds."""
    return FormatCalls(league.format.format, league.format.options, ruleset, field)


def seed_rulesets(league: League, store: Store) -> None:
    """Store the first state of each ruleset that has no round yet."""
    begun = {round.ruleset for round in store.rounds()}
    for id, (ruleset, secret) in store.rulesets().items():
        if id not in begun:
            state = None
            if not league.format.is_planned:
                ids = {bot.name: bot_id for bot_id, bot in store.field(ruleset).items()}
                field = seeded(league, ids, secret)
                ratings = [
                    each.ratings.get(ruleset.identity)
                    if (each := league.qualifiers.get(n))
                    else None
                    for n in field
                ]
                calls = format_calls(league, ruleset, field)
                state = calls.first_state([ids[name] for name in field], ratings)
            store.set_format_state(id, state)


def format_change(league: League, statuses: Sequence[Readiness], store: Store) -> str | None:
    """Say what has changed that would invalidate a round which was decided from results."""
    states, bots, settings = store.format_states(), store.bots(), store.settings()
    rulesets = {each.identity: each for each in league.rulesets}
    stored = store.rulesets()
    for id in {round.ruleset for round in store.rounds()}:
        info, secret = stored[id]
        if (state := states.get(id)) is None:
            if league.format.is_planned:
                continue
            return "another `format`"
        if state.format != league.format.format.name:
            return f'`format = "{state.format}"`'
        for key in state.options.keys() & league.format.options.keys():
            if state.options[key] != league.format.options[key]:
                return f"another `{key}`"
        if settings["timeouts_a_pairing"] != league.settings.timeouts_a_pairing:
            return "another `timeouts_a_pairing`"
        if rulesets.get(info.identity, info).scoring != info.scoring:
            return "another `rank_by`, range of scores or partnerships"
        was = {bots[bot].name: bots[bot].fingerprint for bot in state.bots}
        now = {
            bot.name: bot.fingerprint
            for bot, readiness in zip(league.bots, statuses, strict=True)
            if readiness.takes_part_in(info) or (readiness.absence and bot.name in was)
        }
        for name in sorted({name for name, _ in was.items() ^ now.items()})[:1]:
            if name in was and name in now:
                return f"another version of `{name}`"
            return f"`{name}` in its field" if name in was else f"a field that lacked `{name}`"
        if seeded(league, was, secret) != list(was):
            return "other seeds"
    return None
