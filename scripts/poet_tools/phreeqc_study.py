"""A column in a PHREEQC file: its cells at the start, and the periods in which it is run."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from poet_tools.errors import PoetError
from poet_tools.phreeqc_cells import Cells, Origin, is_late
from poet_tools.phreeqc_column import Column, read_column
from poet_tools.phreeqc_file import REACTANTS, Block, read_simulations

COLUMNS = ("advection", "transport")
DESKTOP = {
    "user_graph": "USER_GRAPH: draw with 'poet-tools plot' or 'poet-tools breakthrough'.",
    "user_print": "USER_PRINT: POET prints nothing for single cells; use USER_PUNCH.",
    "inverse_modeling": "INVERSE_MODELING is left out.",
    "dump": "DUMP: use 'checkpoint = true' in [Outputs].",
}

Cell = dict[str, Origin]


@dataclass
class Period:
    """One ADVECTION or TRANSPORT block."""

    column: Column
    place: str
    start: float
    """POET's time."""
    clock: float
    """PHREEQC's TOTAL_TIME at the start, which -initial_time may set back."""
    cells: list[Cell]
    stagnant: dict[int, Cell]
    """The stagnant cells that have a solution, by their numbers."""
    blocks: list[Block]
    """All that PHREEQC has read by then."""
    options: dict[str, str]
    """The place of each option that is on, of those that POET lacks."""
    solutions: dict[str, int] = field(default_factory=dict)
    """The number, in `Study.chemistry`, of the solution at each open side."""
    waters: list[Origin] = field(default_factory=list)
    """The definitions of these."""

    @property
    def dt(self) -> float:
        """Without a -time_step, a shift counts as a second."""
        return self.column.time_step or 1.0

    @property
    def end(self) -> float:
        """POET's time."""
        return self.start + self.dt * self.column.shifts


@dataclass
class Study:
    """A column, with the later blocks that continue it."""

    keyword: str
    place: str
    cells: list[Cell]
    periods: list[Period] = field(default_factory=list)
    """Those that have shifts."""
    chemistry: str = ""
    """The PHREEQC text that defines the cells and what flows in."""
    database: str = ""
    notes: list[str] = field(default_factory=list)
    """What is left out, and does not change the result."""
    losses: list[str] = field(default_factory=list)
    """What does."""

    def has(self, kind: str) -> bool:
        """Whether any mobile or stagnant cell starts with this kind of reactant."""
        return any(kind in cell for cell in [*self.cells, *self.periods[0].stagnant.values()])


def _simulation_text(blocks: list[Block]) -> str:
    kept = [block for block in blocks if block.keyword not in (*COLUMNS, *DESKTOP, "database")]
    return "".join(map(str, kept)) + "END\n" if kept else ""


def _columns(blocks: list[Block]) -> list[list[Block]]:
    """A simulation reads all its blocks, and then runs one ADVECTION and one TRANSPORT."""
    found = [[block for block in blocks if block.keyword == keyword] for keyword in COLUMNS]
    return [same for same in found if same]


def conditions_text(cell: Cell, number: int) -> str:
    """Gives a solution the temperature and the pressure that are set for its cell."""
    options = [
        f"  -{kind} {cell['reaction_' + kind].conditions[kind]!r}\n"
        for kind in ("temperature", "pressure")
        if "reaction_" + kind in cell
    ]
    return f"SOLUTION_MODIFY {number}\n{''.join(options)}END\n" if options else ""


def _prepare_ends(column: Column, block: Block, cells: Cells) -> str:
    """What TRANSPORT does with the solutions at both ends before its first shift."""
    text = ""
    ends = ((0, 1, 1), (column.cells + 1, column.cells, -1))
    for (number, beside, inward), kind in zip(ends, column.ends, strict=True):
        if "solution" not in cells.of(number) and column.direction != inward:
            cells.origins["solution", number] = _solution(cells, beside, block.head.place)
            text += f"COPY solution {beside} {number}\nEND\n"
        held = cells.of(number)
        if kind == "closed" or "solution" not in held:
            continue
        text += conditions_text(held, number)
        kinds = [kind for kind in REACTANTS if kind in held and kind != "kinetics"]
        if len(kinds) > 1:
            text += "".join(f"{do} {kind} {number}\n" for do in ("USE", "SAVE") for kind in kinds)
            text += "END\n"
        cells.react(block, number, kinds)
    return text


def _solution(cells: Cells, number: int, place: str) -> Origin:
    if (origin := cells.of(number).get("solution")) is None:
        raise PoetError(f"{place}: the column needs SOLUTION {number}, which is not defined.")
    return origin


def _contents(cells: Cells, count: int) -> list[Cell]:
    return [cells.of(number) for number in range(1, count + 1)]


def _all_contents(cells: Cells, column: Column) -> list[Cell]:
    """With the stagnant cells."""
    return [cells.of(number) for number in column.numbers()]


def _reactants(cells: list[Cell]) -> list[Cell]:
    return [{kind: cell[kind] for kind in REACTANTS if kind in cell} for cell in cells]


def _has_moved(column: Column, cells: Cells) -> bool:
    """Whether the column holds or receives the results of an earlier one."""
    ends = [cells.of(number).get("solution") for _, number, _ in column.open_ends()]
    held = [o for cell in _reactants(_all_contents(cells, column)) for o in cell.values()]
    return any(origin and origin.moved for origin in ends + held)


def _obstacle(study: Study, column: Column, cells: Cells, left: list[Cell]) -> str:
    """Why a later block cannot continue the study; "" if it can."""
    if column.keyword != study.keyword or column.cells != len(study.cells):
        return "its kind or its number of cells differs"
    if study.periods and column.shifts and (name := column.differs_from(study.periods[0].column)):
        return f"its {name} differ"
    if _reactants(_all_contents(cells, column)) != _reactants(left):
        return "solutions or reactants of the cells are defined anew before it"
    if any(_solution(cells, n, study.place).moved for _, n, _ in column.open_ends()):
        return "its inflow comes from the column itself"
    return ""


class _Reader:
    """Follows the file as PHREEQC would run it."""

    def __init__(self, choice: int, spare: int) -> None:
        self.study: Study | None = None
        self._choice, self._spare = choice, spare
        self._cells, self._text = Cells(), ""
        self._blocks: list[Block] = []
        self._previous: dict[str, Column] = {}
        self._options: dict[str, dict[str, str]] = {keyword: {} for keyword in COLUMNS}
        self._left: list[Cell] = []
        self._count, self._clock, self._ended = 0, 0.0, False

    def read(self, blocks: list[Block]) -> None:
        """One simulation."""
        self._cells.define(blocks)
        self._text += _simulation_text([block for block in blocks if not is_late(block)])
        self._blocks = self._blocks + blocks
        for same in _columns(blocks):
            for block in same:
                column, options = read_column(block, self._previous.get(block.keyword))
                self._previous[block.keyword] = column
                self._options[block.keyword] |= options
                if column.initial_time is not None:
                    self._clock = column.initial_time
            self._run(same[-1], column)
        self._cells.finish(blocks)
        self._text += _simulation_text([block for block in blocks if is_late(block)])

    def _run(self, block: Block, column: Column) -> None:
        self._count += 1
        place, keyword, cells = block.head.place, block.keyword, self._cells
        if self._count == self._choice:
            for number in range(1, column.cells + 1):
                _solution(cells, number, place)
        if keyword == "transport":
            self._text += _prepare_ends(column, block, cells)

        if self._count == self._choice:
            if _has_moved(column, cells):
                raise PoetError(
                    f"{place}: this column starts from the results of an earlier one. "
                    "Convert that one."
                )
            self.study = Study(keyword, place, _contents(cells, column.cells))
        elif self.study:
            self._follow(self.study, column, f"{place}: {keyword.upper()}")
        if self.study and not self._ended and column.shifts:
            self._add_period(self.study, column, place)
        self._clock += column.shifts * column.time_step
        cells.run_column(block, column.numbers())
        self._left = _all_contents(cells, column)

    def _follow(self, study: Study, column: Column, name: str) -> None:
        if self._ended or not _has_moved(column, self._cells):
            study.notes.append(f"{name} is another column (--column {self._count}).")
            self._ended = True
        elif why := _obstacle(study, column, self._cells, self._left):
            study.losses.append(f"{name} cannot follow the periods before it: {why}.")
            self._ended = True

    def _add_period(self, study: Study, column: Column, place: str) -> None:
        period = Period(
            column,
            place,
            study.periods[-1].end if study.periods else self._clock,
            self._clock,
            _contents(self._cells, column.cells),
            {
                number: self._cells.of(number)
                for number in column.numbers()
                if number > column.cells and "solution" in self._cells.of(number)
            },
            self._blocks,
            {name: at for name, at in self._options[column.keyword].items() if at},
        )
        for side, number, _ in column.open_ends():
            self._spare += 1
            period.solutions[side] = self._spare
            period.waters.append(_solution(self._cells, number, place))
            self._text += f"COPY solution {number} {self._spare} # at the {side} end\nEND\n"
        study.periods.append(period)
        study.chemistry = self._text


def read_study(path: Path, choice: int = 1) -> Study:
    """The study that starts with the file's ADVECTION or TRANSPORT block number `choice`."""
    simulations = read_simulations(path)
    everything = [block for blocks in simulations for block in blocks]
    for block in (block for block in everything if block.keyword not in ("title", "user_graph")):
        for line in (block.head, *block.body):
            if re.match(r"(?i)((?!\brem\s).)*\$\{", line.text):
                raise PoetError(
                    f"{line.place}: PHREEQC itself cannot read ${{...}}. Convert the file with "
                    "numbers, and write ${name} into the PHREEQC file that this makes."
                )
    count = sum(len(_columns(blocks)) for blocks in simulations)
    if not 1 <= choice <= count:
        raise PoetError(f"{path} has {count or 'no'} ADVECTION or TRANSPORT block(s).")
    # Numbers that the file cannot be using
    lines = [block.head for block in everything]
    lines += [line for b in everything if b.keyword == "solution_spread" for line in b.body]
    numbers = [n for line in lines for n in re.findall(r"(?<![.\d])\d{1,8}\b", line.text)]
    reader = _Reader(choice, 10 ** max(map(len, [*numbers, "999"])))
    for blocks in simulations:
        reader.read(blocks)

    study = reader.study
    assert study
    if not study.periods:
        raise PoetError(" ".join([f"{study.place}: this column needs -shifts.", *study.losses]))
    for block in everything:
        if block.keyword == "database":
            study.database = block.head.text.strip()[len("database") :].strip(" \t\"'")
    return study
