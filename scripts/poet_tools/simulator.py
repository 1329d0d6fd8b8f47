"""Starting poet-opt on an input, with other values for its variables and parameters."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from poet_tools.errors import PoetError
from poet_tools.files import PathLike
from poet_tools.parameters import Values

CACHE = "ReactiveTransport/Cache/"
SMOOTH = {CACHE + "mode": "equations"}
"""No table, whose answers jump from entry to entry."""
BASE = "run"
"""Of the files in a run's folder."""

# Many runs must not write the one file that the input names
_NO_SAVING = {CACHE + "save": "", "ReactiveTransport/Flow/save": ""}

# Runs stand side by side, each on its own cores. The user's own settings go first.
_SIDE_BY_SIDE = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
}
# Without them, Open MPI takes longer to start than a small model to run
_ALONE = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1"}


def loading(table: PathLike) -> Values:
    """What makes a run take those entries of a cache file whose chemistry is its own."""
    return {CACHE + "load": os.path.abspath(table), CACHE + "skip_other_chemistry": "true"}


def _find(program: PathLike | None) -> Path:
    name = os.fspath(program or os.environ.get("POET_OPT", "poet-opt"))
    found = shutil.which(name)
    if not found and name == "poet-opt":  # in a checkout, or in the working folder
        found = shutil.which(name, path=f"{Path(__file__).parents[2]}{os.pathsep}.")
    if not found:
        raise PoetError(f"Cannot find the program {name}. Put it on the PATH, or set POET_OPT.")
    return Path(found).absolute()


def _complaint(log: str, status: int) -> str:
    log = re.sub(r"\x1b\[\d+m", "", log)
    if found := re.search(r"\*\*\* ERROR \*\*\*\s*(.*?)(\n\n|\Z)", log, re.DOTALL):
        return found[1].strip()
    end = f"by signal {-status}" if status < 0 else f"with status {status}"
    return "\n".join([f"The run ended {end}.", *log.strip().splitlines()[-5:]])


class Simulator:
    """Runs one input, from any number of threads."""

    def __init__(
        self,
        inputs: PathLike | Sequence[PathLike],
        program: PathLike | None = None,
        launcher: str = "",
        timeout: float | None = None,
    ) -> None:
        names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        for name in names:
            if not Path(name).is_file():
                raise PoetError(f"There is no input file {name}.")
        self.program = _find(program)
        self.command = [*shlex.split(launcher), str(self.program), "-i"]
        self.command += [str(Path(name).absolute()) for name in names]
        self._environment = {**_SIDE_BY_SIDE, **({} if launcher else _ALONE), **os.environ}
        self._timeout = timeout
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = False

    def run(self, values: Values, folder: Path) -> dict[str, Any]:
        """Writes the results and log.txt into `folder`. Returns the report of a finished run."""
        base = folder.absolute() / BASE
        values = {**_NO_SAVING, **values, "Outputs/file_base": str(base)}
        command = self.command + [f"{name}={value}" for name, value in values.items()]
        # Open MPI's runs race for their folder in TMPDIR
        with (folder / "log.txt").open("w") as log, tempfile.TemporaryDirectory() as scratch:
            print(shlex.join(command), file=log, flush=True)
            status = self._wait(
                subprocess.Popen(
                    command,
                    env={"OMPI_MCA_orte_tmpdir_base": scratch, **self._environment},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
            )
        report = Path(f"{base}_report.json")
        if status != 0 or not report.is_file():
            text = (folder / "log.txt").read_text(errors="replace")
            raise PoetError(_complaint(text.partition("\n")[2], status))
        content = dict(json.loads(report.read_bytes()))
        if content["status"] != "finished":
            raise PoetError(f"The run {content['status']} before its end: {content['cause']}.")
        return content

    def stop(self) -> None:
        """Ends the runs of all threads, and any later one."""
        self._stopped = True
        for process in self._running.copy():
            process.terminate()

    def _wait(self, process: "subprocess.Popen[bytes]") -> int:
        self._running.add(process)
        try:
            return -1 if self._stopped else process.wait(self._timeout)
        except subprocess.TimeoutExpired:
            raise PoetError(f"The run took longer than {self._timeout:g} s.") from None
        finally:
            self._running.discard(process)
            process.terminate()  # a launcher passes this signal on
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
