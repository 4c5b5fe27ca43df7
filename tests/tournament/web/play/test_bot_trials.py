from croupier import Host
from croupier_tournament.web.play import bot_trials


def test_a_bot_that_is_still_preparing_is_offered_and_not_tried_again(
    write, monkeypatch, wait_until
):
    source = """
        import threading
        from croupier import Bot, hookimpl

        def prepare(ruleset):
            prepare.calls.append(ruleset)
            prepare.done.wait()

        prepare.calls, prepare.done = [], threading.Event()

        @hookimpl
        def register_bots(): return [Bot("slow", lambda turn: "hold", "pig", prepare)]
    """
    monkeypatch.setattr(bot_trials, "PATIENCE_SECONDS", 0)
    host = Host([write("slow.py", source)])
    trials, prepare = bot_trials.BotTrials(host), host.bots("slow")["pig"].prepare
    first, second = (host.ruleset("pig", seats=seats) for seats in (2, 3))
    assert trials.willing(["slow"], first) == trials.willing(["slow"], second) == ["slow"]
    assert wait_until(lambda: prepare.calls) == [first]
    prepare.done.set()
    wait_until(lambda: trials.willing(["slow"], second) and second in prepare.calls)
