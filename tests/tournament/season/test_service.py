import signal
from pathlib import Path

import psutil


def test_a_served_season_follows_every_change_and_survives_a_kill(
    course, croupier, write, wait_until, is_running
):
    def wait_for(**matches):
        wait_until(lambda: course.matches() == [matches])

    server = course.serve(fresh=True)
    assert sorted(server.tokens) == ["ants", "bees", "cats"]
    assert "is being served already" in croupier.refusal("season", "serve", "league.toml")
    course.upload("ants", course.bot())
    wait_for(ants=4, easy=4)

    write("roster.csv", Path("roster.csv").read_text() + "dogs,15,Student E\n")
    assert list(croupier.json("season", "token", "league.toml")["tokens"]) == ["dogs"]
    assert course.import_(dogs=course.bot(9)) == {"dogs": 1}
    wait_for(ants=8, dogs=8, easy=8)

    course.upload("bees", course.bot(12))
    children = psutil.Process(server.pid).children(recursive=True)
    server.kill()
    wait_until(lambda: not any(is_running(str(child.pid)) for child in children))
    croupier("season", "withdraw", "league.toml", "ants", "--why", "Left.")
    server = course.serve(fresh=True)
    assert server.tokens == {}
    wait_for(bees=8, dogs=8, easy=8)

    server.send_signal(signal.SIGTERM)
    assert server.wait() == 130
    assert "Traceback" not in server.log()
    assert "error" not in server.log()


def test_a_remote_bot_takes_part_and_holds_up_nobody_while_it_is_away(
    course, croupier, write, wait_until
):
    course.terms({"easy": "random", "afar": {"remote": True}})
    course.upload("ants", course.bot())
    server = course.serve()
    wait_until(lambda: course.matches() == [{"ants": 4, "easy": 4, "afar": 0}])

    write("afar.py", course.bot())
    croupier.start(
        "connect", "afar.py", "--address", server.bot_address, "--token", server.tokens["afar"]
    )
    wait_until(lambda: course.matches() == [{"ants": 8, "easy": 8, "afar": 8}])
    course.upload("bees", course.bot(9))
    wait_until(lambda: course.matches() == [{"ants": 12, "bees": 12, "easy": 12, "afar": 12}])
