"""One run of an input as a function of its parameters, for scipy or PEST++."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from poet_tools.errors import PoetError
from poet_tools.files import Floats, PathLike, read_table, replacing
from poet_tools.parameters import as_values
from poet_tools.simulator import BASE, SMOOTH, Simulator, loading

_OF_THE_METHOD = ("phreeqc_solves", "cache_", "mass_balance", "energy_balance")


def run_member(
    inputs: PathLike | Sequence[PathLike],
    values: Mapping[str, object],
    *,
    names: Sequence[str] = (),
    times: ArrayLike | None = None,
    cache: PathLike | None = None,
    program: PathLike | None = None,
    launcher: str = "",
    timeout: float | None = None,
) -> dict[str, Floats]:
    """Run an input, and return `time` and the columns of its CSV file, or only those in `names`.

    `values` sets variables of the input and of its PHREEQC file, or parameters by their paths.
    With `times`, in seconds, the columns are interpolated linearly. The results are smooth in the
    values, unless a `cache` file is given, whose entries serve where the chemistry is the same.
    No file is left behind, so calls may run side by side.
    """
    given = as_values(values)
    with tempfile.TemporaryDirectory(prefix="poet-") as folder:
        try:
            Simulator(inputs, program, launcher, timeout).run(
                {**(loading(cache) if cache else SMOOTH), **given}, Path(folder)
            )
        except PoetError as error:
            assigned = " ".join(f"{name}={value}" for name, value in given.items())
            raise PoetError(f"With {assigned}: {error}" if given else str(error)) from None
        file = Path(folder, BASE + ".csv")
        if not file.is_file():
            raise PoetError("The input writes no observations. Set csv = true in [Outputs].")
        series = read_table(file)

    clock = series.pop("time")
    names = [names] if isinstance(names, str) else names
    for name in names:
        if name not in series:
            raise PoetError(f"The run has no column '{name}', only {', '.join(series)}.")
    names = names or [name for name in series if not name.startswith(_OF_THE_METHOD)]
    if times is None:
        return {"time": clock, **{name: series[name] for name in names}}
    wanted = np.atleast_1d(np.asarray(times, dtype=np.float64))
    outside = ~(np.abs(wanted - wanted.clip(clock[0], clock[-1])) <= 1e-9 * np.ptp(clock))
    if outside.any():
        raise PoetError(
            f"The run goes from {clock[0]:g} to {clock[-1]:g} s, "
            f"so it has no value at {wanted[outside][0]:g} s."
        )
    return {"time": wanted, **{name: np.interp(wanted, clock, series[name]) for name in names}}


def write_for_pest(series: Mapping[str, Floats], path: Path, instructions: Path | None) -> None:
    """A line for each observation, with all its digits, and the instructions that read them."""
    rows = [
        ("".join(c if c.isalnum() else "_" for c in name).lower() + f"_{place}", time, value)
        for name, column in series.items()
        if name != "time"
        for place, (time, value) in enumerate(zip(series["time"], column, strict=True), 1)
    ]
    with replacing(path) as part:
        lines = (f"{name} {float(time)!r} {float(value)!r}\n" for name, time, value in rows)
        part.write_text("name time value\n" + "".join(lines), encoding="utf-8")
    if instructions:
        with replacing(instructions) as part:
            lines = (f"l1 w w !{name}!\n" for name, _, _ in rows)
            part.write_text("pif ~\nl1\n" + "".join(lines), encoding="utf-8")
