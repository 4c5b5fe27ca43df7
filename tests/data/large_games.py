"""A game whose catalogue, view and extras are as large as its options say."""

from croupier import Action, Choice, Game, Result, hookimpl, option


class Bulk(Game):
    """Each seat picks twice, and they tie."""

    id = "bulk"
    picks = option(2, "How many actions there are.")
    width = option(0, "How many letters pad each action's label.")
    letters = option(0, "How many letters a seat's view has at the start.")
    growth = option(0, "How many letters the view gains with each pick.")
    extra_growth = option(0, "How many letters the extras gain with each pick.")

    def actions(self):
        return [Action("pick" + "k" * self.width, number) for number in range(self.picks)]

    def start(self):
        self.picked = -1
        return self.ask()

    def ask(self, action=None):
        self.picked += 1
        if self.picked == 4:
            return Result([1, 1])
        legal = [Action("pick" + "k" * self.width, number) for number in (0, self.picks - 1)]
        return Choice(self.picked % 2, legal, self.ask)

    def view(self, seat):
        return {"text": "" if seat is None else "x" * (self.letters + self.growth * self.picked)}

    def extras(self, seat):
        return {"more": "x" * self.extra_growth * self.picked} if self.extra_growth else {}


@hookimpl
def register_games():
    return [Bulk]
