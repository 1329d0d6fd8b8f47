"""Starts poet-opt, and other MPI programs, from a test."""

import contextlib
import functools
import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("POET_OPT", ROOT / "poet-opt"))
RANKS = (1, 2, 3)

# Open MPI otherwise refuses root and more ranks than cores, and lingers after a rank has failed
_MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_pml": "ob1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}

Argument = str | os.PathLike[str]


def environment() -> dict[str, str]:
    """This process's, in which MPI starts anywhere and python3 finds the project's packages."""
    paths = {
        "PATH": [str(Path(sys.executable).parent)],
        "PYTHONPATH": [str(ROOT / "scripts"), str(ROOT / "test")],
    }
    merged = {**_MPI_SETTINGS, **os.environ}
    for name, first in paths.items():
        merged[name] = os.pathsep.join([*first, *filter(None, [merged.get(name)])])
    return merged


def command(*arguments: Argument, ranks: int = 1, program: Path = PROGRAM) -> list[str]:
    """The argument list of a run. One rank starts without mpiexec; MPIEXEC names another."""
    launcher = [*shlex.split(os.environ.get("MPIEXEC", "mpiexec")), "-n", str(ranks)]
    return [*(launcher if ranks > 1 else []), str(program), *map(str, arguments)]


def execute(
    arguments: Sequence[str], cwd: Argument | None = None, timeout: float = 300
) -> subprocess.CompletedProcess[str]:
    """Runs a command. If it takes too long, ends it with all that it started, and raises."""
    with subprocess.Popen(
        arguments,
        cwd=cwd,
        env=environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            out, err = process.communicate(timeout=timeout)
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            # mpiexec needs a moment to pass the signal on to its ranks
            os.killpg(process.pid, signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(5)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    return subprocess.CompletedProcess(arguments, process.returncode, out, err)


def transcript(result: subprocess.CompletedProcess[str]) -> str:
    """The command with the end of its output, for a failure's message."""
    output = (result.stdout + result.stderr)[-6000:]
    return f"{shlex.join(result.args)}\nended with status {result.returncode}:\n{output}"


def run(
    *arguments: Argument,
    ranks: int = 1,
    cwd: Argument | None = None,
    expect_status: int = 0,
    timeout: float = 300,
) -> subprocess.CompletedProcess[str]:
    """Runs poet-opt, and raises unless it ends with the expected status."""
    result = execute(command(*arguments, ranks=ranks), cwd, timeout)
    if result.returncode != expect_status:
        raise AssertionError(transcript(result))
    return result


@functools.cache
def applications() -> set[str]:
    """Those that the program holds, as MOOSE's capabilities name them. Standalone it has none."""
    version = run("--version").stdout
    modules = {name.lower() for name in re.findall(r", (\w+App)\b", version)}
    return set() if "standalone" in version else {"poetapp", *modules}


def lacks(capabilities: str) -> str:
    """Why the program does not meet a spec's `capabilities`, such as 'poetapp & !xfemapp'."""
    for term in filter(None, map(str.strip, capabilities.split("&"))):
        if not re.fullmatch(r"!?\w+app", term):
            raise ValueError(f"The runner knows only applications as capabilities, not {term!r}")
        if term.startswith("!") == (term.lstrip("!") in applications()):
            return f"needs a build with {term}".replace("with !", "without ")
    return ""
