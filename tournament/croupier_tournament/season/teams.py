"""A season's teams: keeping them in step with the roster, withdrawing them, and their tokens."""

from collections.abc import Collection, Sequence

from croupier.bots.entrant import RemoteBot
from croupier.errors import InputError, match_name
from croupier.server.tokens import new_token, token_hash
from croupier.text import printable
from croupier_tournament.league.load import League
from croupier_tournament.season import clock
from croupier_tournament.season.roster import RosterTeam, team_key
from croupier_tournament.store.season_rows import Team
from croupier_tournament.store.season_store import SeasonStore

_LONGEST_NOTE = 500


def update_teams(store: SeasonStore, league: League, roster: Sequence[RosterTeam]) -> None:
    """Store the roster's teams and the league's remote bots, inside the caller's transaction.

    A team that is no longer listed keeps its uploads and its token, in case it comes back.
    """
    listed = {team.name: team for team in roster}
    remote = {bot.name for bot in league.bots if isinstance(bot, RemoteBot)}
    if clashes := [bot.name for bot in league.bots if bot.name in listed]:
        raise InputError(
            f"{league.path}: `{clashes[0]}` is both a bot and a team of the roster;"
            " give the bot another `name`"
        )
    _respell_teams(store, listed)
    known, handed_in = store.teams(), store.latest_versions()
    for name in sorted({*known, *listed, *remote}):
        was = known.get(name) or store.add_team(name)
        deadline = listed[name].deadline if name in listed else None
        team = was._replace(
            in_roster=name in listed,
            is_remote=name in remote,
            extension=deadline.timestamp() if deadline else None,
        )
        if team != was:
            store.update_team(team)
        if team.is_playing != was.is_playing and team.id in handed_in:
            why = "It is back in the roster." if team.is_playing else "It has left the roster."
            _note_change(store, team, why)


def _respell_teams(store: SeasonStore, listed: Collection[str]) -> None:
    """Let a team keep its uploads and its token when only the letter case of its name changes."""
    known = store.teams()
    new = {team_key(name): name for name in listed if name not in known}
    for team in known.values():
        if team.in_roster and team.name not in listed and team_key(team.name) in new:
            store.update_team(team._replace(name=new.pop(team_key(team.name))))


def find_team(store: SeasonStore, typed: str) -> Team:
    """Return the listed team whose name a user typed."""
    teams = {name: team for name, team in store.teams().items() if team.is_listed}
    return teams[match_name("team", typed, teams)]


def set_withdrawn(store: SeasonStore, typed: str, why: str, *, is_withdrawn: bool) -> Team:
    """Withdraw a team or reinstate it, and leave a public note that says why."""
    if not 0 < len(why.strip()) <= _LONGEST_NOTE:
        raise InputError(f"--why is shown in public, and needs 1 to {_LONGEST_NOTE} characters")
    with store.transaction():
        team = find_team(store, typed)
        if team.is_withdrawn == is_withdrawn:
            raise InputError(f"`{team.name}` is {'already' if is_withdrawn else 'not'} withdrawn")
        store.update_team(team := team._replace(is_withdrawn=is_withdrawn))
        _note_change(store, team, printable(why.strip()))
    return team


def issue_tokens(store: SeasonStore, typed: str | None = None) -> dict[str, str]:
    """Replace the named team's token, or else give one to each listed team that has none.

    Return the new tokens by team. Only their hashes are stored, so deliver them before the caller's
    transaction ends.
    """
    lacking = [team for team in store.teams().values() if team.is_listed and not team.token_hash]
    tokens = {}
    for team in lacking if typed is None else [find_team(store, typed)]:
        tokens[team.name] = new_token()
        store.update_team(team._replace(token_hash=token_hash(tokens[team.name])))
    return tokens


def _note_change(store: SeasonStore, team: Team, why: str) -> None:
    store.add_notice(clock.now(), team, "reinstated" if team.is_playing else "withdrawn", why)
