import itertools
import os
import time

import pytest

from ttr_sim import InputError
from ttr_sim.league import _progress
from ttr_sim.league._workers import TASKS_AHEAD, open_workers, run_tasks


def test_results_come_in_the_order_of_the_tasks():
    def square(number):
        time.sleep(0.02 * (number % 3 == 0))
        return number**2

    assert list(run_tasks(square, range(20), 3, progress=False)) == [number**2 for number in range(20)]


def test_an_endless_list_is_read_only_a_little_ahead():
    numbers = itertools.count()
    with open_workers(abs, 2) as pool:
        assert list(itertools.islice(pool.map(numbers), 5)) == [0, 1, 2, 3, 4]
    assert next(numbers) <= 5 + 2 * TASKS_AHEAD


def test_processes_take_a_closure_and_pass_errors_back():
    offset = 10
    with open_workers(lambda number: (offset // number, os.getpid()), 1, processes=True) as pool:
        results = pool.map([1, 2, 0])
        (first, pid), (second, _) = next(results), next(results)
        with pytest.raises(ZeroDivisionError):
            next(results)
    assert (first, second) == (10, 5)
    assert pid != os.getpid()


def test_a_log_gets_lines_in_place_of_a_bar(capsys, monkeypatch):
    monkeypatch.setattr(_progress, "LOG_SECONDS", 0)
    monkeypatch.delitem(_progress.sys.modules, "ipykernel", raising=False)
    list(run_tasks(abs, [1000, 2000], 1, total=3000, unit="games", amount=abs))
    assert capsys.readouterr().err == "1,000 of 3,000 games\n3,000 of 3,000 games\n"


def test_workers_and_a_scheduler_exclude_each_other():
    with pytest.raises(InputError, match="not both"):
        open_workers(abs, 2, scheduler="127.0.0.1:1")
