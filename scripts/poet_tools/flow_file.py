"""Writing flow snapshots, for `model = snapshots`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import ArrayLike

from poet_tools.files import PathLike, replacing

FLOW_VERSION = 1


@dataclass
class FlowSnapshot:
    """The flow from `time`, in seconds, until the next snapshot."""

    time: float
    flux: ArrayLike | None
    """m3/s through each face, from its first cell. None in a last one that ends the record."""
    saturation: ArrayLike | None = None
    sources: Mapping[str, tuple[ArrayLike, ArrayLike]] = field(default_factory=dict)
    """By name: the cells, and the m3/s into each."""


def _store(group: h5py.Group, name: str, values: ArrayLike) -> None:
    """With HDF5's checksum, which every reader verifies."""
    array = np.asarray(values)
    group.create_dataset(name, data=array, fletcher32=array.size > 0 and array.ndim > 0)


def write_flow(
    path: PathLike,
    cells: int,
    faces: ArrayLike,
    snapshots: Iterable[FlowSnapshot],
    face_centroids: ArrayLike | None = None,
) -> None:
    """`faces` are pairs of cells, counted from 0; the second is -1 on the boundary."""
    with replacing(Path(path)) as part, h5py.File(part, "w", libver=("v108", "v108")) as file:
        file.attrs.update(format_version=FLOW_VERSION, cells=cells)
        _store(file, "faces", np.asarray(faces, dtype=np.int64).reshape(-1, 2))
        if face_centroids is not None:
            _store(file, "face_centroids", face_centroids)
        for number, snapshot in enumerate(snapshots):
            group = file.create_group(f"snapshots/{number}")
            group.attrs["time"] = snapshot.time
            for name, values in (("flux", snapshot.flux), ("saturation", snapshot.saturation)):
                if values is not None:
                    _store(group, name, values)
            for name, (source_cells, rates) in snapshot.sources.items():
                _store(group, f"sources/{name}/cells", np.asarray(source_cells, dtype=np.int64))
                _store(group, f"sources/{name}/rate", rates)
