"""The options of PHREEQC's ADVECTION and TRANSPORT blocks."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from poet_tools.errors import PoetError
from poet_tools.phreeqc_file import Block, number_range

MAX_CELLS = 1_000_000

# Spelling and meaning, in the order in which PHREEQC tries an abbreviation
_TRANSPORT = """cells shifts print:unused selected_output:punch_frequency bcond:ends
    timest:time_step diffc:diffusion tempr:heat length:lengths disp:dispersivities punch:punch_cells
    stagnant bc:ends boundary_conditions:ends time_step temp_retardation_factor:heat
    diffusion_coefficient:diffusion dispersivity:dispersivities direction
    temperature_retardation_factor:heat print_cells:unused selected_cells:punch_cells
    flow_direction:direction flow:direction lengths dispersivities dump output:unused
    output_frequency:unused selected_output_frequency:punch_frequency punch_cells
    dump_frequency:unused dump_restart punch_frequency print_frequency:unused correct_disp
    initial_time warning:unused warnings:unused thermal_diffusion:heat multi_d interlayer_d
    porosities porosity:porosities fix_current current:fix_current implicit:unused
    same_model:unused"""
_ADVECTION = """cells shifts print:unused selected_output:punch_frequency punch:punch_cells
    print_cells:unused selected_cells:punch_cells time_step timest:time_step output:unused
    output_frequency:unused selected_output_frequency:punch_frequency punch_frequency
    print_frequency:unused punch_cells initial_time warning:unused warnings:unused"""
_LISTS = ("lengths", "dispersivities", "porosities", "punch_cells", "unused")

_LACKING = ("interlayer_d", "fix_current", "dump", "dump_restart")
_TIME_UNITS = {
    r"s(ec(ond)?s?)?": 1,
    r"m(in(ute)?s?)?": 60,
    r"h((ou)?rs?)?": 3600,
    r"d(ays?)?": 86400,
    r"y((ea)?rs?)?": 365.25 * 86400,
}


class Stagnant(NamedTuple):
    """The numbers of -stagnant."""

    layers: int = 0
    exchange_rate: float = 0.0
    mobile_porosity: float = 0.0
    porosity: float = 0.0

    def is_first_order(self) -> bool:
        """If not, MIX blocks give the exchange."""
        return self.layers == 1 and self.exchange_rate > 0


class MultiD(NamedTuple):
    """The values of -multi_d."""

    diffusion: float = 1e-9
    porosity: float = 0.3
    least_porosity: float = 0.0
    exponent: float = 1.0
    follows_conductance: bool = False


@dataclass(frozen=True)
class Column:
    """A block's values, which start as PHREEQC's defaults."""

    keyword: str
    cells: int = 1
    lengths: tuple[float, ...] = (1.0,)
    dispersivities: tuple[float, ...] = (0.0,)
    diffusion: float = 0.3e-9
    time_step: float = 0.0
    direction: int = 1
    """1 forward, -1 back, 0 for diffusion alone."""
    ends: tuple[str, ...] = ("flux", "flux")
    correct_disp: bool = False
    shifts: int = 1
    initial_time: float | None = None
    punch_cells: tuple[int, ...] = ()
    punch_frequency: int = 1
    stagnant: Stagnant = field(default_factory=Stagnant)
    multi_d: MultiD | None = None
    porosities: tuple[float, ...] = ()
    heat_retardation: float = 1.0
    heat_diffusion: float | None = None

    def stack(self, cell: int) -> list[int]:
        """The numbers of a mobile cell and of its stagnant ones."""
        layers = range(1, self.stagnant.layers + 1)
        return [cell, *(cell + 1 + layer * self.cells for layer in layers)]

    def numbers(self) -> list[int]:
        """Of all mobile and stagnant cells."""
        return [number for cell in range(1, self.cells + 1) for number in self.stack(cell)]

    def open_ends(self) -> list[tuple[str, int, bool]]:
        """The side, the solution's number and whether it is held, where one reaches the column."""
        sides = (("left", 0, 1), ("right", self.cells + 1, -1))
        return [
            (side, number, kind == "constant")
            for (side, number, inward), kind in zip(sides, self.ends, strict=True)
            if kind == "constant" or self.direction == inward
        ]

    def halved_cell(self) -> int | None:
        """The cell whose rates TRANSPORT lets act half before each shift, and half after it."""
        if self.keyword == "advection" or self.cells == 1 or not self.direction:
            return None
        return 1 if self.direction > 0 else self.cells

    def correction(self) -> float:
        """The factor that -correct_disp puts on the mixing."""
        flux_ends = self.ends.count("flux") if self.correct_disp and self.direction else 0
        return 1 + flux_ends / self.cells

    def _sides(self) -> list[float]:
        """The part of its water that each cell would exchange with an equal neighbour."""
        return [
            self.diffusion * self.time_step / length**2 + bool(self.direction) * alpha / length
            for length, alpha in zip(self.lengths, self.dispersivities, strict=True)
        ]

    def corrections(self) -> list[float]:
        """The factor on each cell's coefficients; negative where none will do.

        -correct_disp spares a held end. The cell there therefore keeps its values, and the factors
        of the others alternate so that their harmonic means are right.
        """
        factor, sides = self.correction(), self._sides()
        if factor == 1 or self.multi_d or "constant" not in self.ends or not all(sides):
            return [factor] * self.cells
        end = 0 if self.ends[0] == "constant" else self.cells - 1
        excess = (1 - 1 / factor) / sides[end]
        inverses = [1 / factor + (-1) ** (i - end) * excess * s for i, s in enumerate(sides)]
        return [1 / inverse if inverse > 0 else -1 for inverse in inverses]

    def mixings(self) -> int:
        """In a shift, as `splitting = phreeqc` counts them."""
        spread, sides = 2 * self.diffusion * self.time_step, self._sides()
        cells = list(zip(self.lengths, self.dispersivities, strict=True))
        inner = [2 * a * b / (a + b) if a and b else 0 for a, b in itertools.pairwise(sides)]
        first, last = (
            (spread / length**2 + bool(self.direction) * alpha / length) * (kind == "constant")
            for (length, alpha), kind in zip((cells[0], cells[-1]), self.ends, strict=True)
        )
        faces = [first, *(self.correction() * part for part in inner), last]
        if (largest := max(a + b for a, b in itertools.pairwise(faces))) == 0:
            return 0
        held = "constant" in self.ends
        return max(1 + int(1.5 * largest * (1 + 1e-9)), 2 if held and self.direction else 1)

    def differs_from(self, other: "Column") -> str:
        """Names the options that keep two periods from sharing zones and boundaries."""

        def shared(column: Column) -> dict[str, object]:
            unequal = len(set(column.lengths)) > 1
            return {
                "-lengths": column.lengths,
                "-dispersivities": column.dispersivities,
                "values of -diffusion_coefficient": column.diffusion * bool(column.time_step),
                "-boundary_conditions": [end == "constant" for end in column.ends],
                "values of -stagnant": column.stagnant,
                "values of -multi_d": column.multi_d and (column.multi_d, column.porosities),
                "factors of -correct_disp": column.correction(),
                "cells' volumes, with and without flow,": unequal and bool(column.direction),
            }

        return next((k for k, value in shared(self).items() if value != shared(other)[k]), "")


def _options(block: Block) -> Iterator[tuple[str, list[str], str]]:
    """Each option's meaning, words and place, with the lines that continue a list."""
    table = _TRANSPORT if block.keyword == "transport" else _ADVECTION
    known = [(entry.split(":")[0], entry.split(":")[-1]) for entry in table.split()]
    meaning, place = "", ""
    words: list[str] = []
    for line in block.body:
        if not line.words:
            continue
        first = line.words[0].lower()
        found = [
            means
            for name, means in known
            if first == name or (first.startswith("-") and name.startswith(first[1:]))
        ]
        if found:
            if meaning:
                yield meaning, words, place
            meaning, words, place = found[0], line.words[1:], line.place
        elif meaning in _LISTS and first[0] in "0123456789.":
            words += line.words
        else:
            raise PoetError(f"{line.place}: {block.keyword.upper()} has no option '{first}'.")
    if meaning:
        yield meaning, words, place


def _amount(word: str) -> float:
    if not 0 <= float(word) < math.inf:
        raise ValueError(word)
    return float(word)


def _count(word: str, most: float = math.inf) -> int:
    count = int(re.sub(r"\.0*$", "", word))
    if not 0 <= count <= most:
        raise ValueError(word)
    return count


def _series(words: list[str]) -> tuple[float, ...]:
    """`3*0.5` stands for three values."""
    pairs = [word.split("*", 1) if "*" in word else ["1", word] for word in words]
    values = tuple(_amount(v) for count, v in pairs for _ in range(_count(count, MAX_CELLS)))
    if not values:
        raise ValueError(words)
    return values


def _seconds(words: list[str]) -> float:
    """PHREEQC reads only a unit's first letter, and would take a month for a minute."""
    unit = words[1].lower().rstrip(".,") if words[1:] and words[1][0].isalpha() else "s"
    (factor,) = [factor for name, factor in _TIME_UNITS.items() if re.fullmatch(name, unit)]
    return _amount(words[0]) * factor


def _end(word: str) -> str:
    for number, kind in enumerate(("constant", "closed", "flux"), 1):
        if word == str(number) or word.lower().startswith("f" if number == 3 else kind[:2]):
            return kind
    raise ValueError(word)


def _is_on(words: list[str]) -> bool:
    return not words or words[0][0].lower() != "f"


def _stagnant(words: list[str], before: Stagnant) -> Stagnant:
    layers = _count(words[0], 1000) if words else before.layers
    if not words[1:] or _amount(words[1]) == 0:
        return before._replace(layers=layers) if not words[1:] else Stagnant(layers)
    rate, mobile, stagnant = map(_amount, words[1:4])
    if layers == 1 and not (mobile > 0 and stagnant > 0):
        raise ValueError(words)
    return Stagnant(layers, rate, mobile, stagnant)


def _multi_d(words: list[str]) -> MultiD | None:
    numbers = [*map(_amount, words[1:5]), *MultiD()[len(words[1:5]) : 4]]
    diffusion, porosity, least, exponent = numbers
    corrected = bool(words[5:]) and _is_on(words[5:])
    return MultiD(diffusion, porosity, least, exponent, corrected) if _is_on(words) else None


def _with_option(column: Column, meaning: str, words: list[str]) -> Column:
    match meaning:
        case "cells":
            return replace(column, cells=_count(words[0], MAX_CELLS))
        case "shifts":
            direction = {"1": 1, "-1": -1, "0": 0}[words[1]] if words[1:] else column.direction
            return replace(column, shifts=_count(words[0]), direction=direction)
        case "time_step":
            return replace(column, time_step=_seconds(words))
        case "initial_time":
            return replace(column, initial_time=_seconds(words))
        case "lengths":
            return replace(column, lengths=_series(words))
        case "dispersivities":
            return replace(column, dispersivities=_series(words))
        case "diffusion":
            return replace(column, diffusion=_amount(words[0]))
        case "direction":
            return replace(column, direction={"f": 1, "b": -1, "d": 0, "n": 0}[words[0][0].lower()])
        case "ends":
            return replace(column, ends=tuple(map(_end, [*words, "flux", "flux"][:2])))
        case "correct_disp":
            return replace(column, correct_disp=_is_on(words))
        case "stagnant":
            return replace(column, stagnant=_stagnant(words, column.stagnant))
        case "multi_d":
            return replace(column, multi_d=_multi_d(words))
        case "porosities" if words:
            return replace(column, porosities=_series(words))
        case "heat":
            return replace(
                column,
                heat_retardation=max(_amount(words[0]), 1) if words else column.heat_retardation,
                heat_diffusion=_amount(words[1]) if words[1:] else column.heat_diffusion,
            )
        case "punch_frequency":
            return replace(column, punch_frequency=max(1, _count(words[0])))
        case "punch_cells":
            cells = (cell for word in words for cell in (number_range(word) or ())[:MAX_CELLS])
            return replace(column, punch_cells=tuple(cells))
    return column


def read_column(block: Block, previous: Column | None) -> tuple[Column, dict[str, str]]:
    """Read a block on top of the last of its kind.

    Also returns the place of each option that POET lacks, or "" if the block turns it off.
    """
    column = replace(previous, initial_time=None) if previous else Column(block.keyword)
    if block.keyword == "advection":
        # Of these, PHREEQC keeps nothing from one ADVECTION to the next
        column = replace(
            column, diffusion=0.0, cells=0, shifts=0, punch_cells=(), punch_frequency=1
        )
    lost = {}
    listed: dict[str, list[str]] = {}
    for meaning, words, place in _options(block):
        if meaning in (
            "lengths",
            "dispersivities",
            "porosities",
        ):  # a second list continues the first
            listed[meaning] = listed.get(meaning, []) + words
        try:
            column = _with_option(column, meaning, listed.get(meaning, words))
        except (ValueError, LookupError) as error:
            raise PoetError(f"{place}: cannot read '{' '.join(words)}' as {meaning}.") from error
        if meaning in _LACKING:
            off = ["1"] if meaning == "dump_restart" else ["0"]
            is_on = meaning == "dump" or (words[:1] != off and _is_on(words))
            lost[meaning] = place if is_on else ""

    cells = max(
        [column.cells, *(len(getattr(column, name)) for name in listed.keys() - {"porosities"})]
    )
    if previous and cells > previous.cells:  # PHREEQC then keeps neither list
        column = replace(
            column,
            lengths=column.lengths if "lengths" in listed else (1.0,),
            dispersivities=column.dispersivities if "dispersivities" in listed else (0.0,),
        )
    if cells == 0 or min(column.lengths) == 0:
        raise PoetError(f"{block.head.place}: the column needs -cells, each longer than 0.")

    def for_each_cell(values: tuple[float, ...]) -> tuple[float, ...]:
        return (values + values[-1:] * cells)[:cells]

    column = replace(
        column,
        cells=cells,
        lengths=for_each_cell(column.lengths),
        dispersivities=for_each_cell(column.dispersivities),
        porosities=for_each_cell(column.porosities),
        heat_diffusion=column.diffusion if column.heat_diffusion is None else column.heat_diffusion,
        ends=tuple("flux" if e == "closed" and column.direction else e for e in column.ends),
    )
    return column, lost
