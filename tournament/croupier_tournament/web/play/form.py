"""What the form that starts a match offers, given what has been chosen on it so far."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from starlette.datastructures import QueryParams

from croupier.check.game import rulesets_by_seat_count
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.rules.options import Option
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
    others = [rule for rule in known if rule not in rules]
    barred = [rule for rule in others if not _can_combine(host, name, [*rules, rule])]
    chosen = [bot for bot in form.getlist("bot") if bot]
    try:
        values = game.parse_options(form, options)
        rulesets = rulesets_by_seat_count(host, name, rules, values, None, skip_broken=True)
    except InputError as error:
        return MatchForm(
            rules, barred, options, [1 + len(chosen)], chosen, chosen, True, str(error)
        )
    wanted = form.get("seats") or str(1 + len(chosen) if chosen else 2)
    ruleset = min(rulesets, key=lambda each: (str(each.seats) != wanted, each.seats == 1))
    bots = trials.willing(game.bots, ruleset)
    usual = "baseline" if "baseline" in bots else "random"
    opponents = [bot if bot in bots else usual for bot in chosen] + [usual] * ruleset.seats
    return MatchForm(
        ruleset.rules,
        barred,
        options,
        [each.seats for each in rulesets],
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
