import asyncio
import threading

import pytest

from chatapp.chat.pool import Share


def test_one_piece_of_work_after_another_keeps_to_one_thread(on_a_loop):
    async def threads_used():
        pages, queries, together = Share(3), Share(3), threading.Barrier(3, timeout=30)
        await asyncio.gather(*(pages.run(together.wait) for _ in range(3)))
        return {await share.run(threading.get_ident) for share in (pages, queries) * 3}

    assert len(on_a_loop(threads_used())) == 1


def test_abandoned_work_keeps_its_place_and_holds_up_no_other_share(on_a_loop):
    async def scene():
        full, other, release = Share(1), Share(1), threading.Event()
        abandoned = asyncio.create_task(full.run(lambda: release.wait(30)))
        await asyncio.sleep(0)
        abandoned.cancel()
        following = asyncio.create_task(full.run(release.is_set))
        assert not await other.run(release.is_set)
        release.set()
        return await following

    assert on_a_loop(scene())


def test_work_that_fails_gives_its_thread_back(on_a_loop):
    async def scene():
        share = Share(1)
        with pytest.raises(ZeroDivisionError):
            await share.run(lambda: 1 / 0)
        return await share.run(lambda: "next")

    assert on_a_loop(scene()) == "next"
