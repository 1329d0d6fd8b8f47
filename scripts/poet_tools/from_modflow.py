"""Turn a MODFLOW 6 run into a grid, flow snapshots and an input for POET."""

import math
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import replacing
from poet_tools.flow_file import write_flow
from poet_tools.hit import input_text, refuse_to_replace
from poet_tools.modflow_flow import FlowRun
from poet_tools.modflow_medium import Medium, Values, read_values
from poet_tools.modflow_solutes import Solutes, left_out
from poet_tools.modflow_sources import Source, plain
from poet_tools.modflow_survey import Survey

LEAST_STEPS, MOST_STEPS = 100, 2000
STEPS_IN_TURNOVER = 16
"""While the bulk of the flow passes one cell. Fewer leave several per cent at a point source."""
MOST_OBSERVED_WELLS = 50


def _blocks(run: FlowRun, zones: Values | None) -> dict[str, Any]:
    """The mask of each block's cells."""
    stem, numbers = "layer", run.grid.layer + 1
    if zones is not None:
        stem, numbers = "zone", read_values(zones, run.grid, "--zones")
        if (numbers != np.round(numbers)).any():
            raise PoetError(f"{zones}, for --zones, must hold whole numbers.")
    return {f"{stem}_{int(number)}": numbers == number for number in np.unique(numbers)}


def _zones(
    run: FlowRun, blocks: list[str], medium: Medium, solutes: Solutes | None
) -> dict[str, dict[str, Any]]:
    rock = {**medium.zone, **(solutes.zone if solutes else {"solution": 1})}
    zones: dict[str, dict[str, Any]] = {name: {"block": name, **rock} for name in blocks}
    if blocks[0].startswith("layer"):
        zones = {"aquifer": {"block": blocks if run.routing.cells else None, **rock}}
    for name in run.routing.routers:
        if plain(name) in (*zones, *blocks):
            raise PoetError(f"POET needs the name '{name}' for a zone. Rename that package.")
        solution = solutes.number(solutes.first_water(name)) if solutes else 1
        zones[plain(name)] = {"block": plain(name), "porosity": 1, "solution": solution}
    return {name: {**zone, "budget": len(zones) > 1 or None} for name, zone in zones.items()}


def _source(source: Source, solutes: Solutes | None) -> dict[str, Any]:
    name, solution = source.name, None
    if name.type in ("loading", "fixed") or (source.enters and name.type != "storage"):
        solution = solutes.number(source.water) if solutes else 1
    if name.is_numbered and source.water:
        solution = int(source.water[0])
    if name.type in ("loading", "fixed") and source.temperature is not None:
        solution = None  # it is for heat alone
    kind = None if name.type == "water" else name.type
    return {
        "package": plain(name.package),
        "type": kind,
        "solution": solution,
        "temperature": source.temperature,
    }


def _waters(run: FlowRun, sources: list[Source]) -> Iterator[str]:
    """Which water each source stands for, unless it is its package's only one, and clean."""
    models = [solute.model.name for solute in run.solutes]
    for source in sources:
        name, water = source.name, source.water
        has_others = sum(other.name == name for other in sources) > 1
        if water and not name.is_numbered and (any(water) or has_others):
            variables = run.auxiliaries.get(name.package, models)
            values = ", ".join(f"{v} = {c:g}" for v, c in zip(variables, water, strict=False))
            what = "water" if name.type == "evaporation" else name.type.replace("fixed", "water")
            yield f"The source '{source.title}' is the {what} of '{name.package}' with {values}."


def _observations(run: FlowRun, survey: Survey) -> dict[str, dict[str, Any]]:
    """Of each well that pumps. Those without a name are told apart by their place."""
    numbers, found = run.grid.numbers(), {}
    for name, cells in survey.wells.items():
        title, router = survey.sources.title(name), run.routing.routers.get(name.package)
        pumping = [cell for cell, pumps in cells.items() if pumps]
        if router:
            places = {(cell - router.first + 1,) for cell in pumping}
        else:
            places = {tuple(numbers[cell, len(run.grid.shape) > 1 :].tolist()) for cell in pumping}
        if len(places) == 1 or (places and name.part):
            found[f"pumped_{title}"] = {"source": title}
            continue
        for place in sorted(places):
            where: dict[str, Any] = {
                "cell": place,
                "block": plain(name.package) if router else None,
            }
            found["_".join(["pumped", title, *map(str, place)])] = {"source": title, **where}
    if len(found) > MOST_OBSERVED_WELLS:
        run.notes.append(f"Of {len(found)} pumping wells, {MOST_OBSERVED_WELLS} are observed.")
    return dict(list(found.items())[:MOST_OBSERVED_WELLS])


def _write_text(path: Path, text: str) -> None:
    with replacing(path) as part:
        part.write_text(text, encoding="utf-8")


def convert(
    folder: Path,
    output: Path,
    *,
    model: str = "",
    transport: Path | bool = True,
    chemistry: Path = Path("chemistry.pqi"),
    porosity: Values | None = None,
    dispersivities: Sequence[Values] = (),
    zones: Values | None = None,
    fields: Mapping[str, Values] | None = None,
    auxiliary: Sequence[str] = (),
    with_solutes: bool = False,
    force: bool = False,
) -> tuple[list[Path], list[str]]:
    """Write `output`, a grid and the flow. Returns the files, and what the user should know.

    `transport` is the folder of a separate simulation, or whether to read the flow's own GWT.
    """
    endings = ("_grid.h5", "_flow.h5", *["_solutes.pqi"] * with_solutes)
    written = [output, *(output.with_name(output.stem + end) for end in endings)]
    grid_file, flow_file = written[1:3]
    chemistry = written[-1] if with_solutes else chemistry
    if not force:
        refuse_to_replace(written)
    if with_solutes and auxiliary:
        raise PoetError("--solutes takes the concentrations from SSM. Leave out --auxiliary.")
    folder = folder.parent if folder.is_file() else folder

    with ExitStack() as files, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="flopy")  # they are for FloPy's developers
        run = FlowRun(folder, model, transport, auxiliary, files)
        medium, blocks = Medium(run, porosity, dispersivities, fields or {}), _blocks(run, zones)
        survey = Survey(run, medium.porosity)
        if medium.stagnant and not survey.is_confined:
            raise PoetError("POET takes an immobile domain (IST) only where all cells stay full.")
        sources = survey.sources.all
        solutes = Solutes(run, medium, sources) if with_solutes else None
        zone_blocks = _zones(run, list(blocks), medium, solutes)
        write_flow(flow_file, survey.cells, survey.faces, survey.snapshots())
    with h5py.File(flow_file, "a") as file:
        file["porosity"], file["modflow_node"] = medium.porosity, run.grid.nodes + 1
    survey.write_grid(grid_file, blocks, medium.fields)

    end = run.steps[-1].end
    steps = min(
        max(math.ceil(STEPS_IN_TURNOVER * end / survey.turnover / 100) * 100, LEAST_STEPS),
        MOST_STEPS,
    )
    in_rock = list(zone_blocks)[: len(zone_blocks) - len(run.routing.routers)]
    reactive = {
        "Chemistry": {
            "database": "phreeqc.dat",
            "input": os.path.relpath(chemistry, output.parent),
        },
        "Zones": zone_blocks,
        "Flow": {"model": "snapshots", "file": flow_file.name, "water_table": True},
        "Sources": {source.title: _source(source, solutes) for source in sources},
        "Transport": medium.transport,
        "Heat": medium.heat,
        "Stagnant": {name: {"zones": in_rock, **own} for name, own in medium.stagnant.items()},
        "Snapshots": {"interval": steps // 10},
        "Observations": _observations(run, survey),
    }
    if solutes:
        _write_text(chemistry, solutes.text())
    else:
        run.notes += [note for solute in run.solutes for note in left_out(solute)]
    notes = [
        *medium.remarks,
        *(solutes.remarks() if solutes else _waters(run, sources)),
        *(f"Not carried over: {note}" for note in dict.fromkeys(run.notes)),
    ]
    heading = f"The flow of the MODFLOW 6 run in {folder}."
    if not solutes:
        heading += " Choose the SOLUTION of each zone and source, and the reactants."
    everything: dict[str, Any] = {
        "Mesh": {"grid": {"type": "FileMeshGenerator", "file": grid_file.name}},
        "ReactiveTransport": reactive,
        "Executioner": {"type": "Transient", "dt": end / steps, "end_time": end},
        "Outputs": {"csv": True},
    }
    _write_text(output, input_text([heading, *notes], everything))
    return written, notes
