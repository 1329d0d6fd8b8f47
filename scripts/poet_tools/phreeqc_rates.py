"""PHREEQC text that gives a column's RATES and REACTION blocks their meaning in POET's cells."""

import re
from collections.abc import Iterator, Sequence

from poet_tools.errors import PoetError
from poet_tools.phreeqc_file import Block
from poet_tools.phreeqc_study import Period, Study

_STEP_START = "(TOTAL_TIME - SIM_TIME)"
"""In POET, SIM_TIME counts from the start of a cell's reaction, so this is constant during one."""


def programs(blocks: Sequence[Block], keyword: str) -> dict[str, str]:
    """The last BASIC program of each name in lower case, without comments."""
    found: dict[str, str] = {}
    name = ""
    for line in (line for b in blocks if b.keyword == keyword for line in b.body if line.words):
        if line.words[0][0].isdigit():
            found[name] = found.get(name, "") + line.text.strip() + "\n"
        elif line.words[0].lower() not in ("start", "end") and line.words[0][0] != "-":
            name = line.words[0].lower()
            found[name] = ""
    return found


def rates_in_use(study: Study) -> list[dict[str, str]]:
    """The file's programs that a KINETICS block names, in each period."""
    if not study.has("kinetics"):
        return [{} for _ in study.periods]
    blocks = [block for block in study.periods[0].blocks if block.keyword.startswith("kinetics")]
    named = {word.lower() for block in blocks for line in block.body for word in line.words[:2]}
    return [
        {name: text for name, text in programs(period.blocks, "rates").items() if name in named}
        for period in study.periods
    ]


def basic_words(text: str) -> set[str]:
    """In upper case, without strings and remarks."""
    return set(re.findall(r"[\w$]+", re.sub(r"\"[^\"\n]*\"|\bREM\b.*", "", text.upper())))


def _with_clock(program: str, period: Period) -> str:
    """SIM_TIME and STEP_NO count from the period's start, and TOTAL_TIME from -initial_time."""
    meanings = {
        "SIM_TIME": f"(TOTAL_TIME - {period.start!r})",
        "STEP_NO": f"FLOOR(({_STEP_START} - {period.start!r}) / {period.dt!r} + 1.000001)",
    }
    if period.clock != period.start:
        meanings["TOTAL_TIME"] = f"(TOTAL_TIME - {period.start!r} + {period.clock!r})"
    return re.sub(r"\"[^\"\n]*\"|[\w$]+", lambda m: meanings.get(m[0].upper(), m[0]), program)


def _program_text(keyword: str, name: str, program: str) -> str:
    return f"{keyword}\n{name}\n-start\n{program}-end\n"


def _rate_text(name: str, periods: Sequence[Period], versions: Sequence[str]) -> str:
    """A rate that runs another program in each period."""
    distinct = list(dict.fromkeys(versions))
    if len(distinct) == 1:
        return _program_text("RATES", name, distinct[0])
    text = "".join(
        _program_text("CALCULATE_VALUES", f"{name}_version_{n}", version)
        for n, version in enumerate(distinct, 1)
    )
    lines = [
        f"IF {_STEP_START} > {period.start - 1e-6 * period.dt!r} "
        f"THEN version = {distinct.index(version) + 1}"
        for period, version in zip(periods, versions, strict=True)
    ]
    lines += [
        f'IF version = {n + 1} THEN moles = CALC_VALUE("{name}_version_{n + 1}")'
        for n in range(len(distinct))
    ]
    lines = ["version = 1", *lines[1:], "SAVE moles"]
    program = "".join(f"{10 * n} {line}\n" for n, line in enumerate(lines, 1))
    return text + _program_text("RATES", name, program)


def rates_text(study: Study) -> str:
    """Defines anew the rates that read the column's clock, or change between its periods."""
    rates, text = rates_in_use(study), ""
    for name, last in rates[-1].items():
        versions = [
            _with_clock(known.get(name, last), period)
            for known, period in zip(rates, study.periods, strict=True)
        ]
        if set(versions) != {last}:
            text += _rate_text(name, study.periods, versions)
    return text + "END\n" if text else ""


def _first_step(block: Block) -> tuple[dict[str, float], float]:
    """The reactants of a REACTION, and the moles that a column adds in each shift."""
    reactants: dict[str, float] = {}
    steps: list[str] = []
    unit, parts = 1.0, 1
    for line in (line for line in block.body if line.words):
        try:
            if re.match(r"[A-Za-z(\[]", line.words[0]):
                for word in line.words:
                    if re.match(r"[A-Za-z(\[]", word):
                        reactants[name := word] = 1
                    else:
                        reactants[name] = float(word)
                continue
            numbers = re.match(r"[-+.\d][-+.\deE*]*(\s+[-+.\d][-+.\deE*]*)*", line.text.strip())
            assert numbers
            steps += numbers[0].split()
            rest = line.text.strip()[numbers.end() :].lower().replace("micro", "u")
            if found := re.match(r"\s*(m|milli|u|)mol", rest):
                unit = {"": 1, "u": 1e-6}.get(found[1], 1e-3)
            if found := re.search(r"\s(\d+)", rest):
                parts = int(found[1])
        except (ValueError, AssertionError) as error:
            raise PoetError(f"{line.place}: cannot read '{line.text.strip()}'.") from error
    return reactants, float((steps or ["1"])[0].split("*")[-1]) * unit / max(parts, 1)


def _addition(moles: float, period: Period, cell: int) -> str:
    """A rate that adds so many moles in each shift."""
    column = period.column
    text = f"10 rate = {moles / period.dt!r}\n"
    # TRANSPORT lets the inlet's rates act half before the shift, but REACTION wholly after it
    if moles and cell == column.halved_cell():
        half = period.dt / (column.mixings() + 1) / 2
        text += (
            f"20 halves = FLOOR(({_STEP_START} - {period.start!r}) / {half!r} + 0.5)\n"
            "30 is_after = halves - 2 * FLOOR(halves / 2)\n"
            f"40 IF ABS(KIN_TIME / {half!r} - 1) < 1e-6 THEN rate = 2 * is_after * rate\n"
        )
    # REACTION comes before the other rates act, so nearly all is added in a tenth of the time
    if moles and "kinetics" in period.cells[cell - 1]:
        text += (
            "50 IF KIN_TIME > 0 THEN part = SIM_TIME / KIN_TIME ELSE part = 0\n"
            "60 IF part > 1 THEN part = part - FLOOR(part - 1e-9)\n"
            "70 rate = 31 * rate * ABS(1 - part)^30\n"
        )
    return text + "80 SAVE rate * TIME\n"


def _kinetic_reactants(study: Study, cell: int) -> Iterator[tuple[str, str]]:
    """The rate and the reactant that stand for each REACTION of a cell."""
    origins = [period.cells[cell - 1].get("reaction") for period in study.periods]
    origins = [o if o and o.block.keyword == "reaction" else None for o in origins]
    for count, origin in enumerate(filter(None, dict.fromkeys(origins)), 1):
        name = f"reaction_{cell}" + (f"_{count}" if count > 1 else "")
        reactants, moles = _first_step(origin.block)
        each = [abs(moles) if other is origin else 0.0 for other in origins]
        pairs = list(zip(each, study.periods, strict=True))
        store = 2 * sum(amount * period.column.shifts for amount, period in pairs)
        formula = "".join(f"  {k} {v if moles > 0 else -v!r}\n" for k, v in reactants.items())
        yield (
            _rate_text(name, study.periods, [_addition(*pair, cell) for pair in pairs]),
            f"-component {name}\n-m {store!r}\n-m0 {store!r}\n-namecoef\n{formula}",
        )


def reaction_text(study: Study, cell: int) -> str:
    """A cell's REACTION as a kinetic reactant; "" if it has none."""
    parts = list(_kinetic_reactants(study, cell))
    if not parts:
        return ""
    text = f"# The REACTION of cell {cell}\n" + "".join(rate for rate, _ in parts)
    if "kinetics" not in study.cells[cell - 1]:
        text += f"KINETICS {cell}\n"
    # A restart of CVODE would set SIM_TIME back
    text += f"END\nKINETICS_MODIFY {cell}\n-cvode_steps 10000\n"
    return text + "".join(part for _, part in parts) + "END\n"
