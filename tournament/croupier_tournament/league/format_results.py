"""Reading a round's stored matches as the results that a format is given."""

from croupier.plugins.formats import MatchResult
from croupier.rules.ruleset import RulesetInfo
from croupier.rules.views import tidy_number
from croupier.rules.waits import rank
from croupier_tournament.schedule.round import Round
from croupier_tournament.standings.scores import Bounds
from croupier_tournament.store.queries import Store


def is_finished(store: Store, round: Round) -> bool:
    """Tell whether every match of a round is stored."""
    return len(store.played_among(round.first_match, len(round.tables))) == len(round.tables)


def round_results(store: Store, ruleset: RulesetInfo, round: Round) -> tuple[MatchResult, ...]:
    """Return a result for each table of a finished round.

    If the game declares no range, a fault scores the lowest score of this round. That of the whole
    league could still change, and with it a series that had been decided.
    """
    names = {id: bot.name for id, bot in store.bots().items()}
    outcomes = {}
    if (columns := store.sides_in(round.numbers, ruleset)) is not None:
        scores = Bounds.of(ruleset, columns.scores).charge(columns.scores, columns.causes != 0)
        rows = zip(columns.ids.tolist(), columns.places.tolist(), scores.tolist(), strict=True)
        outcomes = {
            id: (_among_sides(places), tuple(map(tidy_number, s))) for id, places, s in rows
        }
    void = (), (0,) * len(ruleset.sides)
    return tuple(
        MatchResult(match, tuple(names[id] for id in table), *outcomes.get(match, void))
        for match, table in zip(round.numbers, round.tables.tolist(), strict=True)
    )


def _among_sides(places: list[int]) -> tuple[int, ...]:
    """Renumber places that counted seats. If every side faulted, none is first."""
    return rank([-place for place in places]) if 1 in places else (2,) * len(places)
