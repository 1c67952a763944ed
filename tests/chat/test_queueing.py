import asyncio

from chatapp.chat.queueing import Queue, Rank


def test_work_goes_one_at_a_time_by_rank_and_then_by_arrival(on_a_loop):
    queue, log = Queue(head_start=60), []

    async def work(name, rank):
        async with queue.turn(rank):
            log.append(name)
            await asyncio.sleep(0)
            log.append(name)

    async def burst():
        ranks = [Rank.USUAL, Rank.USUAL, Rank.URGENT, Rank.USUAL, Rank.URGENT]
        await asyncio.gather(*map(work, "abcde", ranks, strict=True))

    on_a_loop(burst())
    assert "".join(log) == "aacceebbdd"
    assert not queue.is_busy


def test_slow_work_holds_no_one_up(on_a_loop):
    queue = Queue(head_start=0.001)

    async def overtake():
        async with queue.turn(Rank.URGENT), queue.turn(Rank.USUAL):
            return "both ran"

    assert on_a_loop(overtake()) == "both ran"


def test_no_more_go_abreast_than_are_allowed(on_a_loop):
    queue, running, most = Queue(head_start=60, abreast=2), set(), []

    async def work(number):
        async with queue.turn(Rank.USUAL):
            running.add(number)
            await asyncio.sleep(0)
            most.append(len(running))
            running.remove(number)

    async def burst():
        await asyncio.gather(*map(work, range(7)))

    on_a_loop(burst())
    assert max(most) == 2 and len(most) == 7


def test_a_lull_comes_when_the_queue_empties_or_its_time_is_up(on_a_loop):
    queue, log = Queue(head_start=60), []

    async def work(name, gate):
        async with queue.turn(Rank.USUAL):
            await gate.wait()
            log.append(name)

    async def rest(name, longest):
        await queue.lull(longest)
        log.append(name)

    async def burst():
        gate = asyncio.Event()
        await rest("idle", 60)
        others = asyncio.gather(work("a", gate), work("b", gate), rest("patient", 60))
        await asyncio.sleep(0)
        await rest("impatient", 0.001)
        gate.set()
        await others

    on_a_loop(burst())
    assert log == ["idle", "impatient", "a", "b", "patient"]


def test_work_that_fails_or_is_cancelled_gives_up_its_place(on_a_loop):
    queue = Queue(head_start=60)

    async def work(number):
        async with queue.turn(Rank.USUAL):
            await asyncio.sleep(0)
            return 6 // number

    async def burst():
        tasks = [asyncio.create_task(work(number)) for number in (1, 0, 2, 3)]
        await asyncio.sleep(0)
        tasks[0].cancel()
        tasks[2].cancel()
        return await asyncio.gather(*tasks, return_exceptions=True)

    *ended, last = on_a_loop(burst())
    assert list(map(type, ended)) == [
        asyncio.CancelledError,
        ZeroDivisionError,
        asyncio.CancelledError,
    ]
    assert last == 2
