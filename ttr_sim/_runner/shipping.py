"""Taking users' files to the workers of a cluster, which may share no disk with this machine."""

import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ttr_sim._runner.entrants import Entrant
from ttr_sim._support.errors import AgentError
from ttr_sim.agents._internal import EXEC, is_program, parse_spec, words_of

MAX_BYTES = 1 << 30


@dataclass(frozen=True)
class FileBundle:
    """The agents' files by their paths here, with the folders that relative paths and imports start from."""

    files: dict[str, bytes]
    real_paths: dict[str, str]  # a bot's neighbours are found from its real path, not from a link to it
    cwd: str
    home: str
    import_path: tuple[str, ...]

    def unpack(self, entrants: Sequence[Entrant], root: Path) -> tuple[tuple[Entrant, ...], dict[str, Any]]:
        """Mirror the files under `root`. Returns entrants that use the copies, and where a `Child` starts."""
        for path, content in self.files.items():
            _mirror(root, path).parent.mkdir(parents=True, exist_ok=True)
            _mirror(root, path).write_bytes(content)
            _mirror(root, path).chmod(0o700)  # it may be a program
        _mirror(root, self.cwd).mkdir(parents=True, exist_ok=True)
        folders = [str(_mirror(root, folder)) for folder in self.import_path]
        moved = tuple(self._moved(entrant, root) for entrant in entrants)
        return moved, {"cwd": str(_mirror(root, self.cwd)), "path": folders}

    def _moved(self, entrant: Entrant, root: Path) -> Entrant:
        def copy_of(text: str) -> str:
            path = str(Path(self.cwd, self.home + text[1:] if text.startswith("~/") else text))
            return str(_mirror(root, self.real_paths.get(path, path))) if path in self.files else text

        spec = entrant.spec
        if spec is not None and is_program(spec):
            spec = f"{EXEC}:{shlex.join(map(copy_of, words_of(parse_spec(spec).options['command'])))}"
        elif spec is not None and entrant.files:
            source, name, options = parse_spec(spec)
            head = entrant.built_in or f"{copy_of(source)}:{name}"
            spec = f"{head}:{','.join(f'{key}={copy_of(value)}' for key, value in options.items())}"
        files = {str(_mirror(root, path)): digest for path, digest in entrant.files.items()}
        return replace(entrant, spec=spec, files=files)


def _mirror(root: Path, path: str) -> Path:
    return root.joinpath(*Path(path).parts[1:])


def pack(entrants: Sequence[Entrant]) -> FileBundle:
    paths = sorted({Path(path) for entrant in entrants for path in entrant.files})
    if (size := sum(path.stat().st_size for path in paths)) > MAX_BYTES:
        raise AgentError(f"the agents' files hold {size:,} bytes, and at most {MAX_BYTES:,} go to a cluster")
    folders = dict.fromkeys(Path(folder).absolute() for folder in [*sys.path, ""])
    used = [
        str(folder)
        for folder in folders
        if folder.name not in ("site-packages", "dist-packages") and any(folder in p.parents for p in paths)
    ]
    real_paths = {str(path): str(path.resolve()) for path in paths if path.resolve() in paths}
    files = {str(path): path.read_bytes() for path in paths}
    return FileBundle(files, real_paths, str(Path.cwd()), str(Path.home()), tuple(used))
