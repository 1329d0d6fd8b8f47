"""Runs the benchmarks that are named, or all, and prints their figures as Markdown tables.

Arguments follow a name after colons, and options follow the names:
    make bench BENCH='headline systems:acid:brine --tolerances 1e-3'

headline     the 2D dolomite example, against the last release
systems      coverage, errors and gain on bench/systems and on --models; systems:NAME:... picks some
field        whole runs in 3D against the last release; field:CELLS:... gives the sizes
peers        a plain loop over PhreeqcRM, and Reaktoro, on a column; peers:FOLDER takes your own
modflow      dispersion in 3D, against MODFLOW 6's transport model; needs mf6
derivative   finite differences in a rate constant; derivative:FOLDER takes your own model
solves       mode = off against a plain loop over PhreeqcRM, in 2D
reuse        solves with changing steps, and with the cache file of a related run
tradeoff     error against speed-up, by tolerance and by digits
table1       Table 1 of De Lucia et al. (2021)
dht          the hash table alone
staging      staged output
scale        the 3D example
"""

import argparse
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from cache import derivative, digits, field, headline, reuse, solves, systems
from cache.running import ENVIRONMENT, ROOT, Options, RunFailed
from peers import modflow_dispersion
from peers import table as peers


def program(*command: str) -> Callable[..., None]:
    def run(_: Options, *arguments: str) -> None:
        subprocess.run([*command, *arguments], cwd=ROOT, env=ENVIRONMENT, check=True)

    return run


BENCHMARKS: dict[str, Callable[..., None]] = {
    "headline": headline.main,
    "systems": systems.main,
    "field": field.main,
    "peers": peers.main,
    "modflow": modflow_dispersion.main,
    "derivative": derivative.main,
    "solves": solves.main,
    "reuse": reuse.main,
    "tradeoff": digits.tradeoff,
    "table1": digits.table,
    "dht": program("make", "-s", "-C", "dht_lib", "bench"),
    "staging": program(sys.executable, "bench/staging/run.py"),
    "scale": program(sys.executable, "bench/scale.py"),
}


def parser() -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
    )
    add = made.add_argument
    add("names", nargs="*", default=[], metavar="NAME")
    add("--release", type=Path, help="the last release's poet-opt; default: built from git")
    add("--references", type=Path, help="keep reference runs, with their times, here for reuse")
    add("--models", nargs="+", type=Path, help="for `systems` and `field`: folders with input.i")
    add("--tolerances", nargs="*", type=float, help="for `systems`; default: 1e-2 1e-3 1e-4")
    add("--modes", nargs="*", choices=["tolerance", "equations"], help="for `systems`")
    add("--quick", action="store_true", help="for `systems`: one run for each row, and no more")
    add("--set", nargs="+", dest="assignments", help="Block/name=value, for the first five")
    add("--ranks", type=int, help="default: 1 for `systems`, else 2")
    add("--turns", type=int, help="of how many timed runs the median counts")
    add("--reaktoro", type=Path, help="for `peers`: a python3 that has Reaktoro 1.2")
    return made


def main() -> None:
    given = vars(parser().parse_args())
    chosen = [word.split(":") for word in given.pop("names") or BENCHMARKS]
    for name, *_ in chosen:
        if name not in BENCHMARKS:
            sys.exit(f"There is no benchmark '{name}'. There are: {' '.join(BENCHMARKS)}")
    try:
        for name, *arguments in chosen:
            BENCHMARKS[name](Options(**given), *arguments)
    except RunFailed as failure:
        sys.exit(f"A run failed: {failure}")


if __name__ == "__main__":
    main()
