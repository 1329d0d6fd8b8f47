"""A run on a MODFLOW grid in the model's own terms: its cells' numbers, its map and its dates."""

import datetime
import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from poet_tools.errors import PoetError
from poet_tools.files import Floats, Integers, open_hdf5
from poet_tools.run import Run


def parse_date(text: str) -> datetime.datetime:
    """From ISO 8601, such as 2024-03-01."""
    try:
        return datetime.datetime.fromisoformat(text.strip().upper().removesuffix("Z")).replace(
            tzinfo=None
        )
    except ValueError as error:
        raise PoetError(f"A date is written like 2024-03-01, not '{text}'.") from error


def has_site(run: Run) -> bool:
    """Whether its grid is from `poet-tools from-modflow`."""
    with open_hdf5(Path(run.base + "_mesh.h5")) as file:
        return "site" in file


def start_of(run: Run, given: str | None) -> datetime.datetime | None:
    """The date of time 0: the given one, or else MODFLOW's START_DATE_TIME, if there is one."""
    text = given or (Site(run).start if has_site(run) else None)
    return parse_date(text) if text else None


class Site:
    """What the converter has noted in the grid."""

    def __init__(self, run: Run) -> None:
        if not has_site(run):
            raise PoetError(f"{run.base} is not on a MODFLOW grid, as from-modflow writes one.")
        with open_hdf5(Path(run.base + "_mesh.h5")) as file:
            noted, label = json.loads(file["site"][()].tobytes()), file["label"][()]
        self.shape: tuple[int, ...] = tuple(noted["shape"])
        """Layers, rows and columns; layers and cells; or nodes."""
        self.nodes: Integers = np.asarray(
            np.ravel_multi_index(tuple(label[:, -len(self.shape) :].T - 1), self.shape)
        )
        """MODFLOW's number of each cell, from 0."""
        self.layer: Integers = label[:, 1 if len(self.shape) == 2 else 0]
        """From 1. In DISU, the number of cells from the top."""
        self.metres: float = noted["metres"]
        self.seconds: float = noted["seconds"]
        """In the model's units."""
        self.start: str | None = noted["start"]
        self.period_ends: list[float] = noted["period_ends"]
        """In s."""
        self.wells: list[tuple[str, float, float]] = [tuple(well) for well in noted["wells"]]
        """Each one's source, and its x and y in the mesh."""
        self._run = run
        self._origin, self._rotation = noted["origin"], np.radians(noted["rotation"])

    def on_map(self, points: Floats) -> Floats:
        """The mesh's x and y, along the last axis, with XORIGIN, YORIGIN and ANGROT applied."""
        cos, sin = np.cos(self._rotation), np.sin(self._rotation)
        return np.asarray(points / self.metres @ np.array([[cos, sin], [-sin, cos]]) + self._origin)

    def is_dry(self, step: int) -> NDArray[np.bool_]:
        """Of each cell; none is, if the snapshots lack the saturation."""
        if "saturation" not in self._run.fields:
            return np.zeros(len(self.nodes), dtype=bool)
        return self._run.field("saturation", step) < 1e-6

    def array(self, values: Floats, inactive: float = np.nan) -> Floats:
        """A value for each cell, in the shape of MODFLOW's grid."""
        whole = np.full(self.shape, inactive)
        whole.flat[self.nodes] = values
        return whole
