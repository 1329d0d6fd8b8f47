"""A run's mesh, and the flat outlines that show it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from poet_tools.errors import PoetError
from poet_tools.files import Floats, Integers, open_hdf5

AXES = "xyz"


def _edges(corners: int) -> list[tuple[int, int]]:
    """The pairs of corners of a tetrahedron, or of a cell between two polygons."""
    if corners == 4:
        return [(0, 1), (1, 2), (2, 0), (0, 3), (1, 3), (2, 3)]
    half = corners // 2
    ring = [(k, (k + 1) % half) for k in range(half)]
    return [*ring, *((a + half, b + half) for a, b in ring), *((k, k + half) for k in range(half))]


@dataclass(frozen=True)
class Plane:
    """Where one coordinate has one value."""

    axis: int
    position: float

    @classmethod
    def parse(cls, text: str) -> "Plane":
        """From such as `z=2.5`."""
        axis, _, position = text.partition("=")
        try:
            return cls(list(AXES).index(axis.strip().lower()), float(position))
        except ValueError as error:
            raise PoetError(f"A slice is written like z=2.5, not '{text}'.") from error

    def __str__(self) -> str:
        return f"{AXES[self.axis]} = {self.position:g} m"


@dataclass(frozen=True)
class Section:
    """Cells as polygons in two of the coordinates."""

    axes: tuple[int, int]
    cells: Integers
    polygons: Floats
    """Cells by corners by 2; one with fewer corners repeats its first."""
    plane: Plane | None = None


@dataclass(frozen=True)
class Mesh:
    """The arrays of BASE_mesh.h5."""

    dimension: int
    centroid: Floats
    volume: Floats
    block: Integers
    vertices: Floats
    shape: Integers
    corners: Integers

    @classmethod
    def read(cls, path: Path) -> "Mesh":
        """From its file."""
        with open_hdf5(path) as file:
            names = ("centroid", "volume", "block", "vertices", "shape", "corners")
            return cls(int(file.attrs["dimension"]), *(file[name][()] for name in names))

    def _outline(self, cells: Integers) -> Integers:
        corners = self.corners[cells]
        return np.where(corners < 0, corners[:, :1], corners)

    @property
    def axes(self) -> list[int]:
        """The coordinates in which the mesh extends, as many as it has dimensions."""
        extent = np.ptp(self.vertices[self.corners[self.corners >= 0]], axis=0)
        return sorted(np.argsort(-extent, kind="stable")[: self.dimension].tolist())

    def nearest(self, point: list[float]) -> int:
        """The cell whose centroid is nearest to a point of up to three coordinates."""
        if not 1 <= len(point) <= len(AXES):
            raise PoetError(f"A point has one to three coordinates, not {len(point)}.")
        return int(np.argmin(((self.centroid[:, : len(point)] - point) ** 2).sum(axis=1)))

    def section(self, plane: Plane | None = None) -> Section:
        """All of a 2D mesh, or a slice of a 3D one; by default through its middle height."""
        everything = np.arange(len(self.volume), dtype=np.int64)
        if self.dimension < len(AXES):
            first, second = self.axes
            flat = self.vertices[:, [first, second]]
            return Section((first, second), everything, flat[self._outline(everything)])

        heights = self.vertices[:, plane.axis if plane else 2][self._outline(everything)]
        low, high = float(heights.min()), float(heights.max())
        plane = plane or Plane(2, (low + high) / 2)
        if not low <= plane.position <= high:
            raise PoetError(f"The slice {plane} misses the mesh, which spans {low:g} to {high:g}.")
        # A plane along faces shows the cells above it, unless it is the mesh's top
        above = self.vertices[:, plane.axis] > plane.position
        if plane.position == high:
            above = self.vertices[:, plane.axis] >= high
        sides = above[self._outline(everything)]
        cells = everything[sides.any(axis=1) & ~sides.all(axis=1)]
        first, second = (axis for axis in range(len(AXES)) if axis != plane.axis)
        counts = (self.corners[cells] >= 0).sum(axis=1)
        most = max(3 * self.corners.shape[1] // 2, 12)
        polygons = np.empty((len(cells), most, 2))
        for count in np.unique(counts).tolist():
            alike = counts == count
            ends = self.corners[cells[alike]][:, np.resize(_edges(count), (most, 2))]
            polygons[alike] = self._cut(ends, above[ends[..., 0]] != above[ends[..., 1]], plane)
        return Section((first, second), cells, polygons, plane)

    def _cut(self, ends: Integers, crosses: NDArray[np.bool_], plane: Plane) -> Floats:
        """Where the edges (cells by edges by 2 vertices) meet the plane, in order around a cell."""
        start, end = self.vertices[ends[..., 0]], self.vertices[ends[..., 1]]
        rise = np.where(crosses, end[..., plane.axis] - start[..., plane.axis], 1)
        share = (plane.position - start[..., plane.axis]) / rise
        points = np.delete(start + share[..., None] * (end - start), plane.axis, axis=2)
        spare = points[np.arange(len(points)), crosses.argmax(axis=1)]
        points = np.where(crosses[..., None], points, spare[:, None])
        spokes = points - points.mean(axis=1, keepdims=True)
        order = np.argsort(np.arctan2(spokes[..., 1], spokes[..., 0]), axis=1)
        return np.take_along_axis(points, order[..., None], axis=1)
