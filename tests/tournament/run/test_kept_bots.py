"""How often a league launches its bots, and that none lives to see a deal twice."""

from collections import Counter
from pathlib import Path

import pytest

BOT = """
    print("started")
    seeds = set()

    def choose(turn, n):
        assert turn.seed not in seeds, "has seen this deal"
        seeds.add(turn.seed)
        return turn.rng.choice(turn.legal)

    import atexit
    atexit.register(print, "exited")
"""


def printed(word):
    return sum(log.read_text().count(word) for log in Path("league.logs").glob("*.log"))


@pytest.fixture
def field(league, write):
    def field(bots, seats=2, **keys):
        write("bot.py", BOT)
        use = "bot.py:n=" + "|".join(map(str, range(bots)))
        return league({"a": use}, [{"id": "pig", "seats": seats, "options": {"goal": 50}}], **keys)

    return field


@pytest.mark.parametrize("workers", [1, 2])
def test_bots_stay_alive_from_block_to_block(croupier, field, monkeypatch, workers):
    monkeypatch.setattr("croupier_tournament.run.block_queue.BLOCK_MATCHES", 10)
    monkeypatch.setattr("croupier_tournament.run.workers.coordinator.BLOCK_MATCHES", 10)
    monkeypatch.setattr("croupier_tournament.run.workers.share.usable_cores", lambda: 2)
    assert croupier.json("league", "run", field(2, meetings=400), "--workers", workers)["played"]
    assert (printed("started"), printed("exited")) == (2 + 2 * workers, 2 * workers)


def test_bots_stay_alive_through_the_rounds_of_a_knockout(croupier, field):
    croupier("league", "run", field(3, format="knockout"), "--workers", 1)
    assert printed("started") == 3 + 3


@pytest.mark.parametrize("workers", [1, 2])
def test_no_process_lives_to_see_a_repeated_deal(croupier, field, workers):
    file = field(2, meetings=20, repeat_deals=True)
    [game] = croupier.json("league", "run", file, "--workers", workers)["games"]
    assert [(row["matches"], row["faults"]) for row in game["standings"]] == [(20, 0)] * 2


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "most"), [(2, 11), (3, 24)])
def test_a_field_beyond_processes_has_few_launches_and_the_same_matches(
    croupier, field, seats, most
):
    file = field(7, seats, meetings=2, processes=5)
    planned = croupier.json("league", "plan", file)["launches"]
    before = printed("started")
    croupier("league", "run", file, "--workers", 1)
    launches = printed("started") - before
    assert 7 < launches - 7 <= most
    assert planned == pytest.approx(launches, rel=0.15)
    croupier("league", "run", field(7, seats, meetings=2), "--db", "roomy.db", "--workers", 1)
    assert croupier.exported() == croupier.exported("roomy.db")
    logs = Counter(log.read_text().count("started") for log in Path("roomy.logs").glob("*.log"))
    assert logs == {2: 7}
