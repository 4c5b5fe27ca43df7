"""The rules of Horses."""

from collections.abc import Sequence

from croupier import Action, Choice, Faces, Game, Result, Roll, Wait, option
from croupier_dice.hands import (
    all_keeps,
    category_of,
    hand_in_words,
    joined,
    keeps_from,
    rank_of,
    read_keep,
)
from croupier_dice.horses.v1.view_pb2 import Hand, HorsesView
from croupier_dice.words import by_name, spaced

STAND, SHAKE = Action("stand"), Action("shake")


def strength_of(dice: Faces) -> int:
    """Return a number that is larger for a better hand, and 0 for any without a pair."""
    return rank_of(dice) if len(set(dice)) < 5 else 0


class Horses(Game):
    """Roll the best poker hand in no more rolls than the leader took.

    The leader rolls five dice up to three times, and that sets the limit for the others. With
    rolls left you `stand`, `keep` one to four dice and roll the rest, or `shake` all five. Hands
    from low to high: pair, two pairs, three of a kind, full house, four of a kind, five of a kind.
    The best hand takes a horse, and the lead moves left. The first with enough horses wins.

    Ruling: within a category, compare the larger group, then the smaller, then the other dice from
    the top. All hands without a pair are equal. If the best hand is shared, nobody takes a horse.
    You may stop below the limit. Your score is your horses.
    """

    id = "horses"
    title = "Horses"
    seat_counts = range(2, 11)
    overridable = ("most_rolls", "legal", "decided", "counts_as")
    horses = option(2, "The horses needed to win.", minimum=1, maximum=100)
    most_rolls = 3  # The most rolls that the leader may make.

    def actions(self) -> Sequence[Action]:
        return (STAND, SHAKE, *all_keeps().values())

    def start(self) -> Wait:
        self.won = [0] * self.seats
        self.hands: dict[int, Faces] = {}
        return self.begin_round(0)

    def begin_round(self, leader: int) -> Wait:
        self.last_hands, self.hands = self.hands, {}
        self.leader, self.limit = leader, self.most_rolls
        return self.begin_turn(leader)

    def begin_turn(self, seat: int) -> Wait:
        self.roller, self.rolls = seat, 0
        return self.roll(())

    def roll(self, kept: Faces) -> Wait:
        self.dice = kept
        return Roll(self.roller, 5 - len(kept), self.rolled)

    def rolled(self, faces: Faces) -> Wait:
        self.dice = joined(self.dice, faces)
        self.rolls += 1
        if self.rolls < self.limit:
            return Choice(self.roller, self.legal(), self.decided)
        return self.end_turn()

    def legal(self) -> Sequence[Action]:
        """List the roller's legal actions while rolls are left."""
        return (STAND, SHAKE, *keeps_from(self.dice))

    def decided(self, action: Action) -> Wait:
        """Carry out the roller's choice."""
        return self.end_turn() if action == STAND else self.roll(action.args)

    def end_turn(self) -> Wait:
        self.hands[self.roller] = self.dice
        self.say(self.roller, "ended on {} ({})", spaced(self.dice), self.name_of(self.dice))
        if self.roller == self.leader:
            self.limit = self.rolls
        if len(self.hands) < self.seats:
            return self.begin_turn(self.left(self.roller))
        return self.end_round()

    def end_round(self) -> Wait:
        strengths = {seat: strength_of(self.counts_as(dice)) for seat, dice in self.hands.items()}
        best, *tied = [seat for seat in strengths if strengths[seat] == max(strengths.values())]
        if tied:
            self.say(None, "The best hand was shared, so nobody took a horse")
        else:
            self.won[best] += 1
            self.say(best, "took a horse, making {}", self.won[best])
        self.spotlight()
        if self.won[best] == self.horses:
            return Result.by_score(self.won)
        return self.begin_round(self.left(self.leader))

    def counts_as(self, dice: Faces) -> Faces:
        """Return the faces that five dice count as when hands are compared."""
        return dice

    def name_of(self, dice: Faces) -> str:
        faces = self.counts_as(dice)
        return str(category_of(faces)) if strength_of(faces) else "nothing"

    def scores(self) -> Sequence[int]:
        return self.won

    def view(self, seat: int | None) -> HorsesView:
        return HorsesView(
            horses=self.won,
            goal=self.horses,
            leader=self.leader,
            roller=self.roller,
            dice=self.dice,
            rolls=self.rolls,
            limit=self.limit,
            hands=[self.hand_view(*hand) for hand in self.hands.items()],
            last_hands=[self.hand_view(*hand) for hand in self.last_hands.items()],
        )

    def hand_view(self, seat: int, dice: Faces) -> Hand:
        strength = strength_of(self.counts_as(dice))
        return Hand(seat=seat, dice=dice, strength=strength, category=self.name_of(dice))

    def text(self, seat: int | None, names: Sequence[str]) -> str:
        text = f"Horses, of {self.horses} needed: {by_name(names, self.won)}."
        if best := max(self.view(seat).hands, key=lambda hand: hand.strength, default=None):
            text += f" To beat: {spaced(best.dice)} ({best.category}), by {names[best.seat]}."
        if len(self.dice) == 5:
            hand = f"{spaced(self.dice)} ({self.name_of(self.dice)})"
            text += f"\nAfter roll {self.rolls} of {self.limit}: {hand}."
        return text

    def choice_prompt(self, seat: int) -> str:
        faces = self.counts_as(self.dice)
        hand = hand_in_words(faces) if strength_of(faces) else "nothing"
        return f"You have {hand}. Stand, keep some dice and roll the rest, or shake all five"

    def action_sentence(self, seat: int, action: Action) -> str | None:
        if action.kind == "keep":
            return f"kept {spaced(action.args)}"
        return {STAND: "stood", SHAKE: "shook all five dice"}.get(action)

    def shorthand(self, typed: str) -> str | None:
        return read_keep(typed)
