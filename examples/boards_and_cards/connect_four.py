"""Connect Four, with a board that a person plays on by clicking."""

from croupier import Action, Bot, Choice, Game, Grid, Result, hookimpl

HEIGHT, WIDTH = 6, 7
DROPS = [Action("drop", column) for column in range(1, WIDTH + 1)]
CELLS = [(row, column) for row in range(HEIGHT) for column in range(WIDTH)]
RUNS = [
    [(row + step * down, column + step * across) for step in range(4)]
    for row, column in CELLS
    for down, across in [(0, 1), (1, 0), (1, 1), (1, -1)]
]
LINES = [run for run in RUNS if run[-1] in CELLS]
LINES_THROUGH = {cell: [line for line in LINES if cell in line] for cell in CELLS}


def landing(rows, drop):
    """Return the cell in which a disc comes to rest."""
    column = drop.args[0] - 1
    return max(row for row in range(HEIGHT) if rows[row][column] is None), column


def completed(rows, cell, seat):
    """List the cells of every line that a disc of `seat` at `cell` completes."""
    return [
        each
        for line in LINES_THROUGH[cell]
        if all((row, column) == cell or rows[row][column] == seat for row, column in line)
        for each in line
    ]


class ConnectFour(Game):
    """Drop discs into an upright board, and be the first with four in a line.

    The board has seven columns of six cells. `drop C` lets a disc fall to the lowest free cell of
    column C. A line runs across, up or diagonally. If the board fills up, the match is drawn.
    """

    id = "connect-four"
    title = "Connect Four"

    def actions(self):
        return DROPS

    def start(self):
        self.rows = [[None] * WIDTH for _ in range(HEIGHT)]  # From the top. A disc is its seat.
        self.marked = []  # The last disc, or the winning line.
        return self.ask(0)

    def ask(self, seat):
        self.mover = seat
        legal = [drop for drop, top in zip(DROPS, self.rows[0], strict=True) if top is None]
        return Choice(seat, legal, self.dropped) if legal else Result([1, 1])

    def dropped(self, action):
        row, column = cell = landing(self.rows, action)
        self.rows[row][column] = self.mover
        line = completed(self.rows, cell, self.mover)
        self.marked = line or [cell]
        if line:
            self.say(self.mover, "made four in a line")
            return Result([1, 2] if self.mover == 0 else [2, 1])
        return self.ask(self.left(self.mover))

    def view(self, seat):
        return {"rows": self.rows, "marked": self.marked}

    def text(self, seat, names):
        lines = [" ".join({None: ".", 0: "X", 1: "O"}[disc] for disc in row) for row in self.rows]
        return "\n".join([*lines, "1 2 3 4 5 6 7", f"{names[0]} plays X, and {names[1]} plays O."])

    def choice_prompt(self, seat):
        return "Choose a column for your disc"

    def action_sentence(self, seat, action):
        return f"dropped a disc in column {action.args[0]}"


def picture(scene):
    yield Grid("", scene.view.rows, actions=[DROPS] * HEIGHT, marked=scene.view.marked)


def baseline(turn):
    """Wins or blocks where it can, sets up no win for its rival, and otherwise likes the centre."""
    rows, rival = turn.view.rows, 1 - turn.seat

    def merit(drop):
        row, column = cell = landing(rows, drop)
        wins, blocks = (bool(completed(rows, cell, seat)) for seat in (turn.seat, rival))
        is_safe = row == 0 or not completed(rows, (row - 1, column), rival)
        return wins, blocks, is_safe, len(LINES_THROUGH[cell]) + 4 * turn.rng.random()

    return max(turn.legal, key=merit)


@hookimpl
def register_games():
    return [ConnectFour]


@hookimpl
def register_pictures():
    return {ConnectFour.id: picture}


@hookimpl
def register_bots():
    return [Bot("baseline", baseline, ConnectFour.id)]
