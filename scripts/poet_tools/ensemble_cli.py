"""The commands `ensemble` and `member`, which run poet-opt."""

import argparse
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from poet_tools.ensemble import SHARING, run_ensemble
from poet_tools.errors import PoetError
from poet_tools.member import run_member, write_for_pest
from poet_tools.parameters import Values, read_rows

_MOST_SHOWN = 10


def _common_values(given: argparse.Namespace) -> Values:
    for word in given.values:
        if "=" not in word:
            raise PoetError(f"'{word}' is not of the form name=value.")
    # So that the runs end too
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    return dict(word.split("=", 1) for word in given.values)


def _ensemble(given: argparse.Namespace) -> None:
    output = given.output or given.table.with_name(f"{given.table.stem}_out.nc")
    data = run_ensemble(
        given.input,
        given.table,
        output,
        values=_common_values(given),
        fields=given.fields,
        share=given.share,
        jobs=given.jobs,
        program=given.program,
        launcher=given.launcher,
        timeout=given.timeout,
        quiet=given.quiet,
    )
    print(output)
    failed = data.isel(member=~data["finished"].values)
    if count := failed.sizes["member"]:
        causes: dict[str, list[tuple[object, str]]] = {}
        columns = (failed[name].values for name in ("error", "member", "folder"))
        for error, member, folder in zip(*columns, strict=True):
            causes.setdefault(error, []).append((member, folder))
        lines = [f"{count} of {data.sizes['member']} members failed, and have NaN in the dataset."]
        for error, members in list(causes.items())[:_MOST_SHOWN]:
            names = ", ".join(str(member) for member, _ in members[:_MOST_SHOWN])
            names += ", ..." * (len(members) > _MOST_SHOWN)
            lines += [f"Member {names} (see {members[0][1]}/log.txt):"]
            lines += ["  " + line for line in error.splitlines()]
        if len(causes) > _MOST_SHOWN:
            lines += ["The dataset's variable 'error' has the other causes."]
        raise PoetError("\n".join(lines))


def _member(given: argparse.Namespace) -> None:
    for file in filter(None, (given.output, given.instructions)):
        if file.exists() and any(file.samefile(one) for one in (given.input, given.table)):
            raise PoetError(f"That would replace {file}. Choose another name.")
    given.output.unlink(missing_ok=True)  # a run that fails must not leave the last one's results
    rows = read_rows(given.table)
    if len(rows) > 1:
        raise PoetError(f"{given.table} has {len(rows)} rows. Use poet-tools ensemble for that.")
    series = run_member(
        given.input,
        {**_common_values(given), **rows[0].values},
        names=given.names,
        times=given.times,
        cache=given.cache,
        program=given.program,
        launcher=given.launcher,
        timeout=given.timeout,
    )
    write_for_pest(series, given.output, given.instructions)
    print(given.output)


def _count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not at least 1")
    return int(text)


def add_runners(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    """Add the two commands."""

    def command(
        name: str, action: Callable[[argparse.Namespace], None], summary: str, rows: str
    ) -> argparse.ArgumentParser:
        sub = add_parser(name, help=summary, description=summary)
        sub.set_defaults(action=action)
        sub.add_argument("input", type=Path, metavar="INPUT.i")
        sub.add_argument("table", type=Path, metavar="TABLE.csv", help=f"names, and {rows}")
        sub.add_argument("values", nargs="*", metavar="NAME=VALUE", help="more, as for poet-opt")
        sub.add_argument("--program", help="default: $POET_OPT, or poet-opt on the PATH")
        sub.add_argument("--launcher", default="", help="of each run, such as 'mpiexec -n 4'")
        sub.add_argument("--timeout", type=float, help="seconds after which a run has failed")
        return sub

    sub = command("ensemble", _ensemble, "run an input for each row of a table", "rows of values")
    sub.add_argument("-o", "--output", type=Path, help="the dataset (default: TABLE_out.nc)")
    sub.add_argument("-j", "--jobs", type=_count, help="runs at once (default: the cores)")
    sub.add_argument("--fields", nargs="*", help="of the snapshots; none if empty (default: all)")
    sub.add_argument(
        "--share",
        choices=SHARING,
        default="distant",
        help="which members use a table; by default those that are not within 2.5 %% of another",
    )
    sub.add_argument("-q", "--quiet", action="store_true", help="no progress bar")

    sub = command("member", _member, "one run's observations, for PEST++", "one row of values")
    sub.add_argument("-o", "--output", type=Path, required=True, help="a line for each value")
    sub.add_argument("--names", nargs="+", default=[], help="columns of the run's CSV file")
    sub.add_argument("--times", nargs="+", type=float, help="in s (default: each step)")
    sub.add_argument("--instructions", type=Path, help="also write PEST's instruction file")
    sub.add_argument("--cache", type=Path, help="take this file's entries: faster, not smooth")
