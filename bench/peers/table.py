"""POET, a plain loop over PhreeqcRM and Reaktoro, on one column of equilibrium phases."""

import dataclasses
import json
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cache.models import Model, model_in
from cache.running import OFF, RESULTS, ROOT, Options, cache, hits, in_chemistry, in_turns, show
from oracle.module import DATABASES, Module
from peers.column import Array, Column
from poet_tools.compare import LEAST_SCALE, compare
from poet_tools.run import Run

UPWIND = "ReactiveTransport/Transport/scheme=upwind"
LEARNING_TOLERANCES = (1.0, 0.1, 0.01)  # Reaktoro's `reltol`; the first is its default
Fields = dict[str, Array]
"""Snapshots by cells."""


class Case:
    """What the peers need to know of a POET input."""

    def __init__(self, model: Model, assignments: list[str], exact: Run) -> None:
        blocks = model.settings(*assignments)["ReactiveTransport"]
        try:
            (zone,), (inlet,) = blocks["Zones"].values(), blocks["Boundaries"].values()
            self.cell = {key.upper(): int(zone[key]) for key in ("solution", "equilibrium_phases")}
            self.inflow, porosity = int(inlet["solution"]), float(zone["porosity"])
            velocity = float(blocks["Flow"]["darcy_velocity"].split()[0]) / porosity
        except (KeyError, ValueError) as error:
            raise SystemExit(
                f"{model.name} must be a column with one zone of equilibrium phases, one boundary "
                f"and a uniform flow ({error!r})."
            ) from error
        self.bulk = 1 / porosity if zone.get("amounts") == "per_litre_of_rock" else 1
        folder, names = model.inputs[-1].parent, blocks["Chemistry"]
        self.chemistry, own = folder / names["input"], folder / names["database"]
        self.database = own if own.is_file() else DATABASES / names["database"]

        transport = blocks["Transport"] | zone
        spreading = float(transport.get("longitudinal_dispersivity", 0)) * velocity
        spreading += float(transport.get("diffusion", 0))
        self.dt, dx = exact.times[-1] / exact.steps[-1], float(exact.mesh.volume[0])
        numbers = velocity * self.dt / dx, spreading * self.dt / dx**2
        self.column = Column(len(exact.centroid), exact.steps[-1], exact.steps[1:], *numbers)

    def module(self, cells: int) -> Module:
        return Module(str(self.database), self.chemistry, [self.cell] * cells, self.bulk)


def plain_loop(case: Case, convergence: float) -> tuple[float, Fields]:
    """The seconds in SetConcentrations, RunCells and GetConcentrations, and the totals."""
    module, seconds = case.module(case.column.cells), []
    knobs = f"KNOBS; -convergence_tolerance {convergence}"
    module.check(module.rm.RunString(True, False, False, knobs))

    def react(water: Array, _: bool) -> Array:
        began = time.process_time()
        reacted = module.react(water.T, 0, case.dt).T
        seconds.append(time.process_time() - began)
        return reacted

    written = case.column.run(module.react(None, 0, 0).T, module.solution(case.inflow), react)
    totals = np.array(list(written.values()))
    return sum(seconds), {n: totals[:, :, k] for k, n in enumerate(module.components) if k >= 4}


def write_reaktoro_job(case: Case, exact: Run) -> Path:
    module = case.module(1)

    def elements(water: Array) -> dict[str, float]:
        totals = dict(zip(module.components, map(float, water), strict=True))
        solvent, totals["Z"] = totals.pop("H2O"), totals.pop("Charge")
        return totals | {"H": totals["H"] + 2 * solvent, "O": totals["O"] + solvent}

    solids = [name for name, field in exact.fields.items() if field.kind == "solid"]
    # A mixture of both waters holds every species
    mixture = f"MIX; {case.cell['SOLUTION']} 0.5; {case.inflow} 0.5"
    phases = f"USE equilibrium_phases {case.cell['EQUILIBRIUM_PHASES']}"
    job = {
        "column": dataclasses.asdict(case.column),
        "database": str(case.database),
        "script": f"{case.chemistry.read_text()}\nEND\n{mixture}\n{phases}\nEND\n",
        "inflow": elements(module.solution(case.inflow)),
        "water": elements(module.react(None, 0, 0)[:, 0]),
        "minerals": {name: float(exact.field(name, 0)[0]) for name in solids},
    }
    file = RESULTS / "reaktoro-job.json"
    file.write_text(json.dumps(job))
    return file


def error(fields: Fields, reference: Fields) -> float:
    """As `poet-tools compare` defines it, over the fields that both have."""
    return max(
        float(np.sqrt(np.mean((fields[name] - wanted) ** 2, axis=1)).max())
        / max(LEAST_SCALE, float(np.abs(wanted).max()))
        for name, wanted in reference.items()
        if name in fields
    )


@dataclasses.dataclass(frozen=True)
class Result:
    label: str
    seconds: float
    error: float
    """Against the same program's full solve."""
    fields: Fields
    hits: float = 0


def fields_of(run: Run) -> Fields:
    return {n: np.array([run.field(n, step) for step in run.steps[1:]]) for n in run.main_fields}


def reaktoro(python: Path, case: Case, exact: Run) -> Iterator[Result]:
    job, saved = write_reaktoro_job(case, exact), RESULTS / "reaktoro-result.json"
    full: Fields = {}
    for reltol in (0, *LEARNING_TOLERANCES):
        command = [str(python), "-m", "peers.reaktoro_loop", str(job), str(reltol), str(saved)]
        subprocess.run(command, env={**os.environ, "PYTHONPATH": str(ROOT / "bench")}, check=True)
        found = json.loads(saved.read_text())
        fields = {name: np.array(values) for name, values in found["fields"].items()}
        full = full or fields
        label = f"Reaktoro, learning, reltol = {reltol:g}" if reltol else "Reaktoro, full solves"
        label += f" ({found['failures']} solves failed)" * (found["failures"] > 0)
        share = found["hits"] / exact.report["cell_updates"]
        yield Result(label, found["seconds"], error(fields, full), fields, share)


def main(options: Options, folder: str = str(ROOT / "bench" / "peers" / "acid_column")) -> None:
    """On one rank, with upwind transport."""
    model, given = model_in(Path(folder)), [UPWIND, *options.assignments]
    contenders = {
        "default": given,
        "mode = equations": [*given, *cache(mode="equations")],
        "mode = off": [*given, OFF],
    }
    runs = in_turns(f"peers-{model.name}", model.inputs, contenders, options.turns or 3, ranks=1)
    exact = runs["mode = off"]
    case = Case(model, given, exact)

    def results() -> Iterator[Result]:
        for label, run in runs.items():
            found = compare(run, exact).error
            yield Result(f"POET, {label}", in_chemistry(run), found, fields_of(run), hits(run))
        seconds, full = plain_loop(case, 1e-12)
        yield Result("plain loop over PhreeqcRM, converged to 1e-12 as in POET", seconds, 0, full)
        seconds, loose = plain_loop(case, 1e-8)
        yield Result("the same, to PHREEQC's default of 1e-8", seconds, error(loose, full), loose)
        if options.reaktoro:
            yield from reaktoro(options.reaktoro, case, exact)

    updates, ours, wanted = exact.report["cell_updates"], runs["default"], fields_of(exact)
    show(
        f"Time in chemistry on {model.name}: {case.column.cells} cells, {case.column.steps} steps",
        [
            *("program", "µs a cell update", "times POET's", "hits"),
            *("error against its own full solve", "difference from POET's mode = off"),
        ],
        (
            [
                result.label,
                f"{result.seconds / updates * 1e6:.2f}",
                f"{result.seconds / in_chemistry(ours):.1f}",
                f"{result.hits:.1%}",
                f"{result.error:.1e}",
                f"{error(result.fields, wanted):.1e}",
            ]
            for result in results()
        ),
    )
    if not options.reaktoro:
        print("\nFor Reaktoro, install conda-forge's reaktoro=1.2.3 and give --reaktoro PYTHON.")
