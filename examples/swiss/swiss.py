"""The Swiss system as a Croupier format. It uses only the public API."""

import math
from collections import Counter, defaultdict
from itertools import combinations

import networkx

from croupier import Format, Series, hookimpl, option

BYE = None


class Swiss(Format):
    """The Swiss system: in each round, bots with similar points meet, and no pair meets twice.

    A pairing is `best_of` matches with the seats alternating. The bot with more wins, or the higher
    total in a game that is played for score, gets 1 point, and a level pairing gives each a half.
    With an odd number of bots, one has a bye, which is worth 1 point. Ties in the ranking are
    broken by the sum of the rivals' points (the Buchholz score).
    """

    name = "swiss"

    rounds = option(0, "The number of rounds, or 0 for enough to find a winner.", minimum=0)
    best_of = option(2, "The number of matches in a pairing.", minimum=1, maximum=10_000)

    def objection(self):
        if self.sides != 2:
            return "the Swiss system needs a game with two sides"
        if len(self.field) > 256:
            return "this Swiss system pairs at most 256 bots"
        if self.rounds >= len(self.field) + len(self.field) % 2:
            return f"{len(self.field)} bots cannot play {self.rounds} rounds; lower `rounds`"
        return None

    def next_round(self, results):
        if len(results) == (self.rounds or math.ceil(math.log2(len(self.field)))):
            return None
        points, rivals = self.record(results)
        # Whoever has sat first less often does so now, in case `best_of` is odd.
        firsts = Counter(result.bots[0] for round in results for result in round)
        pairs = [sorted(pair, key=firsts.__getitem__) for pair in self.pairs(points, rivals)]
        return [
            pair[::-1] if match % 2 else pair for pair in pairs for match in range(self.best_of)
        ]

    def rank(self, results):
        points, rivals = self.record(results)
        return {bot: (points[bot], sum(points[r] for r in rivals[bot])) for bot in self.field}

    def series(self, results):
        for stage, round in enumerate(results, 1):
            name, pairings = f"Round {stage}", defaultdict(list)
            for result in round:
                pairings[tuple(sorted(result.bots, key=self.field.index))].append(result)
            for bots, played in pairings.items():
                totals = Counter()
                for each in played:
                    gains = each.scores if self.rank_by == "score" else each.wins
                    totals.update(dict(zip(each.bots, gains, strict=True)))
                winners = [bot for bot in bots if totals[bot] == max(totals.values())]
                yield Series(
                    stage=stage,
                    name=name,
                    bots=bots,
                    best_of=self.best_of,
                    results=played,
                    winners=winners,
                )
            for bot in self.field:
                if not any(bot in bots for bots in pairings):
                    yield Series(stage=stage, name=name, bots=[bot], winners=[bot])

    def record(self, results):
        """Return each bot's points, and the rivals that it has met, with BYE for a bye."""
        points, rivals = Counter(), defaultdict(list)
        for series in self.series(results):
            for bot in series.bots:
                points[bot] += (bot in series.winners) / len(series.winners)
                rivals[bot] += [rival for rival in series.bots if rival != bot] or [BYE]
        return points, rivals

    def pairs(self, points, rivals):
        """Pair the field by a minimum-weight perfect matching, with Edmonds' blossom algorithm.

        Each cost outweighs any sum of those after it: a repeat, then a gap in points, and then a
        gap in rank other than half of the field, by which the top half meets the bottom half.
        """
        order = sorted(self.field, key=lambda bot: -points[bot]) + [BYE] * (len(self.field) % 2)
        size, graph = len(order), networkx.Graph()
        # The nodes are numbers, as the order of a set of names changes from process to process.
        for a, b in combinations(range(size), 2):
            is_repeat = order[b] in rivals[order[a]]
            point_gap = round(2 * (points[order[a]] - points[order[b]]))
            rank_gap = b - a if order[b] is BYE else abs(b - a - size // 2)
            graph.add_edge(a, b, weight=is_repeat * size**8 + point_gap**2 * size**3 + rank_gap**2)
        matching = sorted(map(sorted, networkx.min_weight_matching(graph)))
        return [(order[a], order[b]) for a, b in matching if order[b] is not BYE]


@hookimpl
def register_formats():
    return [Swiss]
