"""Runs `orvima bench` on a runtime in this process, with a temporary home."""

import fnmatch
import tempfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from pathlib import Path

import attrs
import trio

from orvima.agent.trials import miniwob
from orvima.agent.trials.acme import TASKS
from orvima.agent.trials.runner import AcmeTrial, Contender, Trial, facts_of, run_trials, summary
from orvima.cdp.discovery import find_browser
from orvima.demo import ORIGIN
from orvima.demo.simulator.pool import Simulator
from orvima.demo.site.exchange import Server
from orvima.demo.site.server import serving, serving_folder
from orvima.errors import OrvimaError, Reply
from orvima.hub.runtime import Runtime, open_runtime
from orvima.session.dispatcher import Dispatcher
from orvima.settings import Settings


@attrs.frozen
class Plan:
    contender: Contender
    suite: str = "acme"
    # Names or patterns; none means all.
    tasks: Sequence[str] = ()
    seeds: Sequence[int] = (1,)
    jobs: int = 4
    real: bool = False


@attrs.frozen
class _Sessions:
    runtime: Runtime
    settings: Settings
    real: bool

    def session(self) -> AbstractAsyncContextManager[Dispatcher]:
        return self.runtime.session(self.settings)

    @asynccontextmanager
    async def session_at(self, site: Server) -> AsyncIterator[tuple[Dispatcher, str]]:
        if self.real:
            async with serving(site) as origin, self.runtime.session(_confined(self.settings, origin)) as dispatcher:
                yield dispatcher, origin
            return
        supervisor = self.runtime.supervisor
        simulator = supervisor.start(Simulator(self.settings.home, site))
        # The simulator replaces the pool. Demo mode stays off, since there any goal may pre-approve an action.
        async with attrs.evolve(self.runtime, pool=simulator).session(self.settings) as dispatcher:
            yield dispatcher, ORIGIN
        await supervisor.stop(simulator)


def _confined(settings: Settings, origin: str) -> Settings:
    return settings._replace(allowed_sites=(origin,))


def _chosen(names: Sequence[str], patterns: Sequence[str]) -> list[str]:
    if unknown := [each for each in patterns if not fnmatch.filter(names, each.lower())]:
        raise OrvimaError("bad_argument", f"There is no task {unknown[0]!r}. There are: {', '.join(names)}.")
    return [name for name in names if any(fnmatch.fnmatch(name, each.lower()) for each in patterns or ["*"])]


async def measure(given: Settings, plan: Plan, progress: Callable[[Reply, int], None]) -> Reply:
    """Run the plan, and return its report. `progress` gets each trial's result and the number of trials."""
    launch = given.launch._replace(headless=True, attach=None, attach_tab=None, extension=False)
    browser = find_browser(launch).brand if plan.real else "simulator"
    async with AsyncExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="orvima-", ignore_cleanup_errors=True)))
        settings = given._replace(
            home=home,
            download_dir=home / "downloads",
            launch=launch,
            toolsets=("browse",),
            demo=False,
            sentinel=plan.suite == "acme",
            allowed_sites=(),
            llm_base=None if plan.contender.recipes else given.llm_base,
        )
        trials: list[Trial]
        if plan.suite == "acme":
            names = _chosen([task.name for task in TASKS], plan.tasks)
            trials = [AcmeTrial(task, seed) for task in TASKS if task.name in names for seed in plan.seeds]
        else:
            names = _chosen(miniwob.task_names(pages := miniwob.installed_pages()), plan.tasks)
            origin = await stack.enter_async_context(serving_folder(pages))
            trials = [miniwob.MiniwobTrial(name, seed, origin) for name in names for seed in plan.seeds]
            settings = _confined(settings, origin)
        sessions = _Sessions(await stack.enter_async_context(open_runtime(home)), settings, plan.real)
        started = trio.current_time()
        results = await run_trials(
            trials, sessions, plan.contender, plan.jobs, lambda result: progress(facts_of(result), len(trials))
        )
        seconds = round(trio.current_time() - started, 1)
    conditions = {"suite": plan.suite, "brain": plan.contender.name, "browser": browser, "seeds": list(plan.seeds)}
    return conditions | {"seconds": seconds} | summary(results)
