"""`croupier connect`, against a real server."""

import subprocess

HOLDER = "GAMES = ['pig']\ndef choose(turn):\n    return 'hold'"


def test_a_bot_practises_its_only_game_and_no_other(serve, croupier, write):
    bot, address = write("ada.py", HOLDER), serve("--move-seconds", 60).address
    done = croupier("connect", bot, "--address", address, "--matches", 6, "--set", "goal=10")
    assert "pig (goal=10, seats=2) against baseline: won" in done.stderr
    refused = croupier("connect", bot, "--address", address, "--game", "horses", code=1)
    assert "plays only pig, not horses" in refused.stderr


def test_a_bot_plays_a_league_over_tls_with_its_token(serve, croupier, league, write, require):
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([require("openssl"), *make.split(), *names.split()], check=True)
    file = league({"ada": {"remote": True}, "staff": "random"})
    server = serve(file, "--tls-cert", "cert", "--tls-key", "key")
    words = ("connect", write("ada.py", HOLDER), "--address", server.address, "--tls-cert", "cert")
    assert "needs a token" in croupier(*words, code=1).stderr
    croupier(*words, "--token", server.tokens["ada"])
    assert server.wait() == 0
    assert ["faults" in line for line in croupier.exported()] == [False] * 4
