"""How the temperatures and pressures of a PHREEQC column change, and POET's [Heat] for that."""

from collections.abc import Iterator

from poet_tools.hit import Block
from poet_tools.phreeqc_study import Study

WATER_HEAT_CAPACITY = 4.18e6
"""J/(m^3 K): POET's default."""
_SAME = {"temperature": 0.1, "pressure": 0.5}
"""K and atm by which waters may differ."""


def _held(study: Study, kind: str) -> list[float | None]:
    """What REACTION_TEMPERATURE or REACTION_PRESSURE sets in each cell of each period."""
    origins = [cell.get("reaction_" + kind) for period in study.periods for cell in period.cells]
    return [origin.conditions[kind] if origin else None for origin in origins]


def _range(study: Study, kind: str) -> tuple[float, float]:
    cells = [*study.cells, *study.periods[0].stagnant.values()]
    waters = [cell["solution"] for cell in cells] + [w for p in study.periods for w in p.waters]
    found = [water.conditions[kind] for water in waters]
    found += [value for value in _held(study, kind) if value is not None]
    return min(found), max(found)


def _varies(study: Study, kind: str) -> bool:
    """Whether it changes in any cell."""
    held = _held(study, kind)
    is_steady = None not in held and held == held[: len(study.cells)] * len(study.periods)
    if is_steady and all(period.column.heat_retardation == 1 for period in study.periods):
        return False
    low, high = _range(study, kind)
    return high - low > _SAME[kind]


def _obstacle(study: Study) -> str:
    """Why POET cannot move the column's heat; "" if it can."""
    columns = [period.column for period in study.periods]
    if any(value is not None for value in _held(study, "temperature")):
        return "REACTION_TEMPERATURE holds it in some cells or periods only"
    if study.periods[0].stagnant:
        return "in POET stagnant water has the temperature of the mobile water"
    if columns[0].multi_d:
        return "with -multi_d PHREEQC lets heat diffuse as the viscosity has it"
    if len({(column.heat_retardation, column.heat_diffusion) for column in columns}) > 1:
        return "-thermal_diffusion changes between the periods"
    return ""


def moves_heat(study: Study) -> bool:
    """Whether the converted column transports heat."""
    return _varies(study, "temperature") and not _obstacle(study)


def heat_losses(study: Study) -> Iterator[str]:
    """What would change the result."""
    for kind, why in (("temperature", _obstacle(study)), ("pressure", "each cell keeps its own")):
        if why and _varies(study, kind):
            low, high = _range(study, kind)
            spread = f"the {kind} of the solutions is from {low:g} to {high:g}"
            yield f"{study.place}: {spread}, but {why}."


def thermal_properties(study: Study, porosity: float, factor: float) -> Block:
    """Of a zone. `factor` is that of -correct_disp."""
    column = study.periods[0].column
    low, high = _range(study, "temperature")
    # Within 1 K, PHREEQC lets heat diffuse only as the solutes do
    diffusion = max(column.diffusion, (column.heat_diffusion or 0) * (high - low > 1))
    water = porosity * WATER_HEAT_CAPACITY
    return {
        "solid_heat_capacity": (column.heat_retardation - 1) * water / (1 - porosity),
        "thermal_conductivity": water * diffusion * factor * bool(column.time_step),
    }


def heat_block(study: Study, porosity: float) -> Block:
    """The block Heat, for zones of this porosity."""
    if moves_heat(study):
        factor = study.periods[0].column.correction()
        return {"model": "transport", **thermal_properties(study, porosity, factor)}
    low, high = _range(study, "temperature")
    return {"model": "isothermal" if high - low > _SAME["temperature"] else None}
