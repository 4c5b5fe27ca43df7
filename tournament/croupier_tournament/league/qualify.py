"""`qualify`: entering the best bots of an earlier league or season."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from croupier.console.logs import get_logger
from croupier.errors import InputError, errors_at, match_name
from croupier.plugins.host import Host
from croupier.rules.ruleset import RulesetInfo
from croupier.text import counted
from croupier_tournament.league.load import BotOrigin, League, Qualification, Qualifier
from croupier_tournament.league.qualified_bots import QualifiedBots
from croupier_tournament.standings.document import Document
from croupier_tournament.standings.game import GameStandings
from croupier_tournament.standings.summary import game_standings, standings
from croupier_tournament.store.paths import all_paths
from croupier_tournament.store.queries import Store
from croupier_tournament.store.season_store import SeasonStore


def with_qualifiers(league: League, host: Host, database: Path) -> League:
    """Return a league with the bots that its `qualify` brings in, if it has that key.

    Any other bot in its file plays too, unless it was in the earlier league and did not qualify.
    """
    if (terms := league.qualification) is None:
        return league
    with errors_at(f"{league.path}: `qualify`"), ExitStack() as stack:
        if terms.database.resolve() == database.resolve():
            raise InputError(f"{database} is this league's own database; name an earlier league's")
        earlier = source = stack.enter_context(SeasonStore.reading(terms.database))
        # A season's final keeps no code, so that it can be shared. The season has it.
        season = earlier.settings().get("season_database")
        if season and os.path.exists(path := terms.database.parent / season):
            source = stack.enter_context(SeasonStore.reading(path))
        games = game_standings(earlier)
        begun = _as_begun(terms, database)
        versions = begun or _top(terms, standings(earlier, games), earlier)
        ratings = {each.identity: _ratings(each, games, earlier) for each in league.rulesets}
        finder, known = QualifiedBots(source, league, host, database), earlier.bots().values()
        bots = [bot for bot in league.bots if bot.name not in {each.name for each in known}]
        qualifiers = {}
        for name, fingerprint in versions.items():
            with errors_at(f"bot `{name}`"):
                bot, origin = finder.find(name, fingerprint)
            own = {identity: each[name] for identity, each in ratings.items() if name in each}
            token_hash = finder.token_hash(name)
            qualifiers[name] = Qualifier(fingerprint, origin, token_hash, own, bool(begun))
            bots.append(bot)
    has_uploads = any(each.origin is BotOrigin.UPLOAD for each in qualifiers.values())
    hidden = {path.resolve() for store in (earlier, source) for path in all_paths(store.path)}
    return replace(
        league,
        bots=sorted(bots, key=lambda bot: bot.name),
        against=league.against.intersection(bot.name for bot in bots),
        qualifiers=qualifiers,
        confinement=replace(league.confinement, hidden=league.confinement.hidden | hidden),
        needs_sandbox=league.needs_sandbox or (has_uploads and league.confinement.sandbox),
    )


def _as_begun(terms: Qualification, database: Path) -> dict[str, str]:
    """Return the versions that a league began with, as the qualifier may since have played on."""
    if not os.path.exists(database) or not database.stat().st_size:
        return {}
    with Store.reading(database) as store:
        stored = store.settings().get("qualified", {})
        is_begun = stored.get("terms") == terms.as_json() and store.last_match()
    return dict(stored["versions"]) if is_begun else {}


def _top(terms: Qualification, league: Document, store: Store) -> dict[str, str]:
    """Return the fingerprint of each bot that qualifies, by name, from first to last."""
    names = list(league["thinking"])
    left_out = {*league["against"], *(match_name("bot", each, names) for each in terms.without)}
    played = {row["bot"] for game in league["games"] for row in game["standings"] if row["matches"]}
    played |= {bye["bot"] for game in league["games"] for bye in game["byes"]}
    table = league["overall"] or league["games"][0]
    rows = [row for row in table["standings"] if row["bot"] in played - left_out]
    if len(rows) < terms.top:
        raise InputError(f"{store.path} has only {counted(len(rows), 'bot')} to take; lower `top`")
    log, last, rest = get_logger(), rows[terms.top - 1], rows[terms.top :]
    log.info("qualified", bots=", ".join(row["bot"] for row in rows[: terms.top]))
    if league["unplayed"]:
        log.warning("the qualifier is unfinished", unplayed=league["unplayed"])
    if rest and (rest[0]["rank_range"] or [rest[0]["rank"]])[0] <= last["rank"]:
        log.warning(
            "the qualifier cannot tell the last bot in from the first bot out",
            last_in=last["bot"],
            first_out=rest[0]["bot"],
        )
    entered = {bot.name: bot.fingerprint for bot in store.bots().values() if bot.entered}
    return {row["bot"]: entered[row["bot"]] for row in rows[: terms.top]}


def _ratings(
    ruleset: RulesetInfo, games: Mapping[int, GameStandings], store: Store
) -> dict[str, float]:
    """Return the qualifier's ratings in the same ruleset, or else in another of the same game."""
    infos = {id: each.info for id, each in store.listed_rulesets().items()}
    alike = [id for id, info in infos.items() if info.game == ruleset.game]
    if not alike:
        return {}
    game = games[max(alike, key=lambda id: infos[id].identity == ruleset.identity)]
    return dict(zip(game.rated, game.ratings.values.round(6).tolist(), strict=True))
