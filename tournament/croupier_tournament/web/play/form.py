"""What the form that starts a match offers, given what has been chosen on it so far."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from starlette.datastructures import QueryParams

from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.rules.options import Option
from croupier.rules.ruleset import Ruleset
from croupier_tournament.web.play.bot_trials import BotTrials
from croupier_tournament.web.play.setup import GameChoices


class MatchForm(NamedTuple):
    """The choices that go together, and those of them that are selected."""

    rules: Collection[str]
    """The house rules in force, with those that they need."""
    barred_rules: Collection[str]
    """The house rules that cannot be added to them."""
    options: Mapping[str, Option]
    seat_counts: Sequence[int]
    bots: Sequence[str]
    opponents: Sequence[str]
    has_decisions: bool
    objection: str
    """Why the match cannot be played as it stands, or "" if it can."""


def match_form(host: Host, game: GameChoices, form: QueryParams, trials: BotTrials) -> MatchForm:
    """Work out what to offer. A seat count or a bot that no longer fits is replaced."""
    name = game.description.name
    known = [rule.name for rule in game.rules]
    rules = [rule for rule in form.getlist("rule") if rule in known]
    options = game.options_under(rules)
    barred = [rule for rule in known if not _can_combine(host, name, [*rules, rule])]
    barred = [rule for rule in barred if rule not in rules]
    chosen = [bot for bot in form.getlist("bot") if bot]
    try:
        rulesets = _by_seat_count(host, game, rules, game.parse_options(form, options))
    except InputError as error:
        return MatchForm(
            rules, barred, options, [1 + len(chosen)], chosen, chosen, True, str(error)
        )
    wanted = form.get("seats") or str(1 + len(chosen) if chosen else 2)
    seats = next((each for each in rulesets if str(each) == wanted), None)
    ruleset = rulesets[seats or min(rulesets, key=lambda each: each == 1)]
    bots = trials.willing(game.bots, ruleset)
    usual = "baseline" if "baseline" in bots else "random"
    opponents = [bot if bot in bots else usual for bot in chosen] + [usual] * ruleset.seats
    return MatchForm(
        ruleset.rules,
        barred,
        options,
        list(rulesets),
        bots,
        opponents[: ruleset.seats - 1],
        bool(ruleset.actions),
        objection="",
    )


def _can_combine(host: Host, game: str, rules: Sequence[str]) -> bool:
    try:
        host.ruleset(game, rules)
    except InputError as error:
        return error.about == ("options",)  # Other values of the options may do.
    return True


def _by_seat_count(
    host: Host, game: GameChoices, rules: Sequence[str], options: Mapping[str, object]
) -> dict[int, Ruleset]:
    """Build the ruleset for each seat count that allows it. Raise InputError if none does."""
    first = host.ruleset(game.description.name, rules, options)
    rulesets = {first.seats: first}
    for seats in range(1, game.max_seats + 1):
        with suppress(InputError):
            rulesets[seats] = host.ruleset(game.description.name, rules, options, seats)
    return dict(sorted(rulesets.items()))
