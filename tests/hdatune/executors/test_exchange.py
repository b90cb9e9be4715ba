"""The Exchange as a plain object, without a Ray to run it."""

import asyncio

from hdatune.executors.ray_tune.exchange import Exchange, Load
from hdatune.executors.ray_tune.messages import Answer


def test_workers_follow_the_latest_search_in_whatever_order_the_calls_arrive():
    async def scene():
        exchange, ready = Exchange(), Answer("worker", 3, "node", 1, None)
        await exchange.begin(Load(3, "fitter"))
        await exchange.begin(Load(2, None))
        assert await exchange.swap(ready._replace(search=0)) == Load(3, "fitter")
        for order, expected in ((exchange.assign({"worker": b"batch"}), b"batch"), (exchange.begin(rest), rest)):
            waiting = asyncio.create_task(exchange.swap(ready))
            assert await exchange.collect() == [ready]
            await order
            assert await waiting == expected

    rest = Load(4, None)
    asyncio.run(asyncio.wait_for(scene(), 60))
