import asyncio
from pathlib import Path

import pytest

from croupier.bots.entrant import LaunchedBot
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import parse_spec
from croupier.engine.dice import Secret
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.runner.match_runner import MatchRunner
from croupier.server.launched_bots import try_starting


@pytest.mark.slow
def test_500_launches_beside_a_live_stream_do_not_hang(host, write):
    write("bot.py", "choose = lambda turn: turn.legal[-1]")
    bots = {
        id: find_entrant(host, parse_spec(each)) for id, each in enumerate(["bot.py", "random"])
    }
    brief = LaunchedBot("brief", "", ("true",), Path.cwd())
    ruleset, settings = host.ruleset("liars-dice"), MatchSettings(move_seconds=60)

    async def run():
        runner = MatchRunner(bots, Secret.new("test"), settings, print)
        arena = runner.arena
        async with runner.running():
            for number in range(1, 51):
                launches = asyncio.create_task(try_starting([brief] * 10, settings, print))
                await arena.play([Table(number, number, ruleset, (0, 1))], (played := []).append)
                assert [match.faults for match in played] == [{}]
                assert {each.detail for each in await launches} == {"exited with code 0 at start"}
            return arena.incidents

    assert asyncio.run(run()) == []
