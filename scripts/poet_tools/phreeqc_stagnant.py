"""The stagnant cells of a PHREEQC column, as domains with first-order exchange."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from poet_tools.phreeqc_cells import Origin
from poet_tools.phreeqc_file import REACTANTS, STEPPERS
from poet_tools.phreeqc_study import Period, Study

_ROUNDING = 2e-3
"""By which the sum of a MIX block's fractions may miss 1."""


class Layer(NamedTuple):
    """A stagnant cell. Its volume and its rate are in parts of the mobile cell's water."""

    depth: int
    """From 1."""
    partner: int
    """The depth of the cell with which it exchanges; 0 for the mobile one."""
    volume: float
    rate: float
    """1/s"""
    contents: tuple[Origin | None, ...]
    """For each of REACTANTS."""


class NotCarriedError(Exception):
    """The exchange is of a kind that POET lacks."""


def _fractions(origin: Origin) -> dict[int, float]:
    found: dict[int, float] = {}
    for line in origin.block.body:
        try:
            if line.words:
                found[int(line.words[0])] = found.get(int(line.words[0]), 0) + float(line.words[1])
        except (ValueError, IndexError) as error:
            raise NotCarriedError(f"{line.place}: cannot read '{line.text.strip()}'.") from error
    return found


def _weights(mixes: dict[int, dict[int, float]], place: str) -> dict[int, dict[int, float]]:
    """The weight of each other cell's concentration in a cell's next one."""
    if any(not mix.keys() <= mixes.keys() for mix in mixes.values()):
        raise NotCarriedError(f"{place}: a MIX reaches beyond a mobile cell's own stagnant cells.")
    if all(abs(sum(mix.values()) - 1) < _ROUNDING for mix in mixes.values()):
        return mixes
    # Cells of unequal water, of which each gives all that it has
    given = {a: {b: mixes[b][a] for b in mixes if a in mixes[b]} for a in mixes}
    if all(abs(sum(parts.values()) - 1) < _ROUNDING for parts in given.values()):
        return given
    raise NotCarriedError(f"{place}: the fractions of MIX do not keep the cells' water.")


def _links(period: Period, numbers: list[int]) -> Iterator[tuple[int, float, float]]:
    """The partner's number, the volume and the rate of each stagnant cell, from the MIX blocks."""
    cells = {numbers[0]: period.cells[numbers[0] - 1]} | {
        n: period.stagnant[n] for n in numbers[1:]
    }
    mixes = {n: _fractions(cell["mix"]) if "mix" in cell else {n: 1.0} for n, cell in cells.items()}
    place = next((c["mix"].block.head.place for c in cells.values() if "mix" in c), period.place)
    weights = _weights(mixes, place)
    mixing = period.dt / max(period.column.mixings(), 1)
    volumes = {numbers[0]: 1.0}
    for number in numbers[1:]:
        partners = [n for n in volumes if weights[number].get(n) or weights[n].get(number)]
        if len(partners) != 1:
            raise NotCarriedError(f"{place}: cell {number} must MIX with one earlier cell.")
        (partner,) = partners
        takes, gives = weights[number].get(partner, 0), weights[partner].get(number, 0)
        if min(takes, gives) <= 0 or (len(numbers) == 2 and takes + gives >= 1):
            raise NotCarriedError(f"{place}: no exchange gives the MIX of cell {number}.")
        volumes[number] = volumes[partner] * gives / takes
        # Two cells alone have an exact rate
        exact = -math.log1p(-takes - gives) / (takes + gives) if len(numbers) == 2 else 1
        yield partner, volumes[number], exact * volumes[number] * takes / mixing


def _takes_part(period: Period, number: int, numbers: list[int]) -> bool:
    """A stagnant cell that no MIX of its stack names has no effect on the column."""
    cells = [period.cells[numbers[0] - 1], *(period.stagnant[n] for n in numbers[1:])]
    return any(number in _fractions(cell["mix"]) for cell in cells if "mix" in cell)


def _layers(period: Period, cell: int) -> tuple[Layer, ...]:
    stack, given = period.column.stack(cell), period.column.stagnant
    numbers = [cell, *(number for number in stack if number in period.stagnant)]
    if len(numbers) == 1:
        return ()
    if given.is_first_order():
        mobile = given.mobile_porosity
        links = [(cell, given.porosity / mobile, given.exchange_rate / mobile)]
    else:
        numbers = [cell, *(n for n in numbers[1:] if _takes_part(period, n, numbers))]
        links = list(_links(period, numbers))
    return tuple(
        Layer(stack.index(n), stack.index(partner), volume, rate, _contents(period, n))
        for n, (partner, volume, rate) in zip(numbers[1:], links, strict=True)
    )


def _contents(period: Period, number: int) -> tuple[Origin | None, ...]:
    return tuple(map(period.stagnant[number].get, REACTANTS))


def layers_of(study: Study, cell: int) -> tuple[Layer, ...]:
    """The stagnant cells of a mobile one; none if they cannot be carried over."""
    try:
        return _layers(study.periods[0], cell)
    except NotCarriedError:
        return ()


def stagnant_losses(study: Study) -> Iterator[str]:
    """What would change the result."""
    for period in study.periods:
        if period.stagnant and period.column.multi_d:
            yield f"{period.place}: -multi_d with -stagnant; in POET all species exchange alike."
        for cell in period.stagnant.values():
            for kind in sorted(cell.keys() & set(STEPPERS) - {"mix"}):
                yield f"{cell[kind].block.head.place}: {kind.upper()} in a stagnant cell."
        for number in range(1, period.column.cells + 1):
            try:
                now = [value for layer in _layers(period, number) for value in layer[:4]]
            except NotCarriedError as reason:
                yield str(reason)
                continue
            first = [value for layer in layers_of(study, number) for value in layer[:4]]
            if len(now) != len(first) or not all(map(math.isclose, now, first)):
                yield f"{period.place}: MIX exchanges at another rate than in the first period."
