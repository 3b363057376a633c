"""The cache, on a copy of the package with some toy kernels in it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ttr_sim

CALLEE = """
from ttr_sim import STEP, toy_constant
from ttr_sim._jit import kernel, shared

@shared
def twice(number: int) -> int:
    return 2 * number

@kernel
def onwards(number: int) -> int:
    return twice(number) + STEP + toy_constant.MORE
"""
CALLER = """
from ttr_sim._jit import entry
from ttr_sim.toy_callee import onwards

@entry
def call(number: int) -> int:
    return onwards(number)
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "ttr_sim"
    for part in ("_jit", "_support"):
        shutil.copytree(Path(ttr_sim.__file__).parent / part, folder / part)
    texts = {"__init__": "STEP = 1", "toy_constant": "MORE = 0", "toy_callee": CALLEE, "toy": CALLER}
    for name, text in texts.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def call(package, version=None, **settings):
    """The toy's answer, and whether it was compiled."""
    code = f"import numba; numba.__version__ = {version!r} or numba.__version__"
    code += "; from ttr_sim.toy import call; print(call(10))"
    env = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=package.parent, env=env | settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout), "compiling the engine" in done.stderr


def stored(package, name="*-*"):
    return list(package.parent.glob(f"cache/ttr-sim/*/{name}"))


def test_an_edited_callee_or_constant_never_runs_stale_however_it_was_imported(package):
    assert call(package) == (21, True)
    (package / "__init__.py").write_text("STEP = 2")
    assert call(package) == (22, True)
    (package / "toy_constant.py").write_text("MORE = 100")
    assert call(package) == (122, True)
    (package / "toy_callee.py").write_text(CALLEE.replace("2 * number", "3 * number"))
    assert call(package) == (132, True)
    (package / "toy.py").write_text(f"# Only a remark is new.\n{CALLER}")
    assert call(package) == (132, False)


@pytest.mark.parametrize("version", [None, "9.9.0"], ids=["tuned", "unknown Numba"])
def test_a_zeroed_block_in_a_stored_file_is_noticed_and_mended(package, version):
    call(package, version)
    assert stored(package)
    for file in stored(package):
        content = file.read_bytes()
        machine_code = content.index(b"\x7fELF") + 64 if b"\x7fELF" in content else len(content) // 2
        file.write_bytes(content[:machine_code] + bytes(256) + content[machine_code + 256 :])
    assert call(package, version) == (21, True)
    assert call(package, version) == (21, False)


def test_a_missing_short_or_misplaced_file_is_mended(package):
    call(package)
    (callee,), (caller,) = stored(package, "twice-*"), stored(package, "call-*")
    callee.unlink()
    assert call(package) == (21, True)
    caller.write_bytes(callee.read_bytes())
    callee.write_bytes(callee.read_bytes()[:40])
    assert call(package) == (21, True)
    assert call(package) == (21, False)


def test_two_processors_share_a_folder_and_neither_gets_the_others_code(package):
    assert call(package) == (21, True)
    assert call(package, NUMBA_CPU_NAME="generic") == (21, True)
    assert call(package) == call(package, NUMBA_CPU_NAME="generic") == (21, False)


def test_nothing_needs_to_be_writable(package, tmp_path):
    (tmp_path / "file").touch()  # not even root can make a folder inside a file
    before = sorted(package.rglob("*"))
    assert call(package, NUMBA_CACHE_DIR=str(tmp_path / "file/cache")) == (21, True)
    assert sorted(package.rglob("*")) == before


def test_several_processes_share_the_compiling_and_it_reports_its_progress(package):
    code = (
        "from ttr_sim._jit import ahead; from ttr_sim.toy import call; ahead.REPORT_SECONDS = 0\n"
        "started, start = [], ahead.subprocess.Popen\n"
        "ahead.subprocess.Popen = lambda *given, **more: started.append(given) or start(*given, **more)\n"
        "ahead.compile_ahead([call], cores=4); print(call(10), len(started))"
    )
    env = os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache")}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=package.parent, env=env, capture_output=True, text=True
    )
    assert done.stdout.split() == ["21", "1"], done.stderr  # two kernels are stored, so one helper is enough
    assert "compiled 0 of 2 parts" in done.stderr
    assert call(package) == (21, False)
