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
from poet_tools.phreeqc_heat import heat_block, moves_heat, thermal_properties
from poet_tools.phreeqc_losses import losses, notes
from poet_tools.phreeqc_rates import rates_text, reaction_text
from poet_tools.phreeqc_stagnant import Layer, layers_of
from poet_tools.phreeqc_study import Study, conditions_text, read_study

MOST_OBSERVATIONS = 5
MOST_SNAPSHOTS = 20
MOST_STEPS_IN_A_SHIFT = 100


def _porosity(study: Study, chosen: float) -> float:
    """Of the mobile water in the shortest cells: the column's own, if it has one."""
    column = study.periods[0].column
    if column.stagnant.is_first_order():
        chosen = column.stagnant.mobile_porosity
    elif column.multi_d:
        chosen = min(1.0, *column.porosities or [column.multi_d.porosity]) or chosen
    stacks = (layers_of(study, cell) for cell in range(1, column.cells + 1))
    water = 1 + max(sum(layer.volume for layer in layers) for layers in stacks)
    return min(chosen, (0.9 if moves_heat(study) else 1) / water)


def _exponent(column: Column, number: int, porosity: float) -> float | None:
    """Gives a cell of this porosity the tortuosity that -multi_d gives it."""
    if not column.multi_d or porosity == 1:
        return None
    own = column.porosities[number - 1] if column.porosities else column.multi_d.porosity
    return column.multi_d.exponent * math.log(own, porosity) if 0 < own < 1 else None


def _stagnant(study: Study, zones: dict[str, Block], firsts: list[int]) -> dict[str, Block]:
    """A domain for each set of stagnant cells that are alike. `firsts` has each zone's cell."""
    column = study.periods[0].column
    names: dict[tuple[Layer, str, float], str] = {}
    members: dict[str, list[Scalar]] = {}
    domains: dict[str, Block] = {}
    for (zone, values), cell in zip(zones.items(), firsts, strict=True):
        pores, at_depth = values["porosity"], {0: ""}
        assert isinstance(pores, float)
        for layer in layers_of(study, cell):
            number = column.stack(cell)[layer.depth]
            name = f"stagnant{layer.depth}"
            name += f"_like_cell_{number}" if name in domains else ""
            name = names.setdefault((layer, at_depth[layer.partner], pores), name)
            at_depth[layer.depth] = name
            members.setdefault(name, []).append(zone)
            held = zip(REACTANTS, layer.contents, strict=True)
            domains.setdefault(
                name,
                {
                    "porosity": pores * layer.volume,
                    "exchange_rate": pores * layer.rate,
                    "exchanges_with": at_depth[layer.partner] or None,
                    **{kind: number for kind, origin in held if origin},
                },
            )
    return {
        name: {"zones": members[name] if len(members[name]) < len(zones) else None, **domain}
        for name, domain in domains.items()
    }


def _zones(study: Study, porosity: float) -> tuple[dict[str, Block], list[int], str]:
    """A zone for each set of cells that are alike, each cell's block, and more PHREEQC text."""
    periods, column = study.periods, study.periods[0].column
    shortest = min(column.lengths)
    flows = any(period.column.direction for period in periods)
    diffusion = column.diffusion if column.time_step and not column.multi_d else 0
    has_heat = moves_heat(study)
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
            exponent := _exponent(column, number, pores),
            layers_of(study, number),
        )
        if key not in block_of:
            block_of[key] = len(zones)
            reaction = reaction_text(study, number)
            differs = (pores, factor) != (porosity, column.correction())
            text += conditions_text(steppers, number) + reaction
            zones[f"like_cell_{number}"] = {
                "block": block_of[key],
                "porosity": pores,
                **{kind: number for kind in REACTANTS if kind in cell},
                **({"kinetics": number} if reaction else {}),
                "diffusion": diffusion * factor or None,
                "longitudinal_dispersivity": flows * dispersivity * factor or None,
                "porosity_exponent": exponent or None,
                **(thermal_properties(study, pores, factor) if has_heat and differs else {}),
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


def _steps_in_a_shift(study: Study) -> int:
    """Reactions within a step see the temperature of its end, which a long one would spoil."""
    columns = [period.column for period in study.periods]
    reacts = any(study.has(kind) for kind in REACTANTS if kind != "solution")
    if not (reacts and moves_heat(study)) or any(column.direction for column in columns):
        return 1
    numbers = (
        c.time_step * max(c.heat_diffusion or 0, c.diffusion) / min(c.lengths) ** 2 for c in columns
    )
    return max(
        1, min(math.ceil(3 * max(numbers) / columns[0].heat_retardation), MOST_STEPS_IN_A_SHIFT)
    )


def _executioner(study: Study, parts: int) -> Block:
    periods, first = study.periods, study.periods[0]
    common: Block = {"type": "Transient", "start_time": first.start or None}
    if all(period.dt == first.dt for period in periods):
        steps = parts * sum(period.column.shifts for period in periods)
        return {**common, "dt": first.dt / parts, "num_steps": steps}
    ends = [
        p.start + p.dt * (n + 1) / parts for p in periods for n in range(parts * p.column.shifts)
    ]
    stepper: Block = {"type": "TimeSequenceStepper", "time_sequence": [first.start, *ends]}
    return {**common, "end_time": ends[-1], "TimeStepper": stepper}


def _observations(column: Column) -> dict[str, Block]:
    mobile = {n: cell for cell in range(1, column.cells + 1) for n in column.stack(cell)}
    cells = list(dict.fromkeys(mobile[n] for n in column.punch_cells if n in mobile))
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
        timed = period.column.direction == 0 or study.has("kinetics")
        timed = timed or bool(period.column.multi_d) or period.column.stagnant.is_first_order()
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

    porosity, parts = _porosity(study, porosity), _steps_in_a_shift(study)
    zones, blocks, of_zones = _zones(study, porosity)
    firsts = [blocks.index(block) + 1 for block in range(len(zones))] if blocks else [1]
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
    steps = parts * sum(period.column.shifts for period in study.periods)
    is_transport = column.keyword == "transport"
    every = parts * column.punch_frequency
    folder = Path() if database else source.parent
    texts[output] = input_text(
        [
            f"The {column.keyword.upper()} column of {source.name}. "
            + ("One step is one shift." if parts == 1 else f"A shift has {parts} steps."),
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
                "Transport": (
                    {"diffusion_model": "by_species", "diffusion": column.multi_d.diffusion}
                    if column.multi_d
                    else {}
                ),
                "Heat": heat_block(study, porosity),
                "Stagnant": _stagnant(study, zones, firsts),
                "Coupling": {"splitting": "phreeqc" if is_transport else None},
                "Observations": _observations(column),
                "Snapshots": {"interval": every * math.ceil(steps / (MOST_SNAPSHOTS * every))},
            },
            "Executioner": _executioner(study, parts),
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
