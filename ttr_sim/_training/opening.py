"""Turns what a user asks for into a run: a new one, or the one that a folder holds. Nothing is written here."""

import hashlib
from pathlib import Path
from typing import Any

import torch

from ttr_sim._editions import edition_from_dict
from ttr_sim._game import Mix
from ttr_sim._support.errors import InputError, shown
from ttr_sim._training.folder import read_last, resuming, stored_editions, stored_settings
from ttr_sim._training.networks.base import Network
from ttr_sim._training.networks.built_in import BuiltInNetwork, shape_of
from ttr_sim._training.networks.first import FirstNetwork
from ttr_sim._training.networks.modules import FlatNetwork, GraphNetwork
from ttr_sim._training.run import Run
from ttr_sim._training.settings import TrainingSettings, flag_of
from ttr_sim.agents._internal import ONE_BOARD, Checkpoint, layer_shapes, read_checkpoint

MAY_CHANGE = ("steps", "evaluations")  # when a run resumes
MAX_WEIGHTS = 256 * 2**20  # bytes


def open_run(
    folder: Path,
    editions: Any,
    given: dict[str, Any],
    *,
    init: Path | None,
    build: Any,
    observation: str | None,
    device: str | None,
) -> Run:
    """Open a run. A setting that is not `given` is the resumed run's, or suits `init`, or has its default."""
    last, start = read_last(folder), None if init is None else read_checkpoint(init)
    if last:
        with resuming(last):
            stored = TrainingSettings(**stored_settings(last))
        observation = observation or ("graph" if "graph_version" in last.header else None)
    elif start and start.header["version"] == ONE_BOARD:
        raise InputError(
            f"{init} is of version 1, which starts no new run; learn from it by --teacher policy:path={init}"
        )
    else:
        sizes: dict[str, Any] = shape_of(start.layers(layer_shapes)) if start and build is None else {}
        stored = TrainingSettings(**sizes)
    settings = TrainingSettings(**vars(stored) | given)
    mix = Mix(editions, settings.players)
    settings.players = tuple(mix.players)
    origin = start and hashlib.sha256(start.path.read_bytes()).hexdigest()
    if last:
        with resuming(last):
            origin = _require_same(last, stored, settings, mix, origin)
    network = _network(build, observation, mix, settings, last)
    _refuse_unused(given, settings, network)
    network.module.to(checked_device(device))
    run = Run(folder, mix, settings, network, origin)
    if last:
        with resuming(last):
            run.resume(last)
    elif start:
        network.load(network.weights_in(start))
    return run


def _require_same(
    last: Checkpoint, stored: TrainingSettings, settings: TrainingSettings, mix: Mix, origin: Any
) -> Any:
    """Refuse to resume a run as another one. Returns the hash of the weights that it started from."""

    def refuse(difference: str) -> InputError:
        return InputError(
            f"the run in {last.path.parent} {difference}; give the same to resume it, or choose another --out"
        )

    for name, value in settings.described().items():
        if name not in MAY_CHANGE and (known := stored.described()[name]) != value:
            raise refuse(f"has {flag_of(name)} {known}, not {value}")
    editions = list(map(edition_from_dict, stored_editions(last, mix)))
    if len(editions) != len(mix.editions):
        raise refuse(f"draws from {len(editions)} editions, not {len(mix.editions)}")
    for known, edition in zip(editions, mix.editions, strict=True):
        if known != edition:
            is_alike = repr(known) == repr(edition)
            raise refuse(
                f"plays {known!r}, " + ("whose board has changed" if is_alike else f"not {edition!r}")
            )
    known = last.header["run"].get("init", origin)
    if origin not in (None, known):
        raise refuse(f"started from {'other' if known else 'no'} --init weights")
    return known


def _network(
    build: Any, observation: Any, mix: Mix, settings: TrainingSettings, last: Checkpoint | None
) -> Network:
    if observation not in (None, "graph") and (observation != "extended" or build is None):
        choices = '"graph" or "extended"' if build else '"graph" for the built-in network'
        raise InputError(f"observation must be {choices}, not {shown(observation)}")
    if last and build is not None and "module" not in last.header:
        raise InputError(f"the run in {last.path.parent} trains the built-in network; choose another folder")
    if build is None and last and last.header["version"] == ONE_BOARD:
        return FirstNetwork(mix.editions[0], mix.players[0], settings.width, settings.rank)
    if build is None:
        return BuiltInNetwork(settings.width, settings.rank, settings.seed)
    if observation == "graph":
        return GraphNetwork(build, settings.seed)
    if not mix.is_fixed:
        raise InputError(
            'the flat observation fits one edition and one number of players; give observation="graph"'
        )
    return FlatNetwork(build, settings.seed, mix.editions[0], mix.players[0])


def _refuse_unused(given: dict[str, Any], settings: TrainingSettings, network: Network) -> None:
    """Refuse a setting that would do nothing, and sizes past the limits."""
    unused: dict[str, str] = {}
    if isinstance(network, GraphNetwork | FlatNetwork):
        unused |= dict.fromkeys(("width", "rank"), "it is a size of the built-in network")
    if not network.estimates_score:
        settings.insight = 0.0
        unused["insight"] = "it needs a network with a second column of values, for the seat's final score"
    if settings.teacher is None:
        unused |= dict.fromkeys(("imitation", "teacher_weight"), "there is no teacher")
    for name in unused.keys() & given.keys():
        if given[name]:
            raise InputError(f"{flag_of(name)} does not apply, as {unused[name]}; leave it out")
    if (size := sum(each.nbytes for each in network.module.state_dict().values())) > MAX_WEIGHTS:
        raise InputError(
            f"the network's weights take {size >> 20} MiB, and at most {MAX_WEIGHTS >> 20} can be saved"
        )


def checked_device(name: str | None) -> str:
    """Check a device. Without a name, choose the GPU if PyTorch can really compute on it, which an old card may not."""
    chosen = name or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        ones = torch.ones(2, 2, device=chosen)
        (ones @ ones).relu().cpu()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        if name is None:
            return "cpu"
        raise InputError(f"cannot use the device {name!r} ({str(error).splitlines()[0]}); try cpu") from None
    return chosen
