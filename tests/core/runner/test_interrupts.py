"""Ctrl-C at chosen places in and around an event loop."""

import asyncio
import inspect
import signal
import sys
import threading
from contextlib import closing
from itertools import count

import pytest

from croupier.runner.event_loop import EventLoop, notebook_safe, run_async

pytestmark = pytest.mark.usefixtures("interruptible")


def ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def test_an_interrupt_at_any_call_lets_every_task_clean_up_in_order(caplog):
    async def answer(asked, answered, events):
        try:
            events.append("began")
            while await asked.wait():
                asked.clear()
                answered.set()
        finally:
            events.append("ended")

    async def ask(events, profiler):
        asked, answered = asyncio.Event(), asyncio.Event()
        try:
            async with asyncio.TaskGroup() as group:
                task = group.create_task(answer(asked, answered, events))
                await asyncio.sleep(0)
                sys.setprofile(profiler)
                for _ in range(2):
                    asked.set()
                    await answered.wait()
                    answered.clear()
                task.cancel()
        finally:
            sys.setprofile(None)
            events.append("left the group")

    def is_interrupted_at(call):
        calls, events = count(), []

        def profiler(frame, event, argument):
            # Python looks for signals as a function begins, and after it has called one in C.
            begins = event == "call" and not frame.f_code.co_flags & inspect.CO_COROUTINE
            if (begins or event == "c_return") and next(calls) == call:
                ctrl_c()

        with closing(EventLoop()) as loop:
            try:
                loop.run(ask(events, profiler))
            except KeyboardInterrupt:
                assert events == ["began", "ended", "left the group"]
                assert loop.run(asyncio.sleep(0, "the loop still works")) == "the loop still works"
                return True
        assert next(calls) <= call, "the interrupt was lost"
        return False

    assert next(call for call in count() if not is_interrupted_at(call)) > 50
    assert caplog.text == ""
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_the_main_task_is_interrupted_without_waiting_for_an_await():
    async def think():
        with pytest.raises(KeyboardInterrupt):
            ctrl_c()
        return "interrupted at once"

    assert run_async(think()) == "interrupted at once"


def test_a_second_interrupt_stops_a_task_that_never_awaits():
    survived = []

    async def stuck():
        for number in (1, 2):
            ctrl_c()
            survived.append(number)

    async def main():
        await asyncio.create_task(stuck())

    with pytest.raises(KeyboardInterrupt):
        run_async(main())
    assert survived == [1]


def test_a_handler_that_ignores_the_signal_still_does():
    async def main():
        asyncio.get_running_loop().call_soon(ctrl_c)
        return await asyncio.sleep(0.01, "finished")

    signal.signal(signal.SIGINT, lambda *_: None)
    assert run_async(main()) == "finished"


def test_interrupting_a_cell_cancels_a_loop_that_is_waiting(in_a_notebook):
    events = []

    async def wait_for_ever():
        try:
            asyncio.get_running_loop().call_soon(ctrl_c)
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0)
            events.append("cleaned up")

    with pytest.raises(KeyboardInterrupt):
        in_a_notebook(notebook_safe(lambda: run_async(wait_for_ever())))
    assert events == ["cleaned up"]


@pytest.mark.slow
@pytest.mark.parametrize("nth", range(4))
def test_a_league_stops_cleanly_when_ctrl_c_comes_in_a_callback(
    croupier_process, league, write, nth
):
    source = f"""
        import itertools, signal, sys
        from croupier import hookimpl

        wakings = itertools.count()

        def profiler(frame, event, argument):
            # Only compiled code, such as gRPC's, has no frame between these two.
            names = frame.f_code.co_name, frame.f_back.f_code.co_name
            if event == "call" and names == ("call_soon", "_run") and next(wakings) == {nth}:
                sys.setprofile(None)
                signal.raise_signal(signal.SIGINT)

        @hookimpl
        def match_finished(replay):
            if replay.match == 1:
                sys.setprofile(profiler)
    """
    write("ada.py", "def choose(turn): return turn.legal[-1]")
    file = league({"ada": "ada.py", "base": "baseline"}, meetings=2000)
    plugin = write("stop.py", source)
    done = croupier_process("league", "run", file, "--workers", 1, "--plugin", plugin, code=130)
    assert "interrupted; run again to carry on" in done.stderr
