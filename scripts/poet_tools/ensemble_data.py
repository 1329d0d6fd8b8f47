"""The results of an ensemble's members as one xarray dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from poet_tools.dataset import open_run
from poet_tools.files import replacing
from poet_tools.parameters import Row, number_in
from poet_tools.run import Run
from poet_tools.simulator import BASE

if TYPE_CHECKING:
    import xarray

_COUNTS = ("equation_solves", "phreeqc_solves", "estimated_error")


@dataclass(frozen=True)
class Outcome:
    """Of one run."""

    folder: Path
    error: str = ""
    """Empty if it has finished."""


def _results(base: Path, fields: Sequence[str] | None) -> "xarray.Dataset":
    run = Run(base)
    only_series = fields is not None and not fields
    data = open_run(base, list(run.fields)[:1] if only_series else fields or ())
    if only_series:
        data = data.drop_dims([name for name in data.dims if name != "series_time"])
        data = data.reset_coords(drop=True)
    elif "cell" in data.dims:  # so that meshes of other sizes can be joined
        data = data.assign_coords(cell=np.arange(data.sizes["cell"]))
    counts = {name: np.float64(run.report[name]) for name in _COUNTS}
    data.attrs = {}
    return data.assign({f"total_{n}" if "solves" in n else n: c for n, c in counts.items()})


def gather(
    rows: Sequence[Row], outcomes: Sequence[Outcome], fields: Sequence[str] | None
) -> "xarray.Dataset":
    """What open_run() gives for each, along `member`. Where they differ in shape, gaps are NaN."""
    import xarray

    finished = {
        row.label: _results(outcome.folder / BASE, fields)
        for row, outcome in zip(rows, outcomes, strict=True)
        if not outcome.error
    }
    labels = [row.label for row in rows]
    data = xarray.Dataset(coords={"member": labels})
    if finished:
        data = xarray.concat(
            list(finished.values()),
            xarray.DataArray(list(finished), dims="member", name="member"),
            data_vars="all",
            coords="different",
            compat="equals",
            join="outer",
        ).reindex(member=labels)
    ours = {
        "finished": [not outcome.error for outcome in outcomes],
        "error": [outcome.error for outcome in outcomes],
        "folder": [str(outcome.folder) for outcome in outcomes],
    }
    data = data.rename_vars({name: f"{name}_field" for name in ours if name in data})
    data = data.assign({name: ("member", column) for name, column in ours.items()})
    for name in rows[0].values:
        texts = [row.values[name] for row in rows]
        numbers = [number_in(text) for text in texts]
        own = f"{name}_parameter" if name in data.variables or name in data.dims else name
        data.coords[own] = ("member", texts if None in numbers else numbers)
    # NetCDF takes a slash for a group
    return data.rename_vars({n: str(n).replace("/", ".") for n in data.variables if "/" in str(n)})


def write_netcdf(data: "xarray.Dataset", path: Path) -> None:
    """Whole or not at all."""
    with replacing(path) as part:
        data.to_netcdf(part, engine="h5netcdf")
