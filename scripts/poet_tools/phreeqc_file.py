"""A PHREEQC input file as its simulations and their keyword blocks."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from poet_tools.errors import PoetError
from poet_tools.files import read_text

MAX_INCLUSIONS, MAX_DEPTH, MAX_NUMBERS = 10_000, 32, 1_000_000  # as in poet-opt

REACTANTS = (
    "solution",
    "equilibrium_phases",
    "exchange",
    "surface",
    "gas_phase",
    "solid_solutions",
    "kinetics",
)
"""What a zone can hold."""

STEPPERS = ("reaction", "mix", "reaction_temperature", "reaction_pressure")
"""What else PHREEQC applies to the cell of the same number."""

_OTHERS = """advection calculate_values copy database delete dump end exchange_master_species
    exchange_species gas_binary_parameters incremental_reactions inverse_modeling isotope_alphas
    isotope_ratios isotopes knobs llnl_aqueous_model_parameters mean_gammas named_expressions phases
    pitzer print rate_parameters_hermanska rate_parameters_pk rate_parameters_svd rates run_cells
    save selected_output sit solution_master_species solution_species solution_spread
    surface_master_species surface_species title transport use user_graph user_print user_punch"""

_SYNONYMS = {
    "end": "eof",
    "equilibrium_phases": "equilibrium_phase equilibria equilibrium pure pure_phases",
    "equilibrium_phases_mix": "equilibrium_phase_mix mix_equilibrium_phase",
    "incremental_reactions": "incremental",
    "knobs": "debug",
    "llnl_aqueous_model_parameters": "llnl_aqueous_model",
    "named_expressions": "named_log_k named_analytical_expression named_analytical_expressions",
    "reaction_pressure": "reaction_pressures",
    "selected_output": "select_output selected_out select_out",
    "solid_solutions": "solid_solution",
    "solid_solutions_mix": "solid_solution_mix mix_solid_solution",
    "solid_solutions_modify": "solid_solution_modify",
    "solution_spread": "solution_s spread_solution",
    "title": "comment",
}

KEYWORDS = {
    **{word: word for word in _OTHERS.split()},
    **{k + end: k + end for k in REACTANTS + STEPPERS for end in ("", "_raw", "_modify")},
    **{word: f"{k}_mix" for k in REACTANTS for word in (f"{k}_mix", f"mix_{k}")},
    **{word: main for main, words in _SYNONYMS.items() for word in words.split()},
}
"""The main spelling of each of PHREEQC's keywords."""


@dataclass(frozen=True)
class Line:
    """One of PHREEQC's logical lines."""

    text: str
    comment: str
    place: str
    """`file:line`."""

    @property
    def words(self) -> list[str]:
        """Without the comment."""
        return self.text.split()


@dataclass
class Block:
    """A keyword's line, and the lines up to the next keyword."""

    keyword: str
    head: Line
    body: list[Line] = field(default_factory=list)

    def __str__(self) -> str:
        return "".join(f"{line.text}{line.comment}\n" for line in (self.head, *self.body))

    @property
    def numbers(self) -> range:
        """The number or range that follows the keyword; 1 if there is none."""
        return (listed_numbers(self.head.words[1]) if self.head.words[1:] else None) or range(1, 2)


def number_range(word: str) -> range | None:
    """The numbers of `3` or `3-7`; None for any other word."""
    match = re.fullmatch(r"(\d+)(?:-(\d+))?", word)
    return range(int(match[1]), max(int(match[1]), int(match[2] or 0)) + 1) if match else None


def listed_numbers(word: str) -> range:
    """The same for a range whose numbers will each take memory; empty for any other word."""
    numbers = number_range(word) or range(0)
    if numbers[MAX_NUMBERS:]:
        raise PoetError(f"The range {word} passes the limit of {MAX_NUMBERS} numbers.")
    return numbers


def _lines(
    path: Path, inclusions: Iterator[int], including: tuple[Path, ...] = ()
) -> Iterator[Line]:
    pending = ""
    plain = read_text(path).replace("\xa0", " ").replace("\x1a", " ")
    for number, physical in enumerate([*re.split(r"\r\n?|\n", plain), ""], 1):
        text, mark, comment = physical.partition("#")
        text, pending = pending + text, ""
        if not mark and text.rstrip().endswith("\\"):
            pending = text.rstrip()[:-1]
            continue
        parts = text.split(";")
        for count, part in enumerate(parts, 1):
            line = Line(part, mark + comment if count == len(parts) else "", f"{path}:{number}")
            if not part.strip().lower().startswith(("include$", "include_file")):
                yield line
                continue
            name = part.strip()[len(line.words[0]) :].strip(" \t\"'").replace("\\", "/")
            included, chain = path.parent / name, (*including, path.resolve())
            if included.resolve() in chain:
                raise PoetError(f"{line.place}: '{name}' includes itself.")
            if len(chain) > MAX_DEPTH:
                raise PoetError(f"{line.place}: files are included more than {MAX_DEPTH} deep.")
            if next(inclusions) > MAX_INCLUSIONS:
                raise PoetError(
                    f"{line.place}: files are included more than {MAX_INCLUSIONS} times."
                )
            if included.is_file():
                yield from _lines(included, inclusions, chain)
            elif name.lower().endswith(".dat"):
                yield line  # POET finds PHREEQC's own databases by name
            else:
                raise PoetError(f"{line.place}: cannot find the included file '{name}'.")


def read_simulations(path: Path) -> list[list[Block]]:
    """The blocks between one END and the next, with included files in their places."""
    simulations: list[list[Block]] = [[]]
    for line in _lines(path, itertools.count(1)):
        keyword = KEYWORDS.get(line.words[0].lower()) if line.words else None
        if keyword == "end":
            simulations.append([])
        elif keyword or (line.words and not simulations[-1]):
            simulations[-1].append(Block(keyword or "", line))
        elif simulations[-1] and (line.words or line.comment):
            simulations[-1][-1].body.append(line)
    return [blocks for blocks in simulations if blocks]
