"""The keys that make a league file a season's, once they have been checked against the rest."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

from croupier.bots.entrant import Entrant, RemoteBot
from croupier.errors import match_name
from croupier.rules.ruleset import Ruleset
from croupier_tournament.league.file import LeagueFile, MarkSection


@dataclass(frozen=True)
class SeasonTerms:
    """Who may hand in, until when and how much, and how the final is marked."""

    roster: Path
    deadline: datetime | None
    uploads_a_day: int
    upload_mb: int
    team_mb: int
    """The limit on the total size of one team's stored uploads."""
    marks: tuple[MarkSection, ...]

    @classmethod
    def of(cls, file: LeagueFile, rulesets: list[Ruleset], staff: list[Entrant] | None) -> Self:
        """Read the terms. Marks are left out if `staff` is None, as on a bot author's laptop."""
        keys = file.parsed
        with file.errors_at("roster"):
            roster = file.path_to(str(keys.roster))
        marks = () if staff is None else _marks(file, rulesets, staff)
        return cls(roster, keys.deadline, keys.uploads_a_day, keys.upload_mb, keys.team_mb, marks)


def _marks(
    file: LeagueFile, rulesets: list[Ruleset], staff: list[Entrant]
) -> tuple[MarkSection, ...]:
    names = [bot.name for bot in staff if not isinstance(bot, RemoteBot)]
    games, marks = {each.game for each in rulesets}, []
    for mark in file.parsed.marks:
        with file.errors_at("marks"):
            against = match_name("staff bot", mark.against, names)
            game = mark.game and match_name("game", mark.game, games)
        marks.append(mark.model_copy(update={"against": against, "game": game}))
    return tuple(marks)
