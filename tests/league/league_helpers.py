import json
import subprocess
import sys
import time
from pathlib import Path

from ttr_sim import tournament

BOTS = Path(__file__).parents[1] / "runner/users_bots.py"


def command_json(capture, *args):
    assert tournament.main([*map(str, args), "--json"]) == 0
    return json.loads(capture.readouterr().out)


def start_command(*args, **options):
    command = [sys.executable, "-m", "ttr_sim.tournament", *map(str, args)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def wait_until(condition, seconds=240):
    """The limit is generous, since the engine may have to compile."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def replayed(results, game):
    played = results.deal(game)
    for move in results.moves(game):
        played.step(move)
    return played
