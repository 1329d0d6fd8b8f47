"""What a PHREEQC column has that POET cannot carry over."""

import itertools
import re
from collections.abc import Iterator

from poet_tools.phreeqc_file import Block
from poet_tools.phreeqc_heat import heat_losses
from poet_tools.phreeqc_rates import basic_words, programs, rates_in_use
from poet_tools.phreeqc_stagnant import stagnant_losses
from poet_tools.phreeqc_study import DESKTOP, Period, Study

_OPTIONS = {
    "interlayer_d": "-interlayer_d: in POET nothing diffuses through interlayers.",
    "fix_current": "-fix_current: POET has no electrical current.",
    "dump_restart": "-dump_restart: POET starts at the first shift.",
}
_THERMODYNAMICS = """solution_master_species solution_species exchange_master_species sit pitzer
    exchange_species surface_master_species surface_species llnl_aqueous_model_parameters isotopes
    named_expressions rate_parameters_pk rate_parameters_svd rate_parameters_hermanska mean_gammas
    gas_binary_parameters"""


def _words(block: Block) -> set[str]:
    return basic_words("\n".join(line.text for line in block.body))


def _later_definitions(study: Study) -> Iterator[str]:
    first = study.periods[0].blocks
    used = {word for block in first if block.keyword != "phases" for word in _words(block)}
    for block in study.periods[-1].blocks[len(first) :]:
        names = " ".join(line.words[0] for line in block.body if len(line.words) == 1)
        if block.keyword in _THERMODYNAMICS.split() or (
            block.keyword == "phases" and basic_words(names) & used - {"G", "S", "A"}
        ):
            yield f"{block.head.place}: {block.keyword.upper()} would hold from the first period."


def _rates(study: Study) -> Iterator[str]:
    rates, blocks = rates_in_use(study), study.periods[-1].blocks
    for name in rates[-1].keys() - rates[0].keys():
        yield f"{study.place}: RATES {name} replaces the database's in a later period."
    words = basic_words("".join(text for known in rates for text in known.values()))
    if "CALC_VALUE" in words:
        called = programs(blocks, "calculate_values")
        if not programs(study.periods[0].blocks, "calculate_values").items() <= called.items():
            yield f"{study.place}: CALCULATE_VALUES change between the periods."
        inner = basic_words("".join(called.values()))
        for word in sorted(inner & {"SIM_TIME", "STEP_NO"}):
            yield f"{study.place}: {word} in CALCULATE_VALUES does not follow the column."
        words |= inner
    for word in sorted(words & {"CELL_NO", "DIST", "SIM_NO", "TRANSPORT_CELL_NO"}):
        yield f"{study.place}: a rate reads {word}. Give what differs between cells in -parms."
    for block in blocks:
        if block.keyword in DESKTOP and "PUT" in _words(block) and words & {"GET", "EXISTS"}:
            yield f"{block.head.place}: a rate may GET what {block.keyword.upper()} PUTs."


def _species(period: Period) -> Iterator[str]:
    """Of -multi_d."""
    column = period.column
    if not column.multi_d:
        return
    start = f"{period.place}: -multi_d"
    porosities = column.porosities or (column.multi_d.porosity,)
    if column.multi_d.follows_conductance:
        yield f"{start} with coefficients that follow the ionic strength."
    if not (0 < min(porosities) >= column.multi_d.least_porosity and max(porosities) <= 1):
        yield f"{start} with a porosity below its limit, or above 1."
    if len(set(column.lengths)) > 1:
        yield f"{start} with unequal -lengths, whose cross-sections follow from each cell's water."
    if (halved := column.halved_cell()) and "reaction" in period.cells[halved - 1]:
        yield f"{start} with a REACTION in the cell at the inlet."
    for block in period.blocks:
        options = [line.words[0].lower().lstrip("-") for line in block.body if line.words]
        if block.keyword == "surface" and any(re.match("do|dif", word) for word in options):
            yield f"{block.head.place}: with -multi_d, PHREEQC diffuses through this layer too."
        if block.keyword == "solution" and any(word.startswith("pot") for word in options):
            yield f"{block.head.place}: -potential: POET has no electrical current."


def _mixing(period: Period) -> Iterator[str]:
    column = period.column
    if not column.direction:
        return
    if min(column.dispersivities) == 0 < max(column.dispersivities):
        yield (
            f"{period.place}: -dispersivities are 0 in some cells only, where PHREEQC mixes by "
            "the values of other cells and does not conserve mass."
        )
    if min(column.corrections()) < 0:
        yield f"{period.place}: -correct_disp, with a held end that mixes little."
    spread = 2 * column.diffusion * column.time_step
    for (a, alpha), (b, beta) in itertools.pairwise(
        zip(column.lengths, column.dispersivities, strict=True)
    ):
        dispersive = 2 / (a / alpha + b / beta) if alpha and beta else 0
        unbalanced = spread / (a + b) * abs(1 / a - 1 / b)
        if unbalanced > 0.02 * dispersive + 0.01 / column.shifts:
            yield (
                f"{period.place}: with flow, PHREEQC's diffusion between unequal -lengths does "
                "not conserve mass."
            )


def losses(study: Study) -> list[str]:
    """All that would change the result."""
    found = [*study.losses, *_later_definitions(study), *_rates(study), *heat_losses(study)]
    found += stagnant_losses(study)
    for period in study.periods:
        found += [f"{at}: {_OPTIONS[k]}" for k, at in period.options.items() if k in _OPTIONS]
        found += [*_mixing(period), *_species(period)]
        for cell in period.cells:
            if "mix" in cell and study.keyword == "advection":
                found.append(f"{cell['mix'].block.head.place}: MIX is not applied to the cells.")
            if "reaction" in cell and (block := cell["reaction"].block).keyword != "reaction":
                name = block.keyword.upper()
                found.append(f"{block.head.place}: {name} is not applied; write a REACTION.")
    return list(dict.fromkeys(found))


def notes(study: Study) -> list[str]:
    """All that only changes what is written."""
    found = []
    for block in study.periods[-1].blocks:
        if block.keyword in DESKTOP:
            found.append(f"{block.head.place}: {DESKTOP[block.keyword]}")
        elif block.keyword == "user_punch":
            for word in sorted(_words(block) & {"CELL_NO", "STEP_NO", "DIST", "SIM_TIME"}):
                found.append(f"{block.head.place}: {word} does not follow the column in POET.")
    for period in study.periods:
        if "dump" in period.options:
            found.append(f"{period.options['dump']}: -dump: use 'checkpoint = true' in [Outputs].")
        if period.column.time_step == 0:
            found.append(f"{period.place}: there is no -time_step, so a shift counts as a second.")
    return list(dict.fromkeys(found + study.notes))
