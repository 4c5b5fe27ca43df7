"""Starts and exits are spread out, and a slow one holds up no other."""

import asyncio

from croupier.server.throttle import Throttle


async def most_at_once(throttle, count):
    inside, most = 0, 0

    async def visit():
        nonlocal inside, most
        async with throttle.place():
            inside += 1
            most = max(most, inside)
            await asyncio.sleep(0)
            inside -= 1

    await asyncio.gather(*(visit() for _ in range(count)))
    return most


def test_only_as_many_go_at_once_as_there_are_places():
    assert asyncio.run(most_at_once(Throttle(3, usual_seconds=600), 20)) == 3


def test_one_that_overstays_loses_its_place_and_does_not_free_a_second():
    async def overstay():
        throttle = Throttle(1, usual_seconds=0.5)
        async with throttle.place():
            during = await most_at_once(throttle, 5)
        return during, await most_at_once(throttle, 5)

    assert asyncio.run(overstay()) == (1, 1)
