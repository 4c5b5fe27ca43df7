"""Taking the best bots of an earlier league or season into a final."""

import shutil
from pathlib import Path

import pytest

from croupier_tournament.standings.upsets import upset_chance
from croupier_tournament.store.queries import Store

HOLDER = "def choose(turn): return 'hold' if turn.view.turn_total >= {} else 'roll'\n"
FINAL = ("league", "run", "final.toml")


@pytest.fixture
def final(league):
    """Write final.toml, and leave the qualifier's league.toml as it was."""

    def final(top, bots=None, source="league.db", without=(), **keys):
        kept = Path("league.toml").read_bytes()
        qualify = {"from": source, "top": top, "without": without}
        keys = {"format": "knockout", "best_of": 3, "qualify": qualify} | keys
        league(bots or {}, **keys).rename("final.toml")
        Path("league.toml").write_bytes(kept)

    return final


def versions(db):
    with Store.reading(Path(db)) as store:
        return {bot.name: bot.fingerprint for bot in store.bots().values() if bot.entered}


def seeds(document):
    return [
        row["bot"] for row in sorted(document["games"][0]["standings"], key=lambda r: r["seed"])
    ]


def test_a_final_has_the_versions_that_qualified_seeded_by_their_ranks(
    croupier, league, write, final
):
    write("ada.py", HOLDER.format(20))
    write("bo.py", HOLDER.format(1))
    bots = {"ada": "ada.py", "bo": {"use": "bo.py", "trusted": True}, "cy": "hold-at:limit=9"}
    qualifier = croupier.json("league", "run", league(bots | {"di": "random"}, meetings=60))
    rows = qualifier["games"][0]["standings"][:3]
    write("ada.py", "raise SystemExit('changed after the qualifier')")
    final(3, {"guest": "random", rows[0]["bot"]: "random"})

    result = croupier.json(*FINAL)

    assert seeds(result) == [*(row["bot"] for row in rows), "guest"]
    assert versions("final.db").items() - versions("league.db").items() == {
        ("guest", versions("final.db")["guest"])
    }
    assert not any(row["faults"] for row in result["games"][0]["standings"])
    with_guest, without = result["games"][0]["series"][:2]
    assert (with_guest["upset_chance"], without["favourite"]) == (None, rows[1]["bot"])
    expected = upset_chance([rows[1]["rating"], rows[2]["rating"]], 3, "wins")
    assert without["upset_chance"] == pytest.approx(expected)


def test_a_final_keeps_its_field_when_the_qualifier_plays_on(croupier, league, final):
    bots = {"a": "hold-at:limit=2", "b": "hold-at:limit=3", "c": "hold-at:limit=1"}
    croupier("league", "run", league(bots))
    final(2)
    first = croupier.json(*FINAL)
    croupier("league", "run", league({"d": "baseline", "e": "baseline"}))
    assert croupier.json(*FINAL)["games"] == first["games"]


def test_staff_and_bots_that_are_passed_over_do_not_qualify(croupier, league, final):
    bots = dict.fromkeys(["a", "b", "c", "staff"], "baseline")
    croupier("league", "run", league(bots, against=["staff"]))
    final(2, without=["b"], format="round-robin", best_of=1)
    assert "has no `best_of`" in croupier.refusal(*FINAL)
    final(3, without=["b"])
    assert "league.db has only 2 bots to take; lower `top`" in croupier.refusal(*FINAL)
    final(2, without=["b"])
    assert sorted(seeds(croupier.json(*FINAL))) == ["a", "c"]


def test_a_version_that_is_gone_is_never_replaced_by_another(croupier, league, write, final):
    write("ada.py", HOLDER.format(20))
    croupier("league", "run", league({"ada": "ada.py", "bo": "random"}))
    shutil.rmtree("league.bots")
    final(2)
    assert "bot `ada`: league.bots has no copy of it" in croupier(*FINAL, code=2).stderr
    final(2, {"ada": "ada.py"})
    write("ada.py", HOLDER.format(21))
    assert "bot `ada` has changed since it qualified" in croupier(*FINAL, code=2).stderr
    write("ada.py", HOLDER.format(20))
    croupier(*FINAL)
    assert versions("final.db") == versions("league.db")


def test_a_league_of_the_first_format_can_be_a_qualifier(croupier, data, write):
    shutil.copytree(data / "format-1-submissions", ".", dirs_exist_ok=True)
    keys = 'format = "knockout"\nqualify = { from = "league.db", top = 2 }\n'
    write("final.toml", keys + Path("league.toml").read_text())
    assert len(seeds(croupier.json(*FINAL))) == 2
    assert versions("final.db").items() < versions("league.db").items()


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('qualify = "autumn.db"', "line 1: write it like `qualify = { from"),
        (
            'qualify = { form = "a.db", top = 2 }',
            "line 1: unknown key `form`; did you mean `from`?",
        ),
        ('qualify = { from = "a.db" }', "line 1: `top` is missing"),
        ('qualify = { from = "a.db", top = 2 }', "`qualify`: a.db: no such file"),
        ('qualify = { from = "final.db", top = 2 }', "this league's own database"),
        ('[qualify]\nfrom = "final.toml"\ntop = 2', "final.toml is not a league database"),
    ],
)
def test_a_mistake_in_the_key_is_named(croupier, write, line, complaint):
    write("final.toml", f'{line}\n[[game]]\nid = "pig"\n')
    assert complaint in croupier.refusal(*FINAL)


def test_remote_bots_play_a_served_final_with_their_old_tokens(
    croupier, league, final, serve, dial, threads
):
    def play_out(server, tokens):
        for each in [threads.submit(dial(server, token=token).play) for token in tokens]:
            each.result()
        assert server.wait() == 0

    games, remote = [{"id": "liars-dice"}], {"remote": True}
    first = serve(league({"a": remote, "b": remote, "c": "baseline", "d": "random"}, games))
    play_out(first, first.tokens.values())
    final(4, games=games)
    assert "is remote; use `croupier serve" in croupier(*FINAL, code=2).stderr
    second = serve("final.toml")
    assert second.tokens == {}
    play_out(second, first.tokens.values())
    [game] = croupier.json("league", "standings", "final.db")["games"]
    assert [(row["rank"], row["faults"]) for row in game["standings"]] == [
        (n, 0) for n in (1, 2, 3, 4)
    ]
    assert croupier.json("replay", "verify", "final.db")["failed"] == 0


def test_a_served_final_goes_on_without_a_remote_bot_that_is_withdrawn(
    croupier, league, final, serve, dial
):
    games = [{"id": "liars-dice"}]
    first = serve(league({"a": {"remote": True}, "b": "random"}, games))
    dial(first, token=first.tokens["a"]).play()
    assert first.wait() == 0
    final(2, games=games)
    (waiting := serve("final.toml")).kill()
    waiting.wait()
    final(2, games=games, withdrawn=["a"])
    croupier("serve", "final.toml", "--port", 0)
    [game] = croupier.json("league", "standings", "final.db")["games"]
    assert [(row["bot"], row["faults"]) for row in game["standings"]] == [("b", 0), ("a", 2)]


def test_a_season_and_its_marked_final_both_supply_their_teams_versions(course, croupier, final):
    course.import_(ants=course.bot(20), bees=course.bot(10))
    course.run()
    croupier("season", "final", "league.toml", "--workers", 1, "--out", "out")
    course.import_(ants=course.bot(15))
    course.run()
    for source in ("league.db", "out/final.db"):
        final(3, source=source)
        db = f"after-{Path(source).name}"
        result = croupier.json(*FINAL, "--db", db)
        assert versions(db) == versions(source)
        assert not any(row["faults"] for row in result["games"][0]["standings"])
    assert versions("after-league.db")["ants"] != versions("after-final.db")["ants"]
