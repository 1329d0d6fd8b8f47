"""Turn a PHREEQC column into an input for POET."""

import itertools
import math
import os
from pathlib import Path

from poet_tools.errors import PoetError
from poet_tools.files import replacing
from poet_tools.gmsh import mesh_text
from poet_tools.hit import Block, Scalar, input_text, refuse_to_replace
from poet_tools.phreeqc_column import Column
from poet_tools.phreeqc_file import REACTANTS
from poet_tools.phreeqc_losses import losses, notes
from poet_tools.phreeqc_rates import rates_text, reaction_text
from poet_tools.phreeqc_study import Study, conditions_text, read_study

MOST_OBSERVATIONS = 5
MOST_SNAPSHOTS = 20


def _zones(study: Study, porosity: float) -> tuple[dict[str, Block], list[int], str]:
    """A zone for each set of cells that are alike, each cell's block, and more PHREEQC text."""
    periods, column = study.periods, study.periods[0].column
    shortest = min(column.lengths)
    flows = any(period.column.direction for period in periods)
    diffusion = column.diffusion if column.time_step else 0
    factors = [factor if factor > 0 else column.correction() for factor in column.corrections()]
    halved = [period.column.halved_cell() for period in periods]
    block_of: dict[object, int] = {}
    zones: dict[str, Block] = {}
    blocks, text = [], ""
    for number, (cell, length, dispersivity, factor) in enumerate(
        zip(study.cells, column.lengths, column.dispersivities, factors, strict=True), 1
    ):
        # A shift moves every cell's water on by one cell, so all hold the same volume
        pores = porosity * shortest / length if flows else porosity
        steppers = periods[0].cells[number - 1]
        reactions = tuple(period.cells[number - 1].get("reaction") for period in periods)
        key = (
            *map(cell.get, REACTANTS),
            *map(steppers.get, ("reaction_temperature", "reaction_pressure")),
            reactions,
            number if any(reactions) and number in halved else 0,
            pores,
            dispersivity,
            factor,
        )
        if key not in block_of:
            block_of[key] = len(zones)
            reaction = reaction_text(study, number)
            text += conditions_text(steppers, number) + reaction
            zones[f"like_cell_{number}"] = {
                "block": block_of[key],
                "porosity": pores,
                **{kind: number for kind in REACTANTS if kind in cell},
                **({"kinetics": number} if reaction else {}),
                "diffusion": diffusion * factor or None,
                "longitudinal_dispersivity": flows * dispersivity * factor or None,
            }
        blocks.append(block_of[key])
    if len(zones) == 1:
        return {"column": {**zones["like_cell_1"], "block": None}}, [], text
    return zones, blocks, text


def _gmsh_text(lengths: tuple[float, ...], blocks: list[int]) -> str:
    points = [(x, 0, 0) for x in itertools.accumulate(lengths, initial=0.0)]
    cells = [(1, f"zone_{block}", [i, i + 1]) for i, block in enumerate(blocks)]
    return mesh_text(points, [*cells, (0, "left", [0]), (0, "right", [len(cells)])])


def _flow(study: Study, porosity: float) -> tuple[Block, dict[str, Block]]:
    """The blocks Flow and Boundaries. A velocity that changes is a flux through the left end."""
    periods, column = study.periods, study.periods[0].column
    velocities = [p.column.direction * porosity * min(column.lengths) / p.dt for p in periods]
    changes = len(set(velocities)) > 1
    drives: dict[str, Block] = {"left": {"flux": velocities}, "right": {"pressure": 0}}
    boundaries: dict[str, Block] = {}
    for side, kind in zip(("left", "right"), column.ends, strict=True):
        known = [period.solutions[side] for period in periods if side in period.solutions]
        solutions: list[Scalar] = [p.solutions.get(side, known[0]) for p in periods if known]
        if known or changes:
            boundaries[side] = {
                "boundary": side,
                "times": [period.start for period in periods] if len(periods) > 1 else None,
                "solution": solutions[0] if len(solutions) == 1 else solutions or None,
                "fixed": kind == "constant" or None,
                **(drives[side] if changes else {}),
            }
    if changes:
        return {"model": "darcy"}, boundaries
    uniform: Block = {"model": "uniform", "darcy_velocity": [velocities[0], 0, 0]}
    return uniform if velocities[0] else {}, boundaries


def _executioner(study: Study) -> Block:
    periods, first = study.periods, study.periods[0]
    common: Block = {"type": "Transient", "start_time": first.start or None}
    if all(period.dt == first.dt for period in periods):
        return {**common, "dt": first.dt, "num_steps": sum(p.column.shifts for p in periods)}
    ends = [p.start + p.dt * (shift + 1) for p in periods for shift in range(p.column.shifts)]
    stepper: Block = {"type": "TimeSequenceStepper", "time_sequence": [first.start, *ends]}
    return {**common, "end_time": ends[-1], "TimeStepper": stepper}


def _observations(column: Column) -> dict[str, Block]:
    cells = [cell for cell in dict.fromkeys(column.punch_cells) if 1 <= cell <= column.cells]
    if not 0 < len(cells) <= MOST_OBSERVATIONS:
        cells = [column.cells if column.direction >= 0 else 1]
    ends = list(itertools.accumulate(column.lengths))
    return {
        f"cell{cell}": {"point": [ends[cell - 1] - column.lengths[cell - 1] / 2, 0, 0]}
        for cell in cells
    }


def _database(name: str, folder: Path, output: Path) -> str:
    """A file that is there, or else the name of one that may come with PhreeqcRM."""
    file = folder / name.replace("\\", "/")
    return os.path.relpath(file, output.parent) if file.is_file() else file.name


def convert(
    source: Path,
    output: Path,
    *,
    choice: int = 1,
    database: str = "",
    porosity: float = 0.3,
    force: bool = False,
    partial: bool = False,
) -> tuple[list[Path], list[str]]:
    """Write `output` and its PHREEQC file. Returns the files, and what was not carried over."""
    study = read_study(source, choice)
    column = study.periods[0].column
    for period in study.periods:
        timed = period.column.direction == 0 or any("kinetics" in cell for cell in study.cells)
        if timed and period.column.time_step == 0:
            raise PoetError(f"{period.place}: this column needs a -time_step.")
    left_out = losses(study)
    if left_out and not partial:
        raise PoetError(
            "\n".join(["POET would not give PHREEQC's result for this column:", *left_out])
            + "\nWith --partial, the rest of it is converted."
        )
    left_out += notes(study)
    if not database and not study.database:
        left_out.append(f"{source} has no DATABASE line; phreeqc.dat is used (see --database).")

    zones, blocks, of_zones = _zones(study, porosity)
    chemistry, mesh_file = (output.with_name(output.stem + end) for end in ("_cells.pqi", ".msh"))
    texts = {
        chemistry: f"# The cells of {source.name}, for {output.name}\n"
        + study.chemistry
        + rates_text(study)
        + of_zones
    }
    mesh: Block = {
        "type": "GeneratedMeshGenerator",
        "dim": 1,
        "nx": column.cells,
        "xmax": math.fsum(column.lengths),
        "subdomain_ids": blocks or None,
    }
    if len(set(column.lengths)) > 1:
        texts[mesh_file] = _gmsh_text(column.lengths, blocks or [0] * column.cells)
        mesh = {"type": "FileMeshGenerator", "file": mesh_file.name}
        zones = {
            name: {**zone, "block": f"zone_{n}"} for n, (name, zone) in enumerate(zones.items())
        }

    flow, boundaries = _flow(study, porosity)
    if flow.get("model") == "darcy":
        zones = {name: {**zone, "permeability": 1e-12} for name, zone in zones.items()}
    steps = sum(period.column.shifts for period in study.periods)
    is_transport = column.keyword == "transport"
    every = column.punch_frequency
    folder = Path() if database else source.parent
    texts[output] = input_text(
        [
            f"The {column.keyword.upper()} column of {source.name}. One step is one shift.",
            *(f"Not carried over: {note}" for note in left_out),
        ],
        {
            "Mesh": {"column": mesh},
            "ReactiveTransport": {
                "Chemistry": {
                    "database": _database(
                        database or study.database or "phreeqc.dat", folder, output
                    ),
                    "input": chemistry.name,
                    "cell_solution": 1,
                    "equilibrate_at_start": None if is_transport else False,
                    "output_units": "mol_per_litre",
                },
                "Zones": zones,
                "Flow": flow,
                "Boundaries": boundaries,
                "Coupling": {"splitting": "phreeqc" if is_transport else None},
                "Observations": _observations(column),
                "Snapshots": {"interval": every * math.ceil(steps / (MOST_SNAPSHOTS * every))},
            },
            "Executioner": _executioner(study),
            "Outputs": {"csv": True},
        },
    )
    if any(path.resolve() == source.resolve() for path in texts):
        raise PoetError(f"That would replace {source}. Choose another name with -o.")
    if not force:
        refuse_to_replace(list(texts))
    for path, text in texts.items():
        with replacing(path) as part:
            part.write_text(text, encoding="utf-8")
    return list(texts), left_out
