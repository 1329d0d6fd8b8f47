"""Writing flow snapshots, for `model = snapshots`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import ArrayLike

from poet_tools.files import Floats, Integers, PathLike, replacing

FLOW_VERSION = 1

_Arrays = tuple[Integers, Floats]
"""A source's cells and rates."""
_Source = tuple[_Arrays, h5py.Group]


@dataclass
class FlowSnapshot:
    """The flow from `time`, in seconds, until the next snapshot."""

    time: float
    flux: ArrayLike | None
    """m3/s through each face, from its first cell. None in a last one that ends the record."""
    saturation: ArrayLike | None = None
    sources: Mapping[str, tuple[ArrayLike, ArrayLike]] = field(default_factory=dict)
    """By name: the cells, and the m3/s into each."""
    end_saturation: ArrayLike | None = None
    """Of a water table that is elsewhere when the next snapshot begins."""


def store(group: h5py.Group, name: str, values: ArrayLike) -> None:
    """With HDF5's checksum, which every reader verifies."""
    array = np.asarray(values)
    if array.size == 0 or array.ndim == 0:
        group[name] = array
    else:
        chunks = (min(len(array), 1 << 16), *array.shape[1:])
        group.create_dataset(name, data=array, fletcher32=True, chunks=chunks)


def _store_source(parent: h5py.Group, name: str, arrays: _Arrays, last: _Source | None) -> _Source:
    """What is as in the snapshot before becomes a link to that, which saves time and space."""
    is_same = [last is not None and np.array_equal(arrays[k], last[0][k]) for k in (0, 1)]
    if last and all(is_same):
        parent[name] = last[1]
        return last
    group = parent.create_group(name)
    if last and is_same[0]:
        group["cells"] = last[1]["cells"]
    else:
        store(group, "cells", arrays[0])
    store(group, "rate", arrays[1])
    return arrays, group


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
        store(file, "faces", np.asarray(faces, dtype=np.int64).reshape(-1, 2))
        if face_centroids is not None:
            store(file, "face_centroids", face_centroids)
        end = None
        last: dict[str, _Source] = {}
        for number, snapshot in enumerate(snapshots):
            if end is not None and not np.array_equal(end, snapshot.saturation):  # type: ignore[arg-type]
                store(file, f"snapshots/{number - 1}/end_saturation", end)
            end = snapshot.end_saturation
            group = file.create_group(f"snapshots/{number}")
            group.attrs["time"] = snapshot.time
            for name, values in (("flux", snapshot.flux), ("saturation", snapshot.saturation)):
                if values is not None:
                    store(group, name, values)
            sources = group.create_group("sources")
            for name, (source_cells, rates) in snapshot.sources.items():
                arrays = (np.array(source_cells, dtype=np.int64), np.array(rates, dtype=np.float64))
                last[name] = _store_source(sources, name, arrays, last.get(name))
