"""The command `poet-tools`. Only the commands that draw load matplotlib."""

import argparse
import dataclasses
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from poet_tools import __version__
from poet_tools.compare import compare
from poet_tools.converters import add_converters
from poet_tools.ensemble_cli import add_runners
from poet_tools.errors import PoetError
from poet_tools.mass import Mass
from poet_tools.mesh import Plane
from poet_tools.run import Run, base_of

if TYPE_CHECKING:
    from poet_tools.fields import FieldPlotter

Arguments = argparse.Namespace


def _plotter(run: Run, given: Arguments) -> "FieldPlotter":
    from poet_tools.fields import FieldPlotter

    plane = Plane.parse(given.slice) if given.slice else None
    return FieldPlotter(run, given.names, plane=plane, log=given.log)


def _output(given: Arguments) -> Path:
    return Path(given.output or base_of(given.run) + given.suffix)


def _mass(run: Run, given: Arguments) -> Mass | None:
    return Mass(run, given.formula) if given.mass or given.formula else None


def _compare(given: Arguments) -> None:
    result = compare(given.run, given.reference, fields=given.fields, common=given.common)
    print(json.dumps(dataclasses.asdict(result), indent=2) if given.json else result)
    if given.max_error is not None and not result.error <= given.max_error:
        raise PoetError(f"The error {result.error:.3e} is above {given.max_error:g}.")
    if given.max_trace_error is not None and not result.trace_error <= given.max_trace_error:
        limit = f"{given.max_trace_error:g}"
        raise PoetError(f"The trace error {result.trace_error:.3e} is above {limit}.")


def _plot(given: Arguments) -> None:
    from poet_tools.style import save

    print(save(_plotter(Run(given.run), given).draw(given.step), _output(given)))


def _breakthrough(given: Arguments) -> None:
    from poet_tools.curves import breakthrough
    from poet_tools.style import save

    run = Run(given.run)
    figure = breakthrough(
        run,
        given.names,
        point=given.point,
        log=given.log,
        mass=_mass(run, given),
        start=given.start,
        measured=given.measured,
    )
    print(save(figure, _output(given)))


def _map(given: Arguments) -> None:
    from poet_tools.layer_map import layer_map
    from poet_tools.style import save

    run = Run(given.run)
    figure = layer_map(
        run,
        given.names,
        layer=given.layer,
        step=given.step,
        mass=_mass(run, given),
        start=given.start,
        log=given.log,
    )
    print(save(figure, _output(given)))


def _budget(given: Arguments) -> None:
    from poet_tools.budget import budget
    from poet_tools.style import save

    run = Run(given.run)
    figure = budget(
        run, given.names, zone=given.zone, by_source=given.sources, mass=_mass(run, given)
    )
    print(save(figure, _output(given)))


def _to_modflow(given: Arguments) -> None:
    from poet_tools.to_modflow import write_arrays

    run = Run(given.run)
    path = given.output or f"{run.base}_{given.name.replace('/', '_')}.ucn"
    print(write_arrays(run, given.name, path, _mass(run, given)))


def _performance(given: Arguments) -> None:
    from poet_tools.curves import performance
    from poet_tools.style import save

    print(save(performance(Run(given.run)), _output(given)))


def _movie(given: Arguments) -> None:
    from poet_tools.movie import write_movie

    print(write_movie(_plotter(Run(given.run), given), _output(given), given.fps))


def _page(given: Arguments) -> None:
    from poet_tools.page import write_page

    print(write_page(_plotter(Run(given.run), given), _output(given)))


def _watch(given: Arguments) -> None:
    from poet_tools.movie import find_ffmpeg
    from poet_tools.watch import watch

    if not find_ffmpeg():
        print("poet-tools: there will be no movie, for ffmpeg is not installed.", file=sys.stderr)
    for path in watch(
        given.run,
        _output(given),
        lambda run: _plotter(run, given),
        pid=given.pid,
        patience=given.patience,
        pause=given.pause,
    ):
        print(path, flush=True)


def _positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return float(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "poet-tools", description="Prepare, repeat, compare and draw POET runs."
    )
    parser.add_argument("--version", action="version", version=f"POET {__version__} (tools)")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, action: Callable[[Arguments], None], summary: str, suffix: str = ""
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(action=action, suffix=suffix)
        sub.add_argument("run", metavar="BASE", help="the run's output base, or its .xmf file")
        if suffix:
            sub.add_argument("-o", "--output", help=f"where to write (default: BASE{suffix})")
        return sub

    def of_fields(sub: argparse.ArgumentParser) -> argparse.ArgumentParser:
        sub.add_argument("names", nargs="*", metavar="FIELD", help="default: totals, solids, pH")
        sub.add_argument("--slice", metavar="AXIS=M", help="in 3D (default: the middle z)")
        sub.add_argument("--log", action="store_true", help="logarithmic scales")
        return sub

    def weighing(sub: argparse.ArgumentParser, flag: str, units: str) -> None:
        sub.add_argument(flag, dest="mass", action="store_true", help=f"elements in {units}")
        sub.add_argument(
            "--as", dest="formula", default="", help="the same, with N as NO3 or the like"
        )

    sub = command("compare", _compare, "the error and trace error of a run against a reference")
    sub.add_argument("reference", help="another run, or a CSV file of step,x,y[,z] and fields")
    sub.add_argument("--fields", nargs="+", default=[], help="default: totals, solids, pH")
    sub.add_argument("--common", action="store_true", help="skip snapshots that the run lacks")
    sub.add_argument("--max-error", type=float, help="exit with status 1 above this error")
    sub.add_argument("--max-trace-error", type=float, help="the same for the trace error")
    sub.add_argument("--json", action="store_true", help="print JSON")

    sub = of_fields(command("plot", _plot, "fields: profiles, a map or a slice", "_fields.png"))
    sub.add_argument("--step", nargs="+", type=int, default=[], help="default: the last")

    sub = command("breakthrough", _breakthrough, "values over time", "_breakthrough.png")
    sub.add_argument("names", nargs="*", metavar="NAME", help="CSV columns; with --point, fields")
    sub.add_argument("--point", nargs="+", type=float, default=[], help="read the snapshots here")
    sub.add_argument("--log", action="store_true", help="logarithmic scales")
    sub.add_argument("--start", metavar="DATE", help="of time 0 (default: MODFLOW's, if any)")
    sub.add_argument(
        "--measured", type=Path, metavar="CSV", help="points to draw beside the curves"
    )
    weighing(sub, "--mg", "mg/L")

    sub = command("map", _map, "a layer of a MODFLOW grid, with the wells", "_map.png")
    sub.add_argument("names", nargs="*", metavar="FIELD", help="default: totals, solids, pH")
    sub.add_argument("--layer", type=int, default=1, help="from 1 at the top (default: 1)")
    sub.add_argument("--step", type=int, help="default: the last")
    sub.add_argument("--log", action="store_true", help="logarithmic scales")
    sub.add_argument("--start", metavar="DATE", help="of time 0 (default: MODFLOW's, if any)")
    weighing(sub, "--mg", "mg/L")

    sub = command("budget", _budget, "inflow and outflow of each package", "_budget.png")
    sub.add_argument("names", nargs="*", metavar="NAME", help="elements, or water (the default)")
    sub.add_argument("--zone", default="", help="default: the whole domain")
    sub.add_argument("--sources", action="store_true", help="each source by itself")
    weighing(sub, "--kg", "kg")

    sub = command("to-modflow", _to_modflow, "a field as MODFLOW's arrays", "_FIELD.ucn")
    sub.add_argument("name", metavar="FIELD")
    weighing(sub, "--mg", "mg/L")

    command("performance", _performance, "hit rate, and time by phase", "_performance.png")

    sub = of_fields(command("movie", _movie, "all snapshots as a movie", ".mp4"))
    sub.add_argument("--fps", type=_positive, default=8, help="frames a second (default: 8)")

    of_fields(command("page", _page, "one self-contained HTML page", ".html"))

    sub = of_fields(command("watch", _watch, "draw a running job's snapshots", "_pictures"))
    sub.add_argument("--pid", type=int, help="end with this process, not with the run's report")
    sub.add_argument("--patience", type=_positive, default="inf", help="seconds without news")
    sub.add_argument("--pause", type=_positive, default=1, help="seconds between looks")

    add_runners(commands.add_parser)
    add_converters(commands.add_parser)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    given = _parser().parse_args(arguments)
    try:
        given.action(given)
    except (PoetError, OSError) as error:
        print(f"poet-tools: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
