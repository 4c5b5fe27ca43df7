"""The rules of Confidence."""

from collections.abc import Sequence

from croupier import Action, Choice, Faces, Game, Result, Roll, Wait, rank
from croupier_dice.confidence.claims import Claim, Cup, all_claims
from croupier_dice.confidence.speech import describe, name_of, prompt_for, read_claim, sentence_for
from croupier_dice.confidence.v1.view_pb2 import ConfidenceView
from croupier_dice.hands import all_keeps, keeps_from, rank_of, read_keep

CHALLENGE, BELIEVE, PASS, SHAKE = map(Action, ("challenge", "believe", "pass", "shake"))


class Confidence(Game):
    """Pass one cup of five dice round the table, claiming an ever higher poker hand.

    The starter rolls, looks, and makes a `claim`, true or not. The next player may `challenge`: if
    the dice equal or beat the claim the challenger is out, and otherwise the claimer is. The winner
    starts a new round. The next player may instead `believe`, look, and then `pass` the dice as
    they are, `keep` one to four face up and shake the rest, or `shake` all five. That player looks
    again, and must claim a higher hand. The last player in wins.

    Hands from low to high: high die, pair, two pairs, three of a kind, straight, full house, four
    of a kind, five of a kind.

    Ruling: within a category, compare the larger group, then the smaller, then the other dice from
    the top. A claim names all five dice in that order, like `claim 4 4 6 2 1`; "a pair of threes"
    is the lowest such hand. Five sixes can only be challenged. After `pass`, the dice on the table
    stay there. After `keep`, exactly the dice named are there. A claim may contradict them.
    """

    id = "confidence"
    title = "Confidence"
    seat_counts = range(2, 9)
    overridable = ("raises", "answers", "answered", "moves", "moved", "holds", "lost")

    def actions(self) -> Sequence[Action]:
        return (*all_claims(), CHALLENGE, BELIEVE, PASS, SHAKE, *all_keeps().values())

    def start(self) -> Wait:
        self.out: list[int] = []
        self.challenged: Claim | None = None
        return self.begin_round(0)

    def begin_round(self, starter: int) -> Wait:
        self.player, self.move = starter, "start"
        self.claims: list[Claim] = []
        return self.shake(())

    def shake(self, table: Faces) -> Wait:
        """Leave the dice in `table` face up, and roll the others under the cup."""
        self.table, self.cup, self.awaiting = table, Cup((), set()), "roll"
        return Roll(self.player, 5 - len(table), self.shaken, seen_by=(self.player,), tag="cup")

    def shaken(self, faces: Faces) -> Wait:
        self.cup = Cup(faces, {self.player})
        return self.ask_for_claim()

    def ask_for_claim(self) -> Wait:
        self.awaiting = "claim"
        return Choice(self.player, self.raises(), self.claimed)

    def raises(self) -> Sequence[Action]:
        """List the claims that would beat the last one."""
        return all_claims()[rank_of(self.claims[-1].hand) + 1 if self.claims else 0 :]

    def claimed(self, action: Action) -> Wait:
        self.claims.append(Claim(self.player, action.args, self.move, self.table, self.cup))
        self.player, self.awaiting = self.left(self.player), "answer"
        while self.player in self.out:
            self.player = self.left(self.player)
        return Choice(self.player, self.answers(), self.answered)

    def answers(self) -> Sequence[Action]:
        """List the player's legal answers to the last claim."""
        return (CHALLENGE, BELIEVE) if self.raises() else (CHALLENGE,)

    def answered(self, action: Action) -> Wait:
        """Carry out the player's answer."""
        if action == CHALLENGE:
            return self.lift_cup()
        self.reveal("cup", to=(self.player,))
        self.cup.seen_by |= {self.player}
        self.awaiting = "move"
        return Choice(self.player, self.moves(), self.moved)

    def moves(self) -> Sequence[Action]:
        """List what a player who has believed may do with the dice."""
        return (PASS, SHAKE, *keeps_from(self.dice))

    def moved(self, action: Action) -> Wait:
        """Carry out what the player does with the dice."""
        self.move = action.kind
        return self.ask_for_claim() if action == PASS else self.shake(action.args)

    def lift_cup(self) -> Wait:
        """Settle a challenge, and then start the next round or end the match."""
        self.reveal("cup")
        self.cup.seen_by |= {None, *range(self.seats)}
        claim = self.challenged = self.claims[-1]
        holds = self.holds(claim.hand, self.dice)
        self.say(None, "The claim {}: it was {}", "held" if holds else "failed", name_of(self.dice))
        winner, loser = (claim.seat, self.player) if holds else (self.player, claim.seat)
        self.lost(loser)
        self.spotlight()
        if len(self.out) < self.seats - 1:
            return self.begin_round(winner)
        self.player, self.awaiting = winner, "nothing"
        return Result(rank([[*self.out, winner].index(seat) for seat in range(self.seats)]))

    def holds(self, hand: Faces, dice: Faces) -> bool:
        """Return whether the five dice equal or beat the claimed `hand`."""
        return rank_of(dice) >= rank_of(hand)

    def lost(self, loser: int) -> None:
        """Put the loser of a challenge out of the match."""
        self.out.append(loser)
        self.say(loser, "went out")

    @property
    def dice(self) -> Faces:
        return self.table + self.cup.dice

    def view(self, seat: int | None) -> ConfidenceView:
        return ConfidenceView(
            player=self.player,
            awaiting=self.awaiting,
            table=self.table,
            cup=self.cup.known_to(seat),
            move=self.move,
            claims=[claim.view(seat) for claim in self.claims],
            challenged=self.challenged.view(seat) if self.challenged else None,
            out=self.out,
            seats=self.seats,
        )

    def text(self, seat: int | None, names: Sequence[str]) -> str:
        return describe(self.view(seat), names)

    def choice_prompt(self, seat: int) -> str | None:
        return prompt_for(self.awaiting, self.claims[-1] if self.claims else None)

    def action_sentence(self, seat: int, action: Action) -> str | None:
        return sentence_for(action)

    def shorthand(self, typed: str) -> str | None:
        return read_keep(typed) or read_claim(typed)
