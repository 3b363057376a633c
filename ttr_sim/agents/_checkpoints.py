"""Checkpoints: NumPy .npz files of plain numbers, with a JSON header. Reading one never runs code."""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ttr_sim._editions import Edition, actions_of
from ttr_sim._support.errors import AgentError
from ttr_sim._support.files import write_whole
from ttr_sim.agents._graph.features import GRAPH_VERSION
from ttr_sim.agents._network.records import MAX_RANK, MAX_WIDTH_OF_LAYER
from ttr_sim.agents._network.weights import with_all_inputs

FORMAT = "ttr-sim policy"
# Version 1 holds a network for one board. Version 3 may hold any module's state, and says which graph it reads.
ONE_BOARD, ANY_BOARD, ANY_MODULE = 1, 2, 3
_LATEST = {"version": ANY_MODULE, "observation_version": 1}
MAX_BYTES = 8 * 2**30
MAX_UNPACKED = 256 * 2**20  # for a file that somebody has compressed
MAX_CACHED = 16 * 2**20
_ONE_BOARD_KEYS = ("edition", "board", "fingerprint")

Shapes = Mapping[str, tuple[int, ...]]


class Checkpoint(NamedTuple):
    path: Path
    header: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def layers(self, shapes_for: Callable[[int, int], Shapes], prefix: str = "") -> dict[str, np.ndarray]:
        """Return the weights under a prefix, checked against the shapes for their width and rank."""
        if "module" in self.header:
            raise AgentError(
                f"{self.path} has the weights of a user's own module, {self.header['module']}; "
                "ttr_sim.train.load with that network returns its agent"
            )
        width, rank = (
            self.arrays.get(prefix + name, np.empty(0)).size for name in ("first.bias", "query.bias")
        )
        if width > MAX_WIDTH_OF_LAYER or rank > MAX_RANK:
            raise damaged(self.path, f"its width is over {MAX_WIDTH_OF_LAYER} or its rank over {MAX_RANK}")
        weights = {}
        for name, shape in shapes_for(width, rank).items():
            array = weights[name] = self.arrays.get(prefix + name, np.empty(0, np.float32))
            if array.dtype != np.float32 or not np.isfinite(array).all():
                raise damaged(self.path, f"{prefix}{name} holds something other than finite float32 numbers")
            if array.shape != shape or not array.size:
                raise damaged(self.path, f"{prefix}{name} is missing, or is not of shape {shape}")
        return weights


def damaged(path: Path, cause: object) -> AgentError:
    return AgentError(f"{path} is damaged, or is no checkpoint of python -m ttr_sim.train: {cause}")


def write_checkpoint(path: Path, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    """Write a checkpoint whole or not at all. It has the latest version unless `header` gives another."""
    text = np.frombuffer(json.dumps({"format": FORMAT, **_LATEST, **header}).encode(), np.uint8)
    np.savez(file := io.BytesIO(), header=text, **arrays)  # type: ignore[arg-type]
    write_whole(path, file.getbuffer())


def read_checkpoint(given: str | os.PathLike[str]) -> Checkpoint:
    path = Path(given).expanduser()
    if not path.is_file():
        hint = f"; did you mean {path / 'best.npz'}?" if path.is_dir() else f" (looked from {Path.cwd()})"
        raise AgentError(f"there is no checkpoint file {str(path)!r}{hint}")
    if path.stat().st_size > MAX_BYTES:
        raise damaged(path, f"it is larger than {MAX_BYTES >> 30} GiB")
    content = path.read_bytes()
    return (_parse if len(content) <= MAX_CACHED else _parse.__wrapped__)(path, content)


@lru_cache(maxsize=16)  # by content, so that a thousand opponents share weights that are never stale
def _parse(path: Path, content: bytes) -> Checkpoint:
    try:
        arrays = _unpack(content)
        header = json.loads(arrays.pop("header", np.empty(0)).tobytes() or "null")
    except Exception as error:  # zipfile, zlib, NumPy and json each have several ways to say so
        raise damaged(path, error) from None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise damaged(path, "it has no header")
    for key, current in _LATEST.items():
        if not isinstance(header.get(key), int) or header[key] < 1:
            raise damaged(path, f"its header lacks {key}")
        if header[key] > current:
            raise AgentError(
                f"the checkpoint {path} has {key.replace('_', ' ')} {header[key]}, and this ttr-sim "
                f"reads {current}; a newer release wrote it, so upgrade ttr-sim"
            )
    for key in _ONE_BOARD_KEYS if header["version"] == ONE_BOARD else ():
        if not isinstance(header.get(key), str):
            raise damaged(path, f"its header lacks {key}")
    if header["version"] == ANY_BOARD and "module" not in header:
        header["graph_version"] = 1  # which has all that its network reads
        arrays = {name: with_all_inputs(name, array) for name, array in arrays.items()}
    if header.get("graph_version", GRAPH_VERSION) != GRAPH_VERSION:
        raise AgentError(
            f"the checkpoint {path} reads version {header['graph_version']!r} of the graph, and this ttr-sim "
            f"makes version {GRAPH_VERSION}; use the release that wrote it"
        )
    return Checkpoint(path, header, arrays)


def _unpack(content: bytes) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > max(MAX_UNPACKED, len(content)):
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED >> 20} MiB")
        return {
            name.removesuffix(".npy"): np.lib.format.read_array(
                io.BytesIO(archive.read(name)), allow_pickle=False
            )
            for name in archive.namelist()
        }


@lru_cache(maxsize=64)
def edition_fingerprint(edition: Edition) -> str:
    """Return a hash of the routes, the tickets and the action numbers."""
    routes = [(r.a, r.b, r.length, r.color, r.tunnel, r.locomotives) for r in edition.board.routes]
    tickets = [(t.a, t.b, t.points, t.long) for t in edition.board.tickets]
    parts = [routes, tickets, [action.text for action in actions_of(edition).actions]]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def described_place(edition: Edition) -> dict[str, Any]:
    """Return what a header says of where a network was trained."""
    return {"edition": edition.name, "board": edition.board.name, "fingerprint": edition_fingerprint(edition)}
