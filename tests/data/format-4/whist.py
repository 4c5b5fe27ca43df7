from croupier import Action, Bot, Choice, Game, Result, Roll, hookimpl


class Whist(Game):
    """Tiny partnership whist: 20 cards in two suits, seats 0 and 2 against 1 and 3."""

    id = "whist"
    seat_counts = (4,)
    partnerships = ((0, 2), (1, 3))

    def actions(self):
        return [Action("play", c) for c in range(1, 21)]

    def start(self):
        self.pile, self.hands, self.trick, self.tricks, self.seat = (
            list(range(1, 21)),
            [[], [], [], []],
            [],
            [0, 0],
            0,
        )
        return self.deal()

    def deal(self):
        seat = len(self.pile) % 4
        return (
            Roll(seat, 1, self.dealt, sides=list(self.pile), seen_by=[seat])
            if self.pile
            else self.ask()
        )

    def dealt(self, faces):
        self.hands[len(self.pile) % 4].append(faces[0])
        self.pile.remove(faces[0])
        return self.deal()

    def ask(self):
        hand = self.hands[self.seat]
        cards = [c for c in hand if self.trick and c % 2 == self.trick[0] % 2] or hand
        return Choice(self.seat, [Action("play", c) for c in cards], self.laid)

    def laid(self, action):
        self.hands[self.seat].remove(action.args[0])
        self.trick.append(action.args[0])
        self.seat = self.left(self.seat)
        if len(self.trick) == 4:
            self.seat = (
                self.seat
                + self.trick.index(max(c for c in self.trick if c % 2 == self.trick[0] % 2))
            ) % 4
            self.tricks[self.seat % 2] += 1
            self.trick = []
        return self.ask() if sum(self.tricks) < 5 else Result.by_score(self.tricks * 2)

    def view(self, seat):
        return {
            "hand": [] if seat is None else self.hands[seat],
            "trick": self.trick,
            "tricks": self.tricks,
        }


def baseline(turn):
    """Wins the trick cheaply unless partner has it."""
    trick, cards = turn.view.trick, sorted(a.args[0] for a in turn.legal)
    if not trick:
        return f"play {cards[-1]}"
    best = max(c for c in trick if c % 2 == trick[0] % 2)
    over = [c for c in cards if c > best and c % 2 == best % 2]
    return f"play {over[0] if over and trick.index(best) != len(trick) - 2 else cards[0]}"


@hookimpl
def register_games():
    return [Whist]


@hookimpl
def register_bots():
    return [Bot("baseline", baseline, "whist")]
