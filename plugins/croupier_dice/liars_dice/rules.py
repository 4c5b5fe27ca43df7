"""The rules of Liar's Dice."""

from collections.abc import Sequence

from croupier import Action, Choice, Faces, Game, Result, Roll, Wait, option
from croupier_dice.liars_dice.bids import CHALLENGE, bids_above, bids_on, describe, read_bid
from croupier_dice.liars_dice.v1.view_pb2 import LiarsDiceView
from croupier_dice.words import so_many


class LiarsDice(Game):
    """Bid on everyone's dice while seeing only your own.

    Each seat rolls under a cup. `bid Q F` says that at least Q of all the dice show F. The next
    player must bid higher or `challenge`, which lifts the cups. If the bid is true, the bidder
    wins; otherwise the challenger does. Nothing is wild.

    Ruling: a higher bid has a larger Q, or the same Q and a larger face. Q is at most the number
    of dice in play.
    """

    id = "liars-dice"
    title = "Liar's Dice"
    overridable = ("begin_round", "legal", "raises", "spoke", "lift_cups", "wild_faces", "lost")
    dice = option(5, "The dice that each seat starts with.", minimum=1, maximum=50)
    opening = option(2, "The lowest quantity that the first bid may have.", minimum=1)

    def objection(self) -> str | None:
        if self.opening > (total := self.dice * self.seats):
            return f"option `opening` must be at most {total}, the number of dice in play"
        return None

    def actions(self) -> Sequence[Action]:
        return (*bids_on(self.dice * self.seats), CHALLENGE)

    def start(self) -> Wait:
        self.dice_counts = [self.dice] * self.seats
        self.shown: list[Faces] = []
        return self.begin_round(0)

    def begin_round(self, opener: int) -> Wait:
        """Shake every cup, and then let `opener` bid."""
        self.speaker = opener
        self.cups: list[Faces] = []
        self.bids: list[tuple[int, int, int]] = []  # Seat, quantity and face.
        return self.shake()

    def shake(self, *rolled: Faces) -> Wait:
        """Put the last roll, if any, under its cup. Then roll the next cup or start bidding."""
        self.cups += rolled
        if (seat := len(self.cups)) == self.seats:
            return Choice(self.speaker, self.legal(), self.spoke)
        dice = self.dice_counts[seat]
        return Roll(seat, dice, self.shake, seen_by=(seat,), tag=seat) if dice else self.shake(())

    def legal(self) -> Sequence[Action]:
        """List the speaker's legal actions."""
        return (*self.raises(), CHALLENGE) if self.bids else self.raises()

    def raises(self) -> Sequence[Action]:
        """List the bids that the speaker may make."""
        _, quantity, face = self.bids[-1] if self.bids else (None, self.opening, 0)
        return bids_above(quantity, face, sum(self.dice_counts))

    def spoke(self, action: Action) -> Wait:
        """Carry out the speaker's bid or challenge."""
        if action == CHALLENGE:
            bidder, quantity, face = self.bids[-1]
            return self.lost(self.speaker if self.lift_cups(face) >= quantity else bidder)
        quantity, face = action.args
        self.bids.append((self.speaker, quantity, face))
        self.speaker = self.left(self.speaker)
        return Choice(self.speaker, self.legal(), self.spoke)

    def lift_cups(self, face: int) -> int:
        """Reveal all the dice, and return how many show `face` or a wild face."""
        self.shown, dice = self.cups, sum(self.cups, ())
        count = sum(map(dice.count, {face, *self.wild_faces()}))
        for seat in range(self.seats):
            self.reveal(seat)
        self.say(None, "The count of {}s was {}", face, count)
        self.spotlight()
        return count

    def wild_faces(self) -> Faces:
        """List the faces that count toward every bid."""
        return ()

    def lost(self, loser: int) -> Wait:
        """Settle a challenge that `loser` lost. By default, this ends the match."""
        places = [1] * self.seats
        places[loser] = self.seats
        return Result(places)

    def view(self, seat: int | None) -> LiarsDiceView:
        view = LiarsDiceView(
            dice=self.cups[seat] if seat is not None and seat < len(self.cups) else (),
            dice_counts=self.dice_counts,
            speaker=self.speaker,
            wild_faces=self.wild_faces(),
        )
        for bidder, quantity, face in self.bids:
            view.bids.add(seat=bidder, quantity=quantity, face=face)
        for cup in self.shown:
            view.shown.add(dice=cup)
        return view

    def text(self, seat: int | None, names: Sequence[str]) -> str:
        return describe(self.view(seat), names)

    def choice_prompt(self, seat: int) -> str:
        if not self.bids:
            return "Open the bidding: say how many of all the dice show one face"
        bid = so_many(*self.bids[-1][1:])
        return f"Bid higher than {bid}, or challenge if you think that there are fewer"

    def action_sentence(self, seat: int, action: Action) -> str | None:
        if action == CHALLENGE and self.bids:
            return f"challenged the bid of {so_many(*self.bids[-1][1:])}"
        return f"bid {so_many(*action.args)}" if action in bids_on(self.dice * self.seats) else None

    def shorthand(self, typed: str) -> str | None:
        return read_bid(typed)
