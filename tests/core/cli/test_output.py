import json

GAME = "pig --rule noisy --set goal=10"


def test_what_a_game_prints_never_spoils_the_results(croupier, pig_rule, league, write):
    plugin = pig_rule("noisy", "def start(self): return print('noise') or super().start()")
    games = [{"id": "pig", "rules": ["noisy"], "options": {"goal": 10}}]
    league({"a": "random", "b": "random"}, games, plugins=[plugin])

    def is_kept_apart(line):
        done = croupier(*line.split(), "--json", "--plugin", plugin)
        text = croupier(*line.split(), "--plugin", plugin).stdout
        return json.loads(done.stdout) and "noise" in done.stderr and text and "noise" not in text

    assert is_kept_apart("league run league.toml")
    write("export.jsonl", croupier("replay", "export", "league.db").stdout)
    for line in (
        "league plan league.toml",
        "replay verify league.db",
        "replay show league.db 1",
        "check transcripts export.jsonl",
        f"games {GAME}",
        f"play {GAME} random random",
        f"duel {GAME} random random --matches 2",
        f"balance {GAME} --matches 2",
    ):
        assert is_kept_apart(line), line


def test_another_plugins_command_prints_its_own_results(croupier, write):
    source = """
        from croupier import hookimpl
        print("loading")
        register_commands = hookimpl(lambda: {"greet": lambda: print("hello")})
    """
    done = croupier("greet", "--plugin", write("greeter.py", source))
    assert (done.stdout, done.stderr) == ("hello\n", "loading\n")
