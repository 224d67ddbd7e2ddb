from contextlib import asynccontextmanager

import attrs
import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st
from trio.testing import MockClock, wait_all_tasks_blocked

from orvima.actors import Actor, Broken, GaveUp, RestartLimit, open_supervisor
from orvima.errors import OrvimaError


class Worker(Actor):
    def __init__(self, name="worker", log=None, capacity=64):
        super().__init__(name, capacity)
        self.log = [] if log is None else log

    @asynccontextmanager
    async def open(self):
        self.log.append(f"{self.name} up")
        try:
            yield self.log
        finally:
            with trio.CancelScope(shield=True):
                await trio.sleep(1)
            self.log.append(f"{self.name} down")


@attrs.frozen
class Work:
    name: str
    seconds: float = 0
    error: Exception | None = None

    async def handle(self, log):
        await trio.sleep(self.seconds)
        if self.error:
            raise self.error
        log.append(self.name)
        return self.name


async def outcome(actor, message, results=None):
    try:
        result = await actor.ask(message)
    except OrvimaError as error:
        result = error.code
    if results is not None:
        results[message.name] = result
    return result


async def queue(nursery, actor, messages):
    results = {}
    for message in messages:
        nursery.start_soon(outcome, actor, message, results)
        await wait_all_tasks_blocked()
    return results


async def test_requests_are_handled_in_turn(autojump_clock):
    async with open_supervisor() as supervisor, trio.open_nursery() as nursery:
        worker = supervisor.start(Worker())
        results = await queue(nursery, worker, [Work("slow", 5), Work("quick")])
    assert results == {"slow": "slow", "quick": "quick"}
    assert worker.log == ["worker up", "slow", "quick", "worker down"]


async def test_a_callers_cancellation_reaches_the_handler_and_the_queue(autojump_clock):
    async with open_supervisor() as supervisor:
        worker = supervisor.start(Worker())
        with trio.move_on_after(1):
            async with trio.open_nursery() as nursery:
                await queue(nursery, worker, [Work("running", 100), Work("queued")])
        assert await worker.ask(Work("next")) == "next"
        assert (trio.current_time(), worker.log) == (1, ["worker up", "next"])


async def test_an_expected_failure_is_a_reply_and_no_crash(autojump_clock):
    async with open_supervisor() as supervisor:
        worker = supervisor.start(Worker())
        wrapped = ExceptionGroup("nursery", [OrvimaError("not_found", "No.")])
        assert await outcome(worker, Work("a", error=wrapped)) == "not_found"
        await worker.ask(Work("b"))
        assert worker.log == ["worker up", "b"]


@pytest.mark.parametrize(("error", "code"), [(ZeroDivisionError(), "crashed"), (Broken("timeout", "Hung."), "timeout")])
async def test_a_crash_fails_all_that_wait_and_replays_nothing(autojump_clock, error, code):
    async with open_supervisor() as supervisor:
        worker, bystander = supervisor.start(Worker(capacity=1)), supervisor.start(Worker("bystander"))
        async with trio.open_nursery() as nursery:
            results = await queue(nursery, worker, [Work("bad", 1, error), Work("queued"), Work("blocked")])
        assert results == dict.fromkeys(["bad", "queued", "blocked"], code)
        await worker.ask(Work("after"))
        assert worker.log == ["worker up", "worker down", "worker up", "after"]
        assert bystander.log == ["bystander up"]


async def test_past_its_budget_an_actor_ends_alone(autojump_clock):
    async with open_supervisor(RestartLimit(restarts=2, seconds=30)) as supervisor:
        worker = supervisor.start(Worker())
        for _ in range(6):  # Crashes far apart are forgiven.
            await outcome(worker, Work("bad", 20, ValueError()))
        assert supervisor.running(worker)
        for _ in range(3):
            await outcome(worker, Work("bad", 0, ValueError()))
        assert not supervisor.running(worker)
        assert await outcome(worker, Work("late")) == "crashed"


async def test_an_actor_that_is_retried_refuses_at_once_until_it_is_back(autojump_clock):
    class Flaky(Worker):
        def open(self):
            if trio.current_time() < 60:
                raise OrvimaError("timeout", "The disk does not answer.")
            return super().open()

    async with open_supervisor() as supervisor:
        worker = supervisor.start(Flaky(), "retry")
        await trio.sleep(30)
        assert (await outcome(worker, Work("early")), trio.current_time()) == ("timeout", 30)
        await trio.sleep(30 + RestartLimit().longest_backoff + 0.1)
        assert await outcome(worker, Work("late")) == "late"


async def test_a_vital_actor_takes_its_supervisor_down_in_order(autojump_clock):
    log = []
    with pytest.RaisesGroup(GaveUp):
        async with open_supervisor(RestartLimit(restarts=0)) as supervisor:
            supervisor.start(Worker("first", log))
            await outcome(supervisor.start(Worker("vital", log), "escalate"), Work("bad", error=ValueError()))
            await trio.sleep_forever()
    assert log[-2:] == ["vital down", "first down"]


async def test_shutdown_is_in_reverse_order_even_when_cancelled(autojump_clock):
    log = []
    with trio.move_on_after(1):
        async with open_supervisor() as supervisor:
            for name in "abc":
                supervisor.start(Worker(name, log))
            await trio.sleep_forever()
    assert (log[3:], trio.current_time()) == (["c down", "b down", "a down"], 4)


async def test_stopping_wakes_callers_and_a_notice_never_blocks(autojump_clock):
    async with open_supervisor() as supervisor, trio.open_nursery() as nursery:
        worker = supervisor.start(Worker(capacity=1))
        results = await queue(nursery, worker, [Work("running", 100), Work("queued")])
        assert worker.mailbox.tell(Work("notice")) is False
        await supervisor.stop(worker)
    assert results == {"running": "unavailable", "queued": "unavailable"}


SECONDS = st.integers(0, 4)


@given(st.lists(st.tuples(SECONDS, SECONDS, SECONDS, st.booleans()), max_size=12), st.integers(0, 12))
def test_every_caller_gets_one_true_answer_whatever_happens(calls, stop_at):
    async def caller(worker, number, start, work, patience, crashes, results):
        await trio.sleep(start)
        results[number] = "left"
        # No two moments are the same, or work could end just as its caller leaves.
        with trio.move_on_after(patience + 0.501 + number / 1000 if patience else float("inf")):
            results[number] = await outcome(worker, Work(str(number), work, ValueError() if crashes else None))

    async def main():
        results = {}
        with trio.fail_after(1000):
            async with open_supervisor() as supervisor, trio.open_nursery() as nursery:
                worker = supervisor.start(Worker(capacity=2))
                for number, call in enumerate(calls):
                    nursery.start_soon(caller, worker, number, *call, results)
                await trio.sleep(stop_at + 0.27)
                await supervisor.stop(worker)
        for number, result in results.items():
            assert worker.log.count(str(number)) == (result == str(number))

    trio.run(main, clock=MockClock(autojump_threshold=0))
