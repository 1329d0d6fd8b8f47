"""Runs other people's PhreeqcRM programs with PyPI's phreeqcrm and with poet_reactor.

Each argument is a Python script, whose folder holds its input, or the folder of a model that mf6rtm
has written. The Python that runs this needs both packages, and mf6rtm for its models.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

# All other calls count as chemistry
SET_UP = (
    "initialize",
    "LoadDatabase",
    "RunFile",
    "RunString",
    "FindComponents",
    "Initial",
    "OpenFiles",
    "CloseFiles",
    "finalize",
    "ScreenMessage",
    "LogMessage",
)


def run(package: str, program: Path, libmf6: Path | None) -> dict[str, Any]:
    """In a copy of the program's folder."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        shutil.copytree(program if program.is_dir() else program.parent, folder)
        name = "mf6rtm" if program.is_dir() else program.name
        timed = Path(__file__).with_name("timed.py")
        command = [sys.executable, str(timed), package, name, "result.npz", str(libmf6)]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{program} fails with {package}:\n{done.stderr.decode()[-2000:]}")
        result = dict(np.load(folder / "result.npz"))
        if (folder / "sout.csv").is_file():
            result["headings"] = (folder / "sout.csv").read_text().partition("\n")[0].split(",")
            result["columns"] = np.genfromtxt(folder / "sout.csv", delimiter=",", skip_header=1)
    calls = json.loads(str(result["seconds"]))
    seconds = result["seconds"] = {call: sum(times) for call, times in calls.items()}
    result["step"] = np.median(calls.get("update") or calls["RunCells"])
    result["set_up"] = sum(s for call, s in seconds.items() if call.startswith(SET_UP))
    result["chemistry"] = sum(seconds.values()) - result["set_up"]
    return result


def difference(names: list[str], ours: Any, theirs: Any) -> str:
    """The largest in any cell and step, over that quantity's largest value. One row for each."""
    scale = np.where(abs(theirs) < 1e29, abs(theirs), 0).max(axis=1)
    errors = abs(ours - theirs).max(axis=1) / np.maximum(scale, 1e-6)
    return f"{errors.max():.0e} ({names[errors.argmax()]})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=Path)
    parser.add_argument("--libmf6", type=lambda path: Path(path).resolve(), help="for mf6rtm")
    parser.add_argument("--repeat", type=int, default=3, help="runs, of which the fastest counts")
    parser.add_argument("--verbose", action="store_true", help="each call's time, and the report")
    options = parser.parse_args()
    print("| program | phreeqcrm | poet_reactor | ratio | of the median step", end=" ")
    print("| set-up | concentrations | columns |")
    print("|---" * 8 + "|")
    for program in options.programs:
        theirs, ours = (
            min(
                (run(package, program, options.libmf6) for _ in range(options.repeat)),
                key=lambda result: float(result["chemistry"]),
            )
            for package in ("phreeqcrm", "poet_reactor")
        )
        names = list(theirs["names"])
        moles = [np.hstack(one["concentrations"]) for one in (ours, theirs)]
        columns = "columns" in ours and difference(
            ours["headings"], ours["columns"].T, theirs["columns"].T
        )
        print(
            f"| {program.name} | {theirs['chemistry']:.4f} s | {ours['chemistry']:.4f} s"
            f" | {theirs['chemistry'] / ours['chemistry']:.1f}"
            f" | {theirs['step'] / ours['step']:.0f}"
            f" | {theirs['set_up']:.3f} s, {ours['set_up']:.3f} s"
            f" | {difference(names, *moles)} | {columns or ''} |",
            flush=True,
        )
        for one in (theirs, ours) if options.verbose else ():
            seconds = one["seconds"]
            slowest = sorted(seconds, key=seconds.get, reverse=True)[:8]
            print({call: round(seconds[call], 4) for call in slowest}, one["report"])


if __name__ == "__main__":
    main()
