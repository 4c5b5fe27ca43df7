"""Reduces a ruleset of Pig to the few numbers that the solver needs.

The model is read from the game's own methods, so that it follows house rules. It is then checked
against simulated play, because a house rule may change something that it cannot express.
"""

from collections import defaultdict
from collections.abc import Mapping
from random import Random
from typing import Literal, NamedTuple, TypeAlias

from croupier import Choice, Faces, InputError, Result, Roll, Ruleset, Wait, odds
from croupier_dice.pig.rules import HOLD, ROLL, Pig

MAX_GOAL = 200
_STEPS_CHECKED = 40_000
_UNSUPPORTED = (
    "the solver supports only house rules that change nothing but the dice"
    " and what each roll is worth"
)

Effect: TypeAlias = int | Literal["bust", "wipe"]
"""What a roll does: add points, lose the turn's total ("bust"), or lose the bank too ("wipe")."""


class Model(NamedTuple):
    """The parameters of two-seat Pig. Rulesets with equal models share a solution."""

    goal: int
    gains: tuple[tuple[int, float], ...]
    """Each number of points that a roll can add, with its chance."""
    bust: float
    """The chance that a roll loses only the turn's total."""
    wipe: float
    """The chance that a roll loses the bank as well."""


def model_of(ruleset: Ruleset) -> tuple[Model, Mapping[Faces, Effect]]:
    """Return the model and each roll's effect. Raises InputError if no model fits the ruleset."""
    game, started = ruleset.new_game(), ruleset.new_game()
    assert isinstance(game, Pig)
    if ruleset.seats != 2:
        raise InputError("Pig is solved only for two seats")
    if game.goal > MAX_GOAL:
        raise InputError(f"Pig is solved only up to a goal of {MAX_GOAL}")
    roll = started.start()
    if not isinstance(roll, Roll):
        raise InputError(_UNSUPPORTED)
    try:
        # `game` has not started, so a house rule that reads the position raises AttributeError.
        effects = {faces: _effect(game, faces) for faces in odds(roll.dice, roll.sides)}
    except AttributeError:
        raise InputError(_UNSUPPORTED) from None

    chances: dict[Effect, float] = defaultdict(float)
    for faces, chance in odds(roll.dice, roll.sides).items():
        chances[effects[faces]] += chance
    bust, wipe = chances.pop("bust", 0.0), chances.pop("wipe", 0.0)
    gains = sorted((points, chance) for points, chance in chances.items() if type(points) is int)
    if len(gains) < len(chances) or not gains or gains[0][0] < 0 or gains[-1][0] == 0:
        raise InputError(
            "the solver needs rolls to score whole numbers, none negative and at least one positive"
        )
    if not _plays_as_modelled(ruleset, roll, effects):
        raise InputError(_UNSUPPORTED)
    return Model(game.goal, tuple(gains), bust, wipe), effects


def _effect(game: Pig, faces: Faces) -> Effect:
    if game.busts(faces):
        return "wipe" if game.loses_bank(faces) else "bust"
    return game.points(faces)


def _plays_as_modelled(ruleset: Ruleset, roll: Roll, effects: Mapping[Faces, Effect]) -> bool:
    """Play random matches, and return whether the real game always agrees with the model.

    Each match has its own probability of rolling again, and all rolls are equally likely, so that
    rare positions are reached too.
    """
    rng, rolls, steps = Random(0), list(effects), 0
    while steps < _STEPS_CHECKED:
        game = ruleset.new_game()
        assert isinstance(game, Pig)
        wait = game.start()
        banks, seat, total, choosing = list(game.banks), game.roller, 0, False
        if not all(0 <= bank < game.goal for bank in banks):
            return False
        roll_chance = rng.uniform(0.4, 0.95)
        while banks[seat] + total < game.goal and (steps := steps + 1) < _STEPS_CHECKED:
            if (game.banks, game.roller, game.turn_total) != (banks, seat, total):
                return False
            if choosing and _is_expected_choice(wait, game) and isinstance(wait, Choice):
                action = ROLL if rng.random() < roll_chance else HOLD
                wait, choosing = wait.then(action), False
                if action == HOLD:
                    banks[seat] += total
                    seat, total = 1 - seat, 0
            elif not choosing and _is_expected_roll(wait, seat, roll) and isinstance(wait, Roll):
                faces = rng.choice(rolls)
                wait, effect = wait.then(faces), effects[faces]
                if isinstance(effect, int):
                    total, choosing = total + effect, True
                else:
                    banks[seat] *= effect == "bust"
                    seat, total = 1 - seat, 0
            else:
                return False
        if steps < _STEPS_CHECKED and not _is_won(wait, seat):
            return False
    return True


def _is_expected_choice(wait: Wait, game: Pig) -> bool:
    if not isinstance(wait, Choice) or wait.seat != game.roller or set(wait.legal) != {ROLL, HOLD}:
        return False
    view = game.view(wait.seat)
    return (list(view.banks), view.turn_total) == (game.banks, game.turn_total)


def _is_expected_roll(wait: Wait, seat: int, first: Roll) -> bool:
    return (
        isinstance(wait, Roll)
        and (wait.seat, wait.dice, wait.sides) == (seat, first.dice, first.sides)
        and wait.seen_by is None
    )


def _is_won(wait: Wait, seat: int) -> bool:
    return isinstance(wait, Result) and wait.places[seat] < wait.places[1 - seat]
