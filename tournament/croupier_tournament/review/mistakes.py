"""Finds a bot's costliest decisions, for `croupier review`.

A decision's cost is its regret under the game's values: the chance of winning after the best legal
action, minus the chance after the action that was played.
"""

import heapq
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from croupier.analysis.chances import LearnedValues, predicts_scores, reporting_value_errors
from croupier.analysis.mistakes import JudgedDecision, judge_decisions
from croupier.console.progress import progress
from croupier.engine.state import State
from croupier.errors import InputError, errors_at
from croupier.plugins.host import Host
from croupier.replays.narration import distinct_names
from croupier.replays.replay import Replay
from croupier.rules.values import Values
from croupier_tournament.review.matches import BotMatches, Seated
from croupier_tournament.review.values import values_of


class _Mistake(NamedTuple):
    decision: JudgedDecision
    replay: Replay
    seat: int


class Review:
    """A review of one bot's matches."""

    def __init__(self, host: Host, matches: BotMatches, most_if_learned: int) -> None:
        """Learned values are slow, so they judge only the latest `most_if_learned` matches."""
        self._most_if_learned = most_if_learned
        self._host = host
        self._file, self._name, self._by_ruleset = matches

    def document(self, top: int) -> dict[str, Any]:
        """Return the document that `--json` prints, with each ruleset's `top` worst mistakes."""
        if not self._by_ruleset:
            raise InputError(f"bot `{self._name}` has no finished matches to review")
        rulesets, matches = zip(*self._by_ruleset, strict=True)
        values, reasons = values_of(self._host, dict(enumerate(rulesets)))
        games = [self._review_ruleset(matches[at], each, top) for at, each in values.items()]
        if any(game["unjudged"] for game in games) and not any(game["decisions"] for game in games):
            raise InputError(
                f"`{self._name}` made every decision with something hidden from it, so none can be"
                " judged fairly; `croupier duel` compares bots at any game"
            )
        return {"bot": self._name, "games": games, "left_out": reasons}

    def _review_ruleset(
        self, matches: Iterable[Seated], values: Values, top: int
    ) -> dict[str, Any]:
        counts: dict[str, int] = defaultdict(int)
        loss = 0.0
        worst: list[_Mistake] = []
        for replay, seat, decisions in self._judged(values, matches):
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
            "predicts": "score" if predicts_scores(values) else "wins",
            "learned": values.report if isinstance(values, LearnedValues) else None,
            **counts,
            "loss_per_match": loss / counts["matches"],
            "costliest": [self._describe(values, *mistake) for mistake in worst],
        }

    def _judged(
        self, values: Values, matches: Iterable[Seated]
    ) -> Iterator[tuple[Replay, int, list[JudgedDecision | None]]]:
        total = 0
        if isinstance(values, LearnedValues):
            total = len(matches := [*islice(matches, self._most_if_learned)])
        with progress(total) as show:
            for done, (replay, seat) in enumerate(matches, 1):
                with errors_at(f"match {replay.match}"):
                    decisions = judge_decisions(values, replay, seat)
                yield replay, seat, decisions
                if total:
                    show(done)

    def _describe(
        self, values: Values, decision: JudgedDecision, replay: Replay, seat: int
    ) -> dict[str, Any]:
        with reporting_value_errors(values.ruleset):
            state = State.after(values.ruleset, replay.steps[: decision.step - 1])
            position = state.text(seat, distinct_names(replay.bots))
        words = ["croupier", "replay", "show", str(self._file), str(replay.match)]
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
