"""A league's pages, with what a season adds to them."""

from dataclasses import dataclass

from croupier_tournament.season.season import Season
from croupier_tournament.web.league.pages import LeaguePages
from croupier_tournament.web.season.chart import rating_charts


@dataclass(frozen=True)
class SeasonPages(LeaguePages):
    """Adds the deadline and notes to the standings, and past ratings to each team's page."""

    season: Season
    shared: dict[str, object]
    """What the templates of a season need, beyond those of a league."""

    def _render(self, template: str, **values: object) -> bytes:
        if template == "bot":
            with self.season.reading() as store:
                team = store.teams().get(str(values["bot"]))
                values["charts"] = rating_charts(store, team) if team else {}
        if template in ("league", "bot"):
            template = f"season/{template}"
        return super()._render(template, **self.shared, **values)
