"""Compares the two hosts: the time in POET's objects under MOOSE with the standalone host's.

    PYTHONPATH=scripts:test python3 bench/moose/hosts.py MOOSE_DIR [--agreement]

It builds both hosts, and leaves poet-opt as the MOOSE one. Use a machine that is otherwise idle.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from harness import app
from poet_tools import Run
from poet_tools.compare import compare

WORK = app.ROOT / "build" / "bench-hosts"
CASES = app.ROOT / "test" / "tests" / "cases"
MAIN_JOB = app.ROOT / "examples" / "dolomite_2d" / "input.i"
MOST_TIME = 1.2
MOST_DIFFERENCE = 5e-5
TOLERANCE = 1e-3


def build(moose_dir: str) -> dict[str, Path]:
    """Each host's program."""
    WORK.mkdir(parents=True, exist_ok=True)
    programs = {"standalone": WORK / "poet-standalone", "moose": app.ROOT / "poet-opt"}
    make = ["make", "-s", f"-j{os.cpu_count()}", "-C", str(app.ROOT)]
    subprocess.run([*make, "MOOSE_DIR="], check=True)
    shutil.copy(app.ROOT / "poet-opt", programs["standalone"])
    subprocess.run([*make, f"MOOSE_DIR={moose_dir}"], check=True)
    return programs


def run(program: Path, input_file: Path, ranks: int, base: Path, *more: str) -> str:
    """What the run printed."""
    arguments = ["-i", str(input_file), f"Outputs/file_base={base}", *more]
    result = app.execute(app.command(*arguments, ranks=ranks, program=program), timeout=7200)
    if result.returncode:
        sys.exit(app.transcript(result))
    return result.stdout


def own_seconds(output: str) -> float:
    """The total of POET's sections in MOOSE's performance graph. None lies within another."""
    graph = output.partition("Performance Graph:")[2].partition("Heaviest")[0]
    rows = [line.split("|") for line in graph.splitlines()]
    total = next(row for row in rows if "Total(s)" in map(str.strip, row))
    column = [cell.strip() for cell in total].index("Total(s)")
    own = [row for row in rows if len(row) > column and re.match(r"\s*Poet\w+::", row[1])]
    own = [row for row in own if "PoetApp" not in row[1] and "Action" not in row[1]]
    if not own:
        sys.exit("MOOSE's performance graph has no section of POET's")
    return sum(float(row[column]) for row in own)


def timing(programs: dict[str, Path], ranks: int, repeats: int, more: list[str]) -> bool:
    """Alternates the hosts on the 2D dolomite example, and compares the medians."""
    alone, own, whole = [], [], []
    for _ in range(repeats):
        run(programs["standalone"], MAIN_JOB, ranks, WORK / "standalone", *more)
        alone.append(Run(WORK / "standalone").report["seconds"]["total"])
        graph = "Outputs/perf_graph=true"
        output = run(programs["moose"], MAIN_JOB, ranks, WORK / "moose", graph, *more)
        own.append(own_seconds(output))
        whole.append(Run(WORK / "moose").report["seconds"]["total"])
    ratio = statistics.median(own) / statistics.median(alone)
    print(f"dolomite_2d on {ranks} ranks, seconds of {repeats} runs")
    for name, seconds in (
        ("standalone host", alone),
        ("POET's objects in MOOSE", own),
        ("the whole MOOSE run", whole),
    ):
        print(f"  {name:24} {' '.join(f'{value:7.2f}' for value in seconds)}")
    print(f"  objects over standalone  {ratio:7.2f} (medians; at most {MOST_TIME})")
    return bool(ratio <= MOST_TIME)


def agreement(programs: dict[str, Path], names: list[str], ranks: int) -> bool:
    """Without the cache the hosts agree; with it each is within the tolerance of that."""
    good = True
    print(f"errors on {ranks} ranks: between the hosts with mode = off; of each with the cache")
    for name in names:
        input_file = MAIN_JOB if name == "dolomite_2d" else CASES / name / "input.i"
        off, cached = {}, {}
        for host, program in programs.items():
            base = WORK / f"{name}_{host}"
            run(program, input_file, ranks, Path(f"{base}_off"), "ReactiveTransport/Cache/mode=off")
            run(program, input_file, ranks, base)
            off[host] = Run(f"{base}_off")
            cached[host] = compare(Run(base), off[host]).error
        difference = compare(off["moose"], off["standalone"]).error
        each = ", ".join(f"{host} {error:.1e}" for host, error in cached.items())
        print(f"  {name:16} {difference:.1e}; {each}")
        good = good and difference <= MOST_DIFFERENCE and max(cached.values()) <= TOLERANCE
    return good


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("moose_dir", type=os.path.abspath)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--steps", type=int, help="time only the 2D dolomite example's first steps")
    parser.add_argument(
        "--agreement", nargs="*", metavar="CASE", help="compare results instead; default: all cases"
    )
    options = parser.parse_args()
    programs = build(options.moose_dir)
    if options.agreement is None:
        more = [f"Executioner/num_steps={options.steps}"] if options.steps else []
        good = timing(programs, options.ranks, options.repeats, more)
    else:
        every = sorted(path.parent.name for path in CASES.glob("*/reference.csv"))
        good = agreement(programs, options.agreement or every, options.ranks)
    sys.exit(0 if good else 1)


if __name__ == "__main__":
    main()
