"""The commands that turn other programs' files into inputs. Only `from-modflow` loads FloPy."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path


def _tell(files: Sequence[Path], notes: Sequence[str]) -> None:
    for note in notes:
        print(f"poet-tools: not carried over: {note}", file=sys.stderr)
    for file in files:
        print(file)


def _from_phreeqc(given: argparse.Namespace) -> None:
    from poet_tools.from_phreeqc import convert

    _tell(
        *convert(
            given.file,
            given.output,
            choice=given.column,
            database=given.database,
            partial=given.partial,
            porosity=given.porosity,
            force=given.force,
        )
    )


def _from_modflow(given: argparse.Namespace) -> None:
    from poet_tools.from_modflow import convert

    files, notes = convert(
        given.folder,
        given.output,
        model=given.model,
        transport=given.transport or not given.flow_only,
        chemistry=given.chemistry,
        porosity=given.porosity,
        dispersivities=given.dispersivity,
        zones=given.zones,
        fields=dict(given.field),
        auxiliary=given.auxiliary,
        with_solutes=given.solutes,
        force=given.force,
    )
    for note in notes:
        print(f"poet-tools: {note[0].lower()}{note[1:]}", file=sys.stderr)
    _tell(files, [])


def _porosity(text: str) -> float:
    if not 0 < float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not above 0 and at most 1")
    return float(text)


def add_converters(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    """Declare the commands."""

    def command(
        name: str, action: Callable[[argparse.Namespace], None], summary: str
    ) -> argparse.ArgumentParser:
        sub = add_parser(name, help=summary, description=summary)
        sub.set_defaults(action=action)
        sub.add_argument("-o", "--output", type=Path, default="input.i", help="default: input.i")
        sub.add_argument("--force", action="store_true", help="replace files that exist")
        return sub

    sub = command("from-phreeqc", _from_phreeqc, "an input from an ADVECTION or TRANSPORT column")
    sub.add_argument("file", type=Path, help="the PHREEQC input")
    sub.add_argument("--porosity", type=_porosity, default=0.3, help="default: 0.3")
    sub.add_argument("--column", type=int, default=1, help="which of several blocks (default: 1)")
    sub.add_argument("--database", default="", help="default: the DATABASE line, or phreeqc.dat")
    sub.add_argument("--partial", action="store_true", help="leave out what POET lacks")

    sub = command("from-modflow", _from_modflow, "a grid, flow and input from a MODFLOW 6 run")
    sub.add_argument("folder", type=Path, help="the folder of mfsim.nam")
    sub.add_argument("--model", default="", help="which of several flow models")
    sub.add_argument("--chemistry", type=Path, default="chemistry.pqi", help="the PHREEQC file")
    gwt = sub.add_mutually_exclusive_group()
    gwt.add_argument("--transport", type=Path, help="the folder of a separate GWT simulation")
    gwt.add_argument("--flow-only", action="store_true", help="read no transport model")
    sub.add_argument("--solutes", action="store_true", help="write a PHREEQC file that repeats GWT")
    sub.add_argument("--auxiliary", nargs="+", default=[], help="variables that tell waters apart")
    arrays = sub.add_argument_group("arrays", "VALUES are a number, or a text or .npy file of them")
    arrays.add_argument("--porosity", metavar="VALUES", help="default: that of GWT, or 0.3")
    arrays.add_argument(
        "--dispersivity",
        nargs="+",
        default=[],
        metavar="VALUES",
        help="ALH, ATH1, ATH2, ALV, ATV in m",
    )
    arrays.add_argument("--zones", metavar="VALUES", help="the number of each cell's zone")
    arrays.add_argument(
        "--field",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUES"),
        help="one more field",
    )
