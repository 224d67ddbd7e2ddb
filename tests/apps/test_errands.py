"""The benchmark of errands, on its quickest app and without the peers."""

from dataclasses import replace

import pytest

from bench.errands.catalogue import ERRANDS
from bench.errands.drivers.orvima import Orvima
from bench.errands.measure import measure


@pytest.mark.slow
def test_each_errand_takes_one_batch_and_storage_is_the_judge():
    errands = [each for each in ERRANDS["django_admin"] if not each.kept_out]
    undone = replace(errands[-1], stored="office_customer")
    *done, last = measure("django_admin", [*errands, undone], [Orvima], print)
    assert [(each.failure, each.cost.calls) for each in done] == [("", 1)] * len(errands)
    assert sum(each.questions for each in done) == 1 and "no change to storage" in last.failure
