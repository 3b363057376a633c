import io
import itertools
import os
import time
from contextlib import closing

import pytest

from ttr_sim import InputError
from ttr_sim._runner.child import Child
from ttr_sim._runner.runner import open_workers
from ttr_sim._runner.workers import TASKS_AHEAD, worker_count


def test_results_come_in_the_order_of_the_tasks():
    def square(number):
        time.sleep(0.02 * (number % 3 == 0))
        return number**2

    with closing(open_workers(square, 3)) as pool:
        assert list(pool.map(range(20))) == [(number, number**2) for number in range(20)]


def test_an_endless_list_is_read_only_a_little_ahead():
    numbers = itertools.count()
    with closing(open_workers(abs, 2)) as pool:
        assert [result for _, result in itertools.islice(pool.map(numbers), 5)] == [0, 1, 2, 3, 4]
    assert next(numbers) <= 5 + 2 * TASKS_AHEAD


def test_a_child_takes_a_closure_and_passes_errors_back():
    offset = 10
    with closing(Child(lambda number: (offset // number, os.getpid()))) as child:
        quotient, pid = child.call(2)
        with pytest.raises(ZeroDivisionError):
            child.call(0)
    assert quotient == 5
    assert pid != os.getpid()


def test_workers_and_a_scheduler_exclude_each_other():
    with pytest.raises(InputError, match="not both"):
        open_workers(abs, 2, "127.0.0.1:1")


def test_a_containers_quota_limits_the_cores(monkeypatch):
    """The quota is half a core, on a machine with 64."""
    quota, exists, real_open = "/sys/fs/cgroup/cpu.max", os.path.exists, open
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or exists(path))
    monkeypatch.setattr(
        "builtins.open",
        lambda path, *rest, **more: (
            io.StringIO("50000 100000") if path == quota else real_open(path, *rest, **more)
        ),
    )
    assert worker_count(None) == 1
