from croupier import Action, Bot, Choice, Game, Result, Roll, hookimpl

JACK, QUEEN, KING = DECK = (1, 2, 3)
CHECK, BET, CALL, FOLD = map(Action, ["check", "bet", "call", "fold"])


class KuhnPoker(Game):
    """Poker with three cards, one each, and one bet.

    Both put a chip in the pot, and draw a card in secret: jack (1), queen (2) or king (3). In turn
    you `check` or `bet` one more chip. Facing a bet, you `call` or `fold`. After a call or two
    checks, the higher card takes the pot. Your score is the chips that you won or lost.
    """

    id = "kuhn-poker"
    title = "Kuhn poker"
    rank_by = "score"
    score_range = (-2, 2)

    def actions(self):
        return [CHECK, BET, CALL, FOLD]

    def start(self):
        self.cards, self.betting = [], []
        return self.deal()

    def deal(self):
        seat = len(self.cards)
        pile = [card for card in DECK if card not in self.cards]
        return Roll(seat, 1, self.dealt, sides=pile, seen_by=[seat], tag=seat)

    def dealt(self, faces):
        self.cards.append(faces[0])
        return self.deal() if len(self.cards) < 2 else self.ask(0)

    def ask(self, seat):
        return Choice(seat, [CALL, FOLD] if BET in self.betting else [CHECK, BET], self.acted)

    def acted(self, action):
        other = self.left(len(self.betting))
        self.betting.append(action)
        if action == FOLD:
            return self.pay(other, 1)
        if action == CALL or self.betting == [CHECK, CHECK]:
            self.reveal(0)
            self.reveal(1)
            return self.pay(self.cards.index(max(self.cards)), 2 if action == CALL else 1)
        return self.ask(other)

    def pay(self, winner, chips):
        self.say(winner, "won {}", chips)
        return Result.by_score([chips if seat == winner else -chips for seat in (0, 1)])

    def view(self, seat):
        card = self.cards[seat] if seat in range(len(self.cards)) else None
        return {"card": card, "betting": self.betting}


def baseline(turn):
    """Plays an equilibrium, which nobody can beat over both seats."""
    card, betting = turn.view.card, turn.view.betting
    now_and_then = turn.rng.random() < 1 / 3
    if BET in betting:
        return CALL if card == KING or (card == QUEEN and now_and_then) else FOLD
    return BET if betting and (card == KING or (card == JACK and now_and_then)) else CHECK


@hookimpl
def register_games():
    return [KuhnPoker]


@hookimpl
def register_bots():
    return [Bot("baseline", baseline, KuhnPoker.id)]
