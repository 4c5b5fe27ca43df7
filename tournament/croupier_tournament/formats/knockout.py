"""The knockout format, in which the loser of a series is out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from croupier import Format, MatchResult, Series, option
from croupier.plugins.formats import Results
from croupier.text import counted
from croupier_tournament.formats.draw import draw_stage

EXTRA_ROTATIONS = 3
"""How many more matches each bot plays from each side, at most, to settle a level series."""

MAX_MATCHES = 1_000_000

_NAMES = {1: "Final", 2: "Semi-final", 4: "Quarter-final"}


class Knockout(Format):
    """A seeded knockout, in which the best seeds have any byes.

    Each series has up to `best_of` matches, and the bots change seats after every match. It goes to
    the bot with the most wins or, in a game that is played for score, the highest total. If that is
    level, the bots play one more match from each side, up to three times. If it is still level, the
    better seed goes through. At a larger table, the best go through: usually half of them.
    """

    name = "knockout"

    best_of = option(7, "The number of matches in a series.", minimum=1, maximum=100_000)

    def objection(self) -> str | None:
        if self.sides == 1:
            return "a knockout needs a game with two sides or more; use a round robin"
        if len(self.field) * self.best_of > MAX_MATCHES:
            return f"a knockout is limited to {MAX_MATCHES:,} matches; lower `best_of`"
        return None

    def next_round(self, results: Results) -> list[Sequence[str]]:
        return [table for each in self._contests(results) for table in each.next_tables()]

    def series(self, results: Results) -> list[Series]:
        return [contest.series() for contest in self._contests(results)]

    def rank(self, results: Results) -> dict[str, tuple[int, int]]:
        """Rank by the stage that each bot reached. The last stage also orders its bots."""
        contests, merits = list(self._contests(results)), {}
        final = contests[-1] if contests[-1].name == _NAMES[1] else None
        for contest in contests:
            is_placing = final is not None and contest.stage == final.stage and not contest.due
            for position, bot in enumerate(contest.order):
                merits[bot] = contest.stage + (contest is final), -position if is_placing else 0
        return merits

    def _contests(self, results: Results) -> Iterator["_Contest"]:
        """Yield every series up to the end of the first stage that is unfinished."""
        played: defaultdict[frozenset[str], list[MatchResult]] = defaultdict(list)
        for result in chain(*results):
            if result.places:  # A void match is played again.
                played[frozenset(result.bots)].append(result)

        def contest(name: str, bots: list[str], through: int) -> _Contest:
            return _Contest(self, stage, name, bots, through, played[frozenset(bots)])

        left, stage = list(self.field), 0
        losers: list[str] = []
        while len(left) > 1:
            stage += 1
            groups = draw_stage(len(left), self.sides)
            name = self._stage_name(stage, len(groups))
            if len(left) == len(losers) == 2:
                yield contest("Third place", losers, 1)
            contests = [contest(name, [left[s] for s in slots], n) for slots, n in groups]
            yield from contests
            if any(each.due for each in contests):
                return
            by_slot = {
                slot: bot
                for group, each in zip(groups, contests, strict=True)
                for slot, bot in zip(group.slots, each.winners, strict=False)
            }
            left = [by_slot[slot] for slot in sorted(by_slot)]
            losers = [bot for each in contests for bot in each.order[len(each.winners) :]]

    def _stage_name(self, stage: int, groups: int) -> str:
        if self.sides == 2 or groups == 1:
            return _NAMES.get(groups, f"Round of {2 * groups}")
        return f"Round {stage}"


class _Contest:
    """One series, and what follows from its matches so far."""

    def __init__(
        self,
        knockout: Knockout,
        stage: int,
        name: str,
        bots: list[str],
        through: int,
        results: list[MatchResult],
    ) -> None:
        self.stage, self.name = stage, name
        self._knockout, self._bots, self._results = knockout, bots, results
        self._merits = {bot: self._merit(bot) for bot in bots}
        by_seed = sorted(bots, key=knockout.field.index)
        self.order = sorted(by_seed, key=self._merits.__getitem__, reverse=True)
        """The bots from first to last. The sort is stable, so the better seed wins a tie."""
        # Every place in the final is a rank. Elsewhere, only the line between in and out matters.
        cuts = range(1, len(bots)) if name == _NAMES[1] else range(through, len(bots))[:1]
        merits = [self._merits[bot] for bot in self.order]
        self._neighbours = [(merits[cut - 1], merits[cut]) for cut in cuts]
        self._is_level = any(above == below for above, below in self._neighbours)
        self.due = self._matches_due() if len(bots) > 1 else 0
        """How many more matches it is certain to need."""
        self.winners = [] if self.due else self.order[:through]

    def next_tables(self) -> Iterator[list[str]]:
        """Yield the tables that are due. The bots move on by one side with each match."""
        for played in range(len(self._results), len(self._results) + self.due):
            cut = played % len(self._bots)
            yield self._bots[cut:] + self._bots[:cut]

    def series(self) -> Series:
        return Series(
            stage=self.stage,
            name=self.name,
            bots=self._bots,
            best_of=self._knockout.best_of,
            results=self._results,
            winners=self.winners,
            note=self._note(),
        )

    def _merit(self, bot: str) -> tuple[float, ...]:
        """Sum what decides a series: any total score, then the wins, and then the places."""
        own = [(result, result.bots.index(bot)) for result in self._results]
        is_for_score = self._knockout.rank_by == "score"
        return (
            round(sum(result.scores[side] for result, side in own), 9) if is_for_score else 0,
            round(sum(result.wins[side] for result, side in own), 9),
            -sum(result.places[side] for result, side in own),
        )

    def _matches_due(self) -> int:
        sides, remaining = len(self._bots), self._knockout.best_of - len(self._results)
        if remaining > 0 and (sides > 2 or self._knockout.rank_by == "score"):
            return remaining
        if remaining > 0:
            first, second = (self._merits[bot][1] for bot in self.order)
            return max(round(remaining - (first - second)) // 2 + 1, 0)
        if unfinished_rotation := remaining % sides:
            return unfinished_rotation
        return sides if self._is_level and -remaining < EXTRA_ROTATIONS * sides else 0

    def _note(self) -> str:
        best_of = self._knockout.best_of
        if self.due:
            return ""
        if (extra := len(self._results) - best_of) <= 0:
            return self._note_on_lesser_merits()
        level = f"It was level after {counted(best_of, 'match', 'matches')}"
        if self._is_level:
            return f"{level}, and after {extra} more, so the better seed was placed higher."
        return f"{level}, and was settled by {extra} more."

    def _note_on_lesser_merits(self) -> str:
        is_for_score = self._knockout.rank_by == "score"
        if any(above[:2] == below[:2] for above, below in self._neighbours):
            equal = "scores and wins" if is_for_score else "wins"
            return f"Bots with equal {equal} were ordered by the sum of their places."
        if is_for_score and any(above[0] == below[0] for above, below in self._neighbours):
            return "Bots with equal scores were ordered by their wins."
        return ""
