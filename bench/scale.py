"""How POET scales, on examples/injection_3d. Prints Markdown tables.

size        time, memory and solves for each cell, at --cells and at a tenth of that
growth      what ten times the cells, steps, zones, wells or observations cost, on one rank
bandwidth   advection against a STREAM triad
efficiency  strong and weak, on up to --ranks
traffic     messages and bytes a rank, on up to --counted-ranks (needs Open MPI)
prediction  720 and 10,000 ranks, from the size and traffic runs
"""

import argparse
import dataclasses
import functools
import itertools
import math
import os
import re
import resource
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np

from growth import Aquifer
from harness import app
from poet_tools.hit import Block, input_text
from poet_tools.run import Run

PHASES = ("flow", "transport", "chemistry", "cache", "wait", "output")
WORK = app.ROOT / "build" / "bench" / "scale"
LATENCY, NETWORK = 2e-6, 10e9  # s a message and bytes/s, assumed for the prediction
COUNTED_CELLS = 200  # a rank
COUNTED_STEPS = (11, 19)  # their difference leaves out the start and the end
RUNS = itertools.count(1)
Report = dict[str, Any]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{float(f'{c:.3g}'):g}" if isinstance(c, float) else str(c) for c in row)
        print("| " + " | ".join(cells) + " |", flush=True)


def checked(*arguments: object) -> str:
    result = app.execute([str(argument) for argument in arguments], WORK, 86400)
    if result.returncode != 0:
        sys.exit(app.transcript(result))
    return result.stdout


def doublings(most: int) -> list[int]:
    return sorted({most, *(2**power for power in range(most.bit_length()))})


def launch(cells: int, ranks: int, steps: int, *settings: str) -> Run:
    folder = WORK / f"{cells}_cells"
    generator = app.ROOT / "examples" / "injection_3d" / "generate.py"
    checked(sys.executable, generator, "--cells", cells, "-o", folder)
    base = folder / f"run_{next(RUNS)}"
    arguments: tuple[str, ...] = (
        "-i",
        str(folder / "input.i"),
        f"Outputs/file_base={base}",
        *settings,
    )
    arguments += (f"Executioner/num_steps={steps}",)
    checked(*app.command(*arguments, ranks=ranks))
    return Run(base)


simulate = functools.cache(launch)


def size(given: argparse.Namespace) -> None:
    """The memory of a run of almost no cells is that of the libraries and the empty cache."""
    empty = simulate(18, given.ranks, 1).report["peak_memory_mb"]["mean"]
    rows = []
    for cells in (given.cells // 10, given.cells):
        run = simulate(cells, given.ranks, given.steps)
        report, chloride = run.report, run.field("Cl")
        seconds, memory = report["seconds_max"]["total"], report["peak_memory_mb"]
        rows.append(
            [
                report["cells"],
                seconds,
                1e6 * seconds / report["cell_updates"],
                memory["max"],
                1e3 * (memory["mean"] - empty) * given.ranks / report["cells"],
                100
                * (report["phreeqc_solves"] + report["equation_solves"])
                / report["cell_updates"],
                100 * float(np.mean(chloride > chloride.max() / 2)),
                max(report["mass_balance"].values()),
            ]
        )
    header = "cells|s|µs a cell and step|MB a rank|kB a cell|% solved|% in the plume|mass balance"
    ratios = [
        "ratio",
        *(large / small if small else "" for small, large in zip(*rows, strict=True)),
    ]
    table(
        f"Size, on {given.ranks} ranks", header.split("|"), [*rows, [ratios[0], *ratios[2:-1], ""]]
    )


def cost(aquifer: Aquifer) -> tuple[float, float]:
    """The processor's seconds, which other work on the machine changes least, and the peak MB."""
    (WORK / "aquifer.i").write_text(aquifer.text())
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    checked(*app.command("-i", "aquifer.i"))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, Run(WORK / "aquifer_out").report["peak_memory_mb"]["max"]


def growth(_: argparse.Namespace) -> None:
    """What is counted is so numerous that it is most of the larger run's cost."""
    cases: dict[str, tuple[Aquifer, dict[str, Any]]] = {
        "cells": (Aquifer(), {"cells": 40_000}),
        "steps": (Aquifer(cells=250, checkpoints=True), {"steps": 100}),
        "zones": (Aquifer(cells=40_000), {"zones": 4000}),
        "wells": (Aquifer(), {"wells": 1000}),
        "observations": (Aquifer(), {"points": 3000}),
        "all but steps": (Aquifer(), {"cells": 20_000, "zones": 500, "wells": 500, "points": 500}),
    }
    rows = []
    for name, (base, counts) in cases.items():
        small, large = (
            cost(
                dataclasses.replace(base, **{key: factor * count for key, count in counts.items()})
            )
            for factor in (1, 10)
        )
        times, memories = ((a, b, b / a) for a, b in zip(small, large, strict=True))
        rows.append([name, " / ".join(map(str, counts.values())), *times, *memories])
    header = "of|from|s|s for ten times|ratio|MB|MB for ten times|ratio"
    table("Ten times as many, on one rank", header.split("|"), rows)


def bandwidth(given: argparse.Namespace) -> None:
    """Flow along the diagonal of a box, with so many substeps that they are most of the phase."""
    side, substeps, steps = round(given.cells ** (1 / 3)), 200, 3
    chemistry = app.ROOT / "examples" / "dolomite_2d" / "chemistry.pqi"
    inlet: Block = {"boundary": ["left", "bottom", "back"], "solution": 2}
    blocks: Block = {
        "Mesh": {
            "box": {"type": "GeneratedMeshGenerator", "dim": 3, "nx": side, "ny": side, "nz": side}
        },
        "ReactiveTransport": {
            "Chemistry": {"database": "phreeqc.dat", "input": str(chemistry)},
            "Zones": {"rock": {"porosity": 0.3, "solution": 1}},
            "Flow": {"model": "uniform", "darcy_velocity": [0.1 / side] * 3},
            "Boundaries": {"inlet": inlet},
            "Cache": {"mode": "digits", "digits": 1},
        },
        "Executioner": {"type": "Transient", "dt": substeps, "num_steps": steps},
    }
    (WORK / "box.i").write_text(input_text([], blocks))
    checked(*app.command("-i", "box.i", ranks=given.ranks))
    report = Run(WORK / "box_out").report
    checked(os.environ.get("MPICC", "mpicc"), "-O3", app.ROOT / "bench" / "triad.c", "-o", "triad")
    triad = float(checked(*app.command(ranks=given.ranks, program=WORK / "triad")))

    # As STREAM counts: each number once. The components (water, H, O, charge and the elements) are
    # read and written, with three fluxes and neighbours and the cell's place, end and factor.
    each = 2 * 8 * (4 + len(report["mass_balance"])) + 3 * 12 + 16
    moved = each * report["cell_updates"] * substeps / report["seconds_max"]["transport"]
    table(
        f"Transport and the memory's bandwidth, on {given.ranks} ranks",
        ["cells", "bytes a cell and substep", "transport, GB/s", "triad, GB/s", "ratio"],
        [[report["cells"], each, moved / 1e9, triad / 1e9, moved / triad]],
    )


def efficiency(given: argparse.Namespace) -> None:
    cells = given.cells // 10
    for kind in ("Strong", "Weak"):
        rows, first = [], 0.0
        for ranks in doublings(given.ranks):
            report = simulate(
                cells * ranks // given.ranks if kind == "Weak" else cells, ranks, given.steps
            ).report
            cost = ranks * report["seconds_max"]["total"] / report["cells"]
            first = first or cost
            spreads = [
                " / ".join(f"{report[f'seconds{of}'][phase]:.2f}" for of in ("_min", "", "_max"))
                for phase in PHASES
            ]
            rows.append(
                [ranks, report["cells"], report["seconds_max"]["total"], first / cost, *spreads]
            )
        header = ["ranks", "cells", "s", "efficiency", *PHASES]
        table(f"{kind} scaling; phases in seconds, min / mean / max", header, rows)


class Traffic(NamedTuple):
    """What a rank sends in a step. Each is that of the rank which sends most."""

    collective: float  # messages within collective calls
    direct: float  # messages to the owners of keys, and loans of cells
    both: float
    size: float  # bytes of both
    halo: float  # messages, which Open MPI does not count, as PETSc's are persistent
    halo_size: float


@functools.cache
def sent(ranks: int, apart: bool) -> Traffic:
    """Ranks that are `apart` share no memory, so they also read the table by messages."""
    prefix, totals, halos = WORK / "traffic", [], []
    settings = {
        "OMPI_MCA_pml": "ob1,monitoring",
        "OMPI_MCA_pml_monitoring_enable": "2",
        "OMPI_MCA_pml_monitoring_enable_output": "3",
        "OMPI_MCA_pml_monitoring_filename": str(prefix),
    }
    if apart:
        settings |= {"DHT_RANKS_PER_NODE": "1", "OMPI_MCA_osc": "^sm,rdma,pt2pt,ucx"}
    for steps in COUNTED_STEPS:
        files = [Path(f"{prefix}.{rank}.prof") for rank in range(ranks)]
        for file in files:
            file.unlink(missing_ok=True)
        with mock.patch.dict(os.environ, settings):
            run = launch(
                COUNTED_CELLS * ranks,
                ranks,
                steps,
                "ReactiveTransport/Cache/memory_per_rank=8",
                "ReactiveTransport/Transport/halo_exchange=point_to_point",
            )
        if not all(file.is_file() for file in files):
            sys.exit("Counting messages needs Open MPI with its monitoring components.")
        totals.append([counted(file.read_text()) for file in files])
        halos.append([run.report["halo"][of]["max"] for of in ("messages", "bytes")])
    most = [*np.diff(totals, axis=0)[0].max(axis=0), *np.diff(halos, axis=0)[0]]
    return Traffic(*(float(count / np.ptp(COUNTED_STEPS)) for count in most))


def counted(profile: str) -> list[int]:
    """The first four of Traffic, over a whole run of one rank."""
    lines = re.findall(r"(?m)^([EI])\t\d+\t\d+\t(\d+) bytes\t(\d+) msgs", profile)
    inner, outer = (sum(int(n) for kind, _, n in lines if kind == wanted) for wanted in "IE")
    return [inner, outer, inner + outer, sum(int(size) for _, size, _ in lines)]


def traffic(given: argparse.Namespace) -> None:
    header = "ranks|in collectives|to owners and borrowers|both|both over log2(ranks)|kB|halos|kB"
    for apart in (False, True):
        rows = []
        for ranks in doublings(given.counted_ranks)[1:]:
            of = sent(ranks, apart)
            each = of.both / math.log2(ranks)
            rows.append([ranks, *of[:3], each, of.size / 1e3, of.halo, of.halo_size / 1e3])
        table(
            f"The most messages of a rank in a step, with about {COUNTED_CELLS} cells a rank, "
            + ("as if each rank were a node" if apart else "on one node"),
            header.split("|"),
            rows,
        )


def prediction(given: argparse.Namespace) -> None:
    """Work is shared as evenly as it was here, but no step is shorter than one solve.

    The counts are those of ranks that share no memory. Collectives go on with the logarithm of the
    ranks, and halos stay as they are. Messages to owners go on with the logarithm at best. At worst
    they grow with the ranks, until each cell has its own question, answer and entry.
    Output takes as long as it did here.
    """
    report: Report = simulate(given.cells, given.ranks, given.steps).report
    slowest, steps = report["seconds_max"], report["steps"]
    solve = report["seconds"]["chemistry"] * given.ranks / max(1, report["equation_solves"])
    shared = (slowest["total"] - slowest["output"]) * given.ranks
    many = given.counted_ranks
    of = sent(many, True)
    rows = []
    for ranks, paper in ((720, "about 480 with its cache, 1,740 without"), (10_000, "")):
        work = shared / ranks + steps * solve + slowest["output"]
        cells, depth = report["cells"] / ranks, math.log(ranks) / math.log(many)
        direct = [of.direct * depth, min(of.direct * ranks / many, 3 * cells)]
        messages = of.collective * depth + of.halo + np.array([direct[0], max(direct)])
        size = max(1, cells / COUNTED_CELLS) * (of.size * depth + of.halo_size)
        low, high = work + steps * (messages * LATENCY + size / NETWORK)
        rows.append(
            [ranks, f"{messages[0]:.0f} to {messages[1]:.0f}", f"{low:.3g} to {high:.3g}", paper]
        )
    table(
        f"A PREDICTION, not a measurement, for {report['cells']} cells and {steps} steps, from "
        f"{1e6 * solve:.2g} µs a solve, {1e6 * LATENCY:g} µs a message and {NETWORK / 1e9:g} GB/s",
        ["ranks", "messages a step", "predicted s", "the 2021 paper's s, for 648,420 cells"],
        rows,
    )


def main() -> None:
    parts = {
        part.__name__: part for part in (size, growth, bandwidth, efficiency, traffic, prediction)
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    parser.add_argument("--cells", type=int, default=650_000, help="default: 650000")
    parser.add_argument("--steps", type=int, default=200, help="default: all 200")
    parser.add_argument("--ranks", type=int, default=os.cpu_count(), help="default: the cores")
    parser.add_argument("--counted-ranks", type=int, default=32, help="default: 32")
    given = parser.parse_args()
    if set(given.parts) - set(parts) or given.counted_ranks < 3 or given.ranks < 1:
        parser.error(f"the parts are {', '.join(parts)}; counting needs at least 3 ranks")
    WORK.mkdir(parents=True, exist_ok=True)
    for name in given.parts or parts:
        parts[name](given)


if __name__ == "__main__":
    main()
