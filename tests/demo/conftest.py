from contextlib import ExitStack

import attrs
import pytest

from orvima.demo import ORIGIN
from orvima.demo.simulator.pool import Simulator
from orvima.demo.site.server import serving
from orvima.demo.site.shop import Shop
from tests.conftest import headless


@pytest.fixture
def new_acme(portal, runtime, shared_home, new_driver):
    """A driver with an Acme of its own, as `.shop` and `.origin`, in a browser or in the simulator."""
    with ExitStack() as stack:

        def start(mode, records=None, fault=lambda site: site, **env):
            shop = Shop(records.model_copy(deep=True)) if records else Shop()
            settings = headless(shared_home, **{"ORVIMA_APPROVAL_WAIT": "0"} | env)._replace(demo=mode == "demo")
            if settings.demo:
                simulator = portal.call(runtime.supervisor.start, Simulator(shared_home, fault(shop.answer)))
                driver, origin = new_driver(settings, attrs.evolve(runtime, simulator=simulator)), ORIGIN
            else:
                origin = stack.enter_context(portal.wrap_async_context_manager(serving(fault(shop.answer))))
                driver = new_driver(settings, runtime)
            driver.shop, driver.origin = shop, origin
            driver.go = lambda path, **args: driver.navigate(url=origin + path, **args)
            return driver

        yield start


@pytest.fixture(params=["real", "demo"])
def acme(request, new_acme):
    return new_acme(request.param)
