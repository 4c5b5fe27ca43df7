"""Finding out which of a league's bots can be seated."""

from croupier.bots.entrant import Entrant, Output
from croupier.errors import InputError, at
from croupier.roll_call import Attendance, call_roll, prepare_bots
from croupier.text import counted, printable
from croupier_tournament import fixtures
from croupier_tournament.league import League


def take_attendance(league: League, output: Output) -> list[Attendance]:
    """Start each bot once, and make sure that enough are present for every ruleset."""
    with at(league.path):
        for ruleset in league.rulesets:
            prepare_bots(league.bots, ruleset)
        heard = zip(league.bots, call_roll(league.bots, league.terms, output), strict=True)
        present = [(bot, _with_a_game(bot, attendance, league)) for bot, attendance in heard]
        attendances = [attendance for _, attendance in present]
        fields = {each: sum(a.plays(each.game) for a in attendances) for each in league.rulesets}
        for ruleset, bots in fields.items():
            if bots < ruleset.seats:
                absent = [f"`{bot.name}` {a.absence}" for bot, a in present if a.absence]
                remedy = f"fix the others: {absent[0]}" if absent else "add bots"
                raise InputError(f"{ruleset} has only {counted(bots, 'bot')} to seat; {remedy}")
        fixtures.check_size(fields, league.meetings)
    return attendances


def _with_a_game(bot: Entrant, attendance: Attendance, league: League) -> Attendance:
    """Count a bot as absent if it plays none of the league's games."""
    games = sorted({ruleset.game for ruleset in league.rulesets})
    if attendance.absence or any(map(attendance.plays, games)):
        return attendance
    own = printable(", ".join(attendance.games), 100)
    return Attendance(absence=f"plays only {own}, and the league has {', '.join(games)}")
