"""A bot for two games. Try it with `croupier play liars-dice examples/bots/gambler.py you`."""

GAMES = ["pig", "liars-dice"]


def choose(turn, bluff=0.1):
    return pig(turn) if turn.ruleset.game == "pig" else liars_dice(turn, bluff)


def pig(turn):
    behind = turn.view.banks[turn.seat] < max(turn.view.banks)
    return "hold" if turn.view.turn_total >= (25 if behind else 18) else "roll"


def liars_dice(turn, bluff):
    view = turn.view
    unseen = sum(view.dice_counts) - len(view.dice)

    def surplus(quantity, face):
        """Return the expected number of dice that count toward a bid, minus its quantity."""
        counting = {face, *view.wild_faces}
        return sum(die in counting for die in view.dice) + unseen * len(counting) / 6 - quantity

    bids = [action for action in turn.legal if action.kind == "bid"][:6]
    if not bids or (view.bids and surplus(view.bids[-1].quantity, view.bids[-1].face) < -1):
        return "challenge"
    if turn.rng.random() < bluff:
        return turn.rng.choice(bids)
    return max(bids, key=lambda bid: surplus(*bid.args))
