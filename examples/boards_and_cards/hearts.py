"""One hand of Hearts, with cards that a person picks by clicking."""

from itertools import combinations

from croupier import Action, Bot, Cards, Choice, Draw, Game, Result, Tally, hookimpl

RANKS = {rank: rank for rank in "23456789"}
RANKS |= {"T": "10", "J": "jack", "Q": "queen", "K": "king", "A": "ace"}
SUITS = {"c": "clubs", "d": "diamonds", "s": "spades", "h": "hearts"}
DECK = [rank + suit for suit in SUITS for rank in RANKS]
PENALTIES = {"Qs": 13} | {card: 1 for card in DECK if card[1] == "h"}
ALL_PENALTIES = sum(PENALTIES.values())


def of_suit(cards, suit):
    return [card for card in cards if card[1] == suit]


def in_words(card):
    return f"the {RANKS[card[0]]} of {SUITS[card[1]]}"


class Hearts(Game):
    """Avoid taking tricks with hearts or the queen of spades in them.

    Each of four players is dealt 13 cards, and must `pass` three to the left. Whoever then has the
    2 of clubs leads it. You must `play` a card of the suit that was led, if you have one. The
    highest card of that suit takes the trick, and its player leads next. Nobody may lead a heart
    until one has been played, unless they hold nothing else.

    Each heart that you take costs 1 point, and the queen of spades costs 13. If you take them all,
    everyone else loses 26 instead. A card is written as its rank and suit, like `Qs` or `Th`.

    Ruling: a match is one hand, and any card may be discarded on the first trick.
    """

    id = "hearts"
    title = "Hearts"
    seat_counts = range(4, 5)
    roll_off = 0
    rank_by = "score"
    score_range = (-ALL_PENALTIES, 0)

    def actions(self):
        passes = [Action("pass", *cards) for cards in combinations(DECK, 3)]
        return [Action("play", card) for card in DECK] + passes

    def start(self):
        self.hands, self.passes, self.played, self.trick = [], [], [], []
        self.leader, self.penalties = 0, [0] * 4
        return self.deal()

    def deal(self):
        seat, pile = len(self.hands), set(DECK).difference(*self.hands)
        return Draw(seat, 13, self.dealt, DECK, pile, seen_by=[seat])

    def dealt(self, cards):
        self.hands.append(list(cards))
        return self.deal() if len(self.hands) < 4 else self.ask_to_pass(0)

    def ask_to_pass(self, seat):
        legal = [Action("pass", *cards) for cards in combinations(self.hands[seat], 3)]
        return Choice(seat, legal, self.passed, seen_by=[seat], tag=seat)

    def passed(self, action):
        self.passes.append(action.args)
        if len(self.passes) < 4:
            return self.ask_to_pass(len(self.passes))
        for seat, hand in enumerate(self.hands):
            self.reveal(seat, to=[self.left(seat)])
            new_hand = set(hand).difference(self.passes[seat]).union(self.passes[seat - 1])
            hand[:] = sorted(new_hand, key=DECK.index)
        self.leader = next(seat for seat, hand in enumerate(self.hands) if "2c" in hand)
        return self.ask_to_play(["2c"])

    @property
    def player(self):
        return (self.leader + len(self.trick)) % 4

    def ask_to_play(self, cards):
        return Choice(self.player, [Action("play", card) for card in cards], self.laid)

    def playable(self):
        hand = self.hands[self.player]
        if self.trick:
            return of_suit(hand, self.trick[0][1]) or hand
        hearts = [] if of_suit(self.played, "h") else of_suit(hand, "h")
        return [card for card in hand if card not in hearts] or hand

    def laid(self, action):
        [card] = action.args
        self.hands[self.player].remove(card)
        self.trick.append(card)
        self.played.append(card)
        if len(self.trick) == 4:
            self.take_trick()
        return self.ask_to_play(self.playable()) if any(self.hands) else self.finish()

    def take_trick(self):
        best = max(of_suit(self.trick, self.trick[0][1]), key=DECK.index)
        taker = (self.leader + self.trick.index(best)) % 4
        cost = sum(PENALTIES.get(card, 0) for card in self.trick)
        self.penalties[taker] += cost
        self.say(taker, "took the trick, which cost {}", cost or "nothing")
        self.spotlight()
        self.leader, self.trick = taker, []

    def finish(self):
        if ALL_PENALTIES in self.penalties:
            self.say(self.penalties.index(ALL_PENALTIES), "took every penalty, and shot the moon")
            return Result.by_score([each - ALL_PENALTIES for each in self.penalties])
        return Result.by_score(self.scores())

    def scores(self):
        return [-each for each in self.penalties]

    def view(self, seat):
        return {
            "hand": self.hands[seat] if seat in range(len(self.hands)) else [],
            "hand_sizes": [len(hand) for hand in self.hands],
            "leader": self.leader if self.played else None,
            "trick": self.trick,
            "played": self.played,
            "penalties": self.penalties,
        }

    def choice_prompt(self, seat):
        if len(self.passes) < 4:
            return f"Pick three cards to pass to <seat {self.left(seat)}>"
        if not self.trick:
            return "Lead a card"
        suit = self.trick[0][1]
        return f"Follow with {SUITS[suit]}" if of_suit(self.hands[seat], suit) else "Play any card"

    def action_sentence(self, seat, action):
        if action.kind == "pass":
            return f"passed {' '.join(action.args)} to <seat {self.left(seat)}>"
        return f"{'played' if self.trick else 'led'} {in_words(action.args[0])}"


def picture(scene):
    view = scene.view
    for place, card in enumerate(view.trick):
        yield Cards(scene.names[(view.leader + place) % 4], [card], marked=PENALTIES)
    for seat, size in enumerate(view.hand_sizes):
        known = view.hand if seat == scene.seat else []
        yield Cards("", known, hidden=size - len(known), seat=seat, playable=True)
        yield Tally("Penalties", view.penalties[seat], seat=seat)


def baseline(turn):
    """Passes and discards its most dangerous cards, and ducks under a trick where it can."""
    trick = turn.view.trick

    def danger(action):
        return sum(list(RANKS).index(card[0]) + PENALTIES.get(card, 0) for card in action.args)

    if turn.legal[0].kind == "pass" or (trick and not of_suit(turn.view.hand, trick[0][1])):
        return max(turn.legal, key=danger)
    to_beat = max(map(DECK.index, of_suit(trick, trick[0][1]))) if trick else -1
    ducks = [action for action in turn.legal if DECK.index(action.args[0]) < to_beat]
    return max(ducks, key=danger) if ducks else min(turn.legal, key=danger)


@hookimpl
def register_games():
    return [Hearts]


@hookimpl
def register_pictures():
    return {Hearts.id: picture}


@hookimpl
def register_bots():
    return [Bot("baseline", baseline, Hearts.id)]
