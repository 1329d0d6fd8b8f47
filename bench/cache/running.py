"""Runs poet-opt for a benchmark, and prints what came of it."""

import hashlib
import os
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness import app
from poet_tools.run import Run

ROOT, PROGRAM = app.ROOT, app.PROGRAM
RESULTS = ROOT / "build" / "bench"
DOLOMITE = ROOT / "examples" / "dolomite_2d" / "input.i"
OFF = "ReactiveTransport/Cache/mode=off"
ENVIRONMENT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", **os.environ}


@dataclass
class Options:
    """The command line; `bench/main.py --help` explains each."""

    release: Path | None = None
    references: Path | None = None
    models: list[Path] = field(default_factory=list)
    tolerances: list[float] = field(default_factory=lambda: [1e-2, 1e-3, 1e-4])
    modes: list[str] = field(default_factory=lambda: ["tolerance"])
    quick: bool = False
    assignments: list[str] = field(default_factory=list)
    ranks: int | None = None
    turns: int | None = None
    reaktoro: Path | None = None


class RunFailed(Exception):
    """poet-opt ended with an error."""


def cache(**settings: object) -> list[str]:
    """Command-line assignments to the parameters of [Cache]."""
    return [f"ReactiveTransport/Cache/{name}={value}" for name, value in settings.items()]


def simulate(
    name: str,
    inputs: Sequence[Path],
    *arguments: str,
    ranks: int = 2,
    program: Path = PROGRAM,
    folder: Path = RESULTS,
) -> Run:
    """Run to the end, with the results and the log in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    base, log = folder / name, folder / f"{name}.log"
    for stale in folder.glob(f"{name}_[0-9][0-9][0-9][0-9][0-9][0-9].h5"):
        stale.unlink()
    command = app.command("-i", *inputs, *arguments, ranks=ranks, program=program)
    with (
        log.open("w") as stream,
        subprocess.Popen(
            [*command, f"Outputs/file_base={base}"],
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=subprocess.STDOUT,
            env=ENVIRONMENT,
        ) as process,
    ):
        running = _share_running(process.pid) if ranks == 1 else 1
    if process.returncode != 0:
        raise RunFailed(f"status {process.returncode}, see {log}")
    Path(f"{base}.running").write_text(str(running))
    return Run(base)


def _share_running(pid: int) -> float:
    """Waits for a process. Of the time in which it wanted a core, the share in which it had one."""
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    running, queued, _ = map(int, Path(f"/proc/{pid}/schedstat").read_text().split())
    return running / (running + queued)


def reference(
    options: Options,
    name: str,
    inputs: Sequence[Path],
    *arguments: str,
    ranks: int = 2,
    program: Path = PROGRAM,
) -> Run:
    """A run to compare with. With --references, a kept one of the same model serves again.

    The model is the arguments, the ranks, and the files beside the inputs that are no results.
    """
    if not options.references:
        return simulate(name, inputs, *arguments, ranks=ranks, program=program)
    digest = hashlib.sha256(repr((arguments, ranks)).encode())
    for file in sorted({file for path in inputs for file in path.parent.iterdir()}):
        if file.is_file() and "_out" not in file.name:
            digest.update(file.read_bytes())
    folder = options.references.resolve() / f"{name}-{digest.hexdigest()[:12]}"
    if (folder / "run.running").is_file():
        return Run(folder / "run")
    return simulate("run", inputs, *arguments, ranks=ranks, program=program, folder=folder)


def in_turns(
    name: str, inputs: Sequence[Path], contenders: dict[str, list[str]], turns: int, ranks: int = 2
) -> dict[str, Run]:
    """The median run of each set of arguments. They take turns, as a machine's speed drifts."""
    runs: dict[str, list[Run]] = {label: [] for label in contenders}
    for turn in range(turns):
        for number, (label, arguments) in enumerate(contenders.items()):
            runs[label].append(simulate(f"{name}-{number}-{turn}", inputs, *arguments, ranks=ranks))
    return {label: sorted(each, key=seconds)[turns // 2] for label, each in runs.items()}


def seconds(run: Run, phase: str = "total") -> float:
    """On one rank, without the time for which other programs held the cores."""
    return float(run.report["seconds"][phase]) * float(Path(f"{run.base}.running").read_text())


def in_chemistry(run: Run) -> float:
    """Seconds in solves, lookups and waiting for other ranks."""
    return sum(seconds(run, phase) for phase in ("chemistry", "cache", "wait"))


def solves(run: Run) -> int:
    """Cells solved by PHREEQC or from the equations, audits included."""
    return int(run.report["phreeqc_solves"] + run.report.get("equation_solves", 0))


def share(run: Run, count: int) -> float:
    """Of the cell updates."""
    return float(count / max(run.report["cell_updates"], run.report["cache"]["lookups"]))


def hits(run: Run) -> float:
    """The share of cell updates that needed no solve."""
    return share(run, run.report["cache"]["hits"])


def imbalance(run: Run) -> float:
    return float(max(run.report["mass_balance"].values()))


def show(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is there."""
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
