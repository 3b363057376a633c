"""The cache, on a copy of the package with two toy kernels in it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ttr_sim

CALLEE = """
from ttr_sim._core.jit import kernel, shared
from ttr_sim.toy_constant import STEP

@shared
def twice(number: int) -> int:
    return 2 * number

@kernel
def onwards(number: int) -> int:
    return twice(number) + STEP
"""
CALLER = """
from ttr_sim._core.jit import entry
from ttr_sim.toy_callee import onwards

@entry
def call(number: int) -> int:
    return onwards(number)
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "ttr_sim"
    shutil.copytree(Path(ttr_sim.__file__).parent / "_core", folder / "_core")
    for name, text in (
        ("__init__", ""),
        ("toy_constant", "STEP = 1"),
        ("toy_callee", CALLEE),
        ("toy", CALLER),
    ):
        (folder / f"{name}.py").write_text(text)
    return folder


def call(package, cache):
    """The toy's answer, and whether it was compiled."""
    code = "from ttr_sim.toy import call; print(call(10))"
    env = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=package.parent, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout), "compiling" in done.stderr


def test_an_edited_callee_or_constant_never_runs_stale(package, tmp_path):
    cache = tmp_path / "cache"
    assert call(package, cache) == (21, True)
    assert call(package, cache) == (21, False)
    (package / "toy_constant.py").write_text("STEP = 2")
    assert call(package, cache) == (22, True)
    (package / "toy_callee.py").write_text(CALLEE.replace("2 * number", "3 * number"))
    assert call(package, cache) == (32, True)


def test_a_damaged_or_partly_deleted_cache_mends_itself(package, tmp_path):
    cache = tmp_path / "cache"
    call(package, cache)
    shutil.rmtree(next(cache.glob("ttr-sim/toy_callee-*")))
    assert call(package, cache) == (21, True)
    for file in cache.rglob("*.nb?"):
        file.write_bytes(file.read_bytes()[:40])
    assert call(package, cache) == (21, True)
    assert call(package, cache) == (21, False)


def test_nothing_needs_to_be_writable(package, tmp_path):
    (tmp_path / "file").touch()  # not even root can make a folder inside a file
    before = sorted(package.rglob("*"))
    assert call(package, tmp_path / "file" / "cache") == (21, True)
    assert sorted(package.rglob("*")) == before
