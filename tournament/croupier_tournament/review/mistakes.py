"""Finds a bot's costliest decisions, for `croupier review`.

A decision's cost is its regret under the game's values: the chance of winning after the best legal
action, minus the chance after the action that was played.
"""

import heapq
import shlex
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from croupier.analysis.chances import reporting_value_errors
from croupier.analysis.mistakes import JudgedDecision, judge_decisions
from croupier.engine.state import State
from croupier.errors import InputError, errors_at, match_name
from croupier.plugins.host import Host
from croupier.replays.narration import distinct_names
from croupier.replays.replay import Replay
from croupier.rules.values import Values
from croupier_tournament.review.values import values_of
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader


class _Mistake(NamedTuple):
    decision: JudgedDecision
    replay: Replay
    seat: int


class Review:
    """A review of one bot's stored matches.

    If the database has several versions of the bot, only the one that is entered now is reviewed,
    or else the latest.
    """

    def __init__(self, host: Host, store: Store, typed: str) -> None:
        self._host, self._store, self._reader = host, store, ReplayReader(store)
        bots = self._reader.bots
        self._name = match_name("bot", typed, {bot.name for bot in bots.values()})
        versions = [(bot.entered, id) for id, bot in bots.items() if bot.name == self._name]
        self._bot = bots[max(versions)[1]]
        # Each `play` or `duel` stores its ruleset under a new id, with a secret of its own, so
        # several ids can stand for the same ruleset.
        self._ids_by_recipe: dict[str, list[int]] = defaultdict(list)
        for id, each in self._reader.rulesets.items():
            self._ids_by_recipe[each.info.identity].append(id)

    def document(self, matches: int, top: int) -> dict[str, Any]:
        """Return the document that `--json` prints.

        It covers the bot's latest `matches` matches in each ruleset, and lists the `top` costliest
        mistakes in each.
        """
        rulesets = self._reader.rulesets
        played = {
            id: rulesets[id].info
            for id, *_ in self._ids_by_recipe.values()
            if any(self._matches_of(id))
        }
        if not played:
            raise InputError(f"bot `{self._name}` has no finished matches to review")
        values, reasons = values_of(self._host, played)
        games = [self._review_ruleset(id, each, matches, top) for id, each in values.items()]
        if any(game["unjudged"] for game in games) and not any(game["decisions"] for game in games):
            raise InputError(
                f"`{self._name}` made every decision with something hidden from it, so none can be"
                " judged fairly; `croupier duel` compares bots at any game"
            )
        return {"bot": self._name, "games": games, "left_out": reasons}

    def _matches_of(self, ruleset: int) -> Iterator[tuple[Replay, int]]:
        """Yield each replay of the bot, latest first, once with each seat that the bot had."""
        ids = self._ids_by_recipe[self._reader.rulesets[ruleset].info.identity]
        for row in self._store.search(rulesets=ids, bot=self._name):
            with self._reader.reporting_damage(row):
                replay, seated = self._reader.replay(row), self._reader.seated(row)
            if not replay.void:
                yield from ((replay, seat) for seat, bot in enumerate(seated) if bot is self._bot)

    def _review_ruleset(self, id: int, values: Values, matches: int, top: int) -> dict[str, Any]:
        counts: dict[str, int] = defaultdict(int)
        loss = 0.0
        worst: list[_Mistake] = []
        for replay, seat in islice(self._matches_of(id), matches):
            with errors_at(f"match {replay.match}"):
                decisions = judge_decisions(values, replay, seat)
            mistakes = [_Mistake(each, replay, seat) for each in decisions if each and each.loss]
            counts["matches"] += 1
            counts["decisions"] += len(decisions) - decisions.count(None)
            counts["unjudged"] += decisions.count(None)
            counts["mistakes"] += len(mistakes)
            counts["faults"] += any(fault.seat == seat for fault in replay.faults)
            loss += sum(each.decision.loss for each in mistakes)
            worst = heapq.nlargest(top, worst + mistakes, key=lambda each: each.decision.loss)
        ruleset = values.ruleset
        return {
            **ruleset.as_json(),
            **counts,
            "loss_per_match": loss / counts["matches"],
            "costliest": [self._describe(values, *mistake) for mistake in worst],
        }

    def _describe(
        self, values: Values, decision: JudgedDecision, replay: Replay, seat: int
    ) -> dict[str, Any]:
        with reporting_value_errors(values.ruleset):
            state = State.after(values.ruleset, replay.steps[: decision.step - 1])
            position = state.text(seat, distinct_names(replay.bots))
        words = ["croupier", "replay", "show", str(self._store.path), str(replay.match)]
        words += ["--step", str(decision.step)]
        for plugin in self._host.plugins:
            words += [] if plugin.source is None else ["--plugin", plugin.origin]
        return {
            "match": replay.match,
            "seat": seat,
            "position": position,
            **decision._asdict(),
            "loss": decision.loss,
            "command": shlex.join(words),
        }
