"""A folder of finished runs, each kept for as long as all that it has read stays the same."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from poet_tools.errors import PoetError
from poet_tools.parameters import Values
from poet_tools.simulator import CACHE, Simulator

TABLE = "table.h5"
"""The cache file in the folder of a run that saves one."""

_RECORD = "record.json"
_UNFINISHED = re.compile(r"[0-9a-f]{16}\.(\w+\.part|failed)")
_LARGEST_TEXT = 1 << 22


class RunFailedError(PoetError):
    """A run has not finished. Its files are in `folder`."""

    def __init__(self, message: str, folder: Path) -> None:
        super().__init__(message)
        self.folder = folder


class RunStore:
    """Each run grows in a folder of its own, which gets its final name only when it is whole."""

    def __init__(self, folder: Path, simulator: Simulator) -> None:
        self._folder, self._simulator = folder.absolute(), simulator
        self._digests: dict[tuple[object, ...], str] = {}
        # The MOOSE host's program is only a stub for its library
        program = simulator.program.resolve()
        libraries = sorted(
            file
            for prefix in (program.parent, program.parent.parent)
            for file in prefix.glob("lib/libpoet-*.so*")
        )
        self.context = [self._digest(file) for file in (program, *libraries)]
        """All else on which every run depends."""

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Takes the folder, and removes what killed and failed runs have left in it."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise PoetError(f"Another ensemble is running in {self._folder}.") from None
            for left in self._folder.iterdir():
                if _UNFINISHED.fullmatch(left.name):
                    shutil.rmtree(left, ignore_errors=True)
            yield

    def find(self, values: Values, *, save: bool = False) -> Path | None:
        """The folder of that run, if it has finished and is still right."""
        folder = self._place(values, save)
        try:
            record = json.loads((folder / _RECORD).read_bytes())
            now = self._record(folder, record["inputs"])
            kept = record["outputs"].items() <= now.pop("outputs").items()
            return folder if kept and all(record[part] == now[part] for part in now) else None
        except (OSError, ValueError, KeyError):
            return None

    def run(self, values: Values, *, save: bool = False) -> Path:
        """Runs it anew. With `save`, it leaves its table in TABLE."""
        folder = self._place(values, save)
        # The run of a killed ensemble may still be writing, so the name is never used again
        part = Path(tempfile.mkdtemp(".part", folder.name + ".", self._folder))
        shutil.copymode(self._folder, part)
        started = part.stat().st_ctime_ns
        try:
            saving = {CACHE + "save": str(part / TABLE)} if save else {}
            inputs = self._simulator.run({**values, **saving}, part)["inputs"]
            record = self._record(part, inputs)
            for name in inputs:
                if started < os.stat(name).st_ctime_ns <= part.stat().st_ctime_ns + 10**10:
                    raise PoetError(f"{name} was changed while the run went on.")
            (part / _RECORD).write_text(json.dumps(record, indent=1))
        except (PoetError, OSError) as error:
            failed = folder.with_suffix(".failed")
            shutil.rmtree(failed, ignore_errors=True)
            message = str(error).replace(str(part), str(failed))
            raise RunFailedError(message, part.rename(failed)) from None
        shutil.rmtree(folder, ignore_errors=True)
        return part.rename(folder)

    def get(self, values: Values, *, save: bool = False) -> Path:
        """Runs it unless it is there."""
        return self.find(values, save=save) or self.run(values, save=save)

    def _place(self, values: Values, save: bool) -> Path:
        key = json.dumps([self._simulator.command, self.context, values, save], sort_keys=True)
        return self._folder / hashlib.sha256(key.encode()).hexdigest()[:16]

    def _digest(self, file: Path) -> str:
        status = file.stat()
        key = (file, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if key not in self._digests:
            digest = hashlib.sha256()
            with file.open("rb") as stream:
                while piece := stream.read(1 << 20):
                    digest.update(piece)
            self._digests[key] = digest.hexdigest()
        return self._digests[key]

    def _record(self, folder: Path, inputs: Iterable[str]) -> dict[str, dict[str, object]]:
        files = [Path(name) for name in inputs]
        variables = {
            os.fsdecode(name)
            for file in files
            if file.stat().st_size < _LARGEST_TEXT
            for name in re.findall(rb"\$\{\s*env\s+([^\s}]+)", file.read_bytes())
        }
        return {
            "inputs": {str(file): self._digest(file) for file in files},
            "environment": {name: os.environ.get(name) for name in variables},
            "outputs": {f.name: f.stat().st_size for f in folder.iterdir() if f.is_file()},
        }
