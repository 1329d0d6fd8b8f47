"""The active cells of a MODFLOW grid and their connections, in metres from its own origin."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from poet_tools.errors import PoetError
from poet_tools.files import Floats, Integers
from poet_tools.modflow_model import Model, Package


class Kind(IntEnum):
    """Of a connection, as the grid's file has it."""

    ROUTING = 0
    VERTICAL = 1
    HORIZONTAL = 2
    STAGGERED = 3


@dataclass
class _Plan:
    """The columns as seen from above, in the model's unit."""

    centre: Floats
    area: Floats
    outlines: list[Floats]


def _area(outline: Floats) -> float:
    x, y = (outline - outline[0]).T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def _corners(outline: Floats) -> Floats:
    """Anticlockwise, and without the vertices that lie on a straight side."""
    outline = outline[(outline != np.roll(outline, 1, axis=0)).any(axis=1)]
    back, ahead = outline - np.roll(outline, 1, axis=0), np.roll(outline, -1, axis=0) - outline
    turn = back[:, 0] * ahead[:, 1] - back[:, 1] * ahead[:, 0]
    outline = outline[np.abs(turn) > 1e-9 * np.hypot(*back.T) * np.hypot(*ahead.T)]
    return np.asarray(outline if _area(outline) > 0 else outline[::-1])


def _rectangles(centre: Floats, size: Floats) -> list[Floats]:
    signs = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
    return list(centre[:, None] + signs * size[:, None])


def _polygons(dis: Package) -> tuple[_Plan, Floats, list[list[int]]]:
    """From VERTICES and CELL2D. Also gives the vertices, and those of each column."""
    vertices, cells = np.sort(dis.get("vertices"), order="iv"), dis.get("cell2d")
    cells = cells[np.argsort(cells["icell2d"])]
    points = np.column_stack([vertices["xv"], vertices["yv"]]).astype(float)
    rings = [[int(v) for v in row[4 : 4 + row[3]]] for row in cells.tolist()]
    outlines = [_corners(points[ring]) for ring in rings]
    centre = np.column_stack([cells["xc"], cells["yc"]]).astype(float)
    return _Plan(centre, np.array([_area(o) for o in outlines]), outlines), points, rings


class Grid:
    """Cells keep MODFLOW's order. A `node` is MODFLOW's number of any cell, from 0."""

    def __init__(self, model: Model) -> None:
        dis = model.grid
        self.kind, self.metres = dis.kind, model.metres
        names = {"dis": "nlay nrow ncol", "disv": "nlay ncpl", "disu": "nodes"}[dis.kind]
        self.shape = tuple(int(dis.get(name)) for name in names.split())
        self.size = math.prod(self.shape)
        domain = dis.get("idomain")
        self.nodes: Integers = np.flatnonzero(self.spread(1 if domain is None else domain) > 0)
        self.cell_of: Integers = np.full(self.size, -1)
        self.cell_of[self.nodes] = np.arange(len(self.nodes))
        self.has_directions = self.has_places = True
        self._connect(model)

        if dis.kind == "disu":
            top, bottom = self.spread(dis.get("top")), self.spread(dis.get("bot"))
            columns, plan = self.nodes, self._measure_disu(dis)
        else:
            bottom = self.spread(dis.get("botm"))
            per_layer = self.size // self.shape[0]
            top = np.append(np.ravel(dis.get("top")), bottom[:-per_layer])
            self.layer, columns = np.divmod(self.nodes, per_layer)
            plan = self._measure_layers(dis, columns)
        self.bottom: Floats = bottom[self.nodes] * self.metres
        self.thickness: Floats = top[self.nodes] * self.metres - self.bottom
        self.volume: Floats = plan.area[columns] * self.metres**2 * self.thickness
        middle = self.bottom + self.thickness / 2
        self.centroid: Floats = np.column_stack([plan.centre[columns] * self.metres, middle])
        self._outlines, self._columns = plan.outlines, columns

        upright = self.kinds == Kind.VERTICAL
        self.width *= np.where(upright, self.metres**2, self.metres)
        self.lengths *= self.metres
        self.lengths[upright] = self.thickness[self.faces[upright]] / 2
        self.normal[upright] = (0, 0, -1)

    def spread(self, values: Any) -> Floats:
        """A value for each node, from a number or an array of any shape."""
        return np.array(np.broadcast_to(np.ravel(np.asarray(values, dtype=float)), self.size))

    def active(self, values: Any) -> Floats:
        """The same for each cell."""
        return self.spread(values)[self.nodes]

    def cells_at(self, cellids: Any) -> Integers:
        """From FloPy's; -1 for one that is not active."""
        numbers = np.array([np.ravel(cellid) for cellid in cellids]).reshape(-1, len(self.shape))
        nodes = np.ravel_multi_index(tuple(numbers.T.astype(int)), self.shape)
        return np.asarray(self.cell_of[nodes])

    def numbers(self) -> Integers:
        """Each cell's layer, row and column, its layer and cell, or its node; from 1."""
        return np.column_stack(np.unravel_index(self.nodes, self.shape)) + 1

    def outlines(self) -> tuple[Integers, Floats]:
        """Each cell's number of corners, and their x and y in a row that ends in zeros."""
        edges = np.array([len(outline) for outline in self._outlines])
        rows = np.zeros((len(edges), 2 * edges.max()))
        for row, outline in zip(rows, self._outlines, strict=True):
            row[: outline.size] = outline.ravel() * self.metres
        return edges[self._columns], rows[self._columns]

    def _connect(self, model: Model) -> None:
        from flopy.mf6.utils import MfGrdFile

        dis = model.grid
        path = model.output(dis, "grb") or model.file(f"{dis.file}.grb")
        if not path.is_file():
            remedy = "Remove the option NOGRB, and run" if dis.get("nogrb") else "Run"
            raise PoetError(f"{path} is missing. {remedy} mf6.")
        try:
            links = MfGrdFile(path)
            starts, others = links.ia, links.ja
        except Exception as error:  # FloPy's have no common base
            raise PoetError(f"FloPy cannot read {path}. Run mf6 again. ({error})") from error
        owners = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        if len(starts) != self.size + 1 or not np.array_equal(np.unique(owners), self.nodes):
            raise PoetError(f"{path} is not of the model's present grid. Run mf6 again.")
        self.rows: Integers = np.flatnonzero(owners < others)
        """The place of each connection in FLOW-JA-FACE."""
        self.diagonal: Integers = starts[self.nodes]
        self.faces: Integers = self.cell_of[np.column_stack([owners, others])[self.rows]]
        count = len(self.faces)
        self.kinds = np.full(count, Kind.HORIZONTAL.value)
        self.width: Floats = np.zeros(count)
        self.lengths: Floats = np.zeros((count, 2))
        self.normal: Floats = np.zeros((count, 3))

    def _measure_layers(self, dis: Package, columns: Integers) -> _Plan:
        pairs = columns[self.faces]
        level = pairs[:, 0] != pairs[:, 1]
        if dis.kind == "dis":
            dx, dy = (np.ravel(dis.get(name)).astype(float) for name in ("delr", "delc"))
            x, y = np.cumsum(dx) - dx / 2, dy.sum() - np.cumsum(dy) + dy / 2
            centre, size = (
                np.stack(np.meshgrid(*both), -1).reshape(-1, 2) for both in ((x, y), (dx, dy))
            )
            plan = _Plan(centre, size.prod(axis=1), _rectangles(centre, size))
            axis = (np.diff(pairs // len(dx))[:, 0] != 0).astype(int)
            self.width = size[pairs[:, 0], 1 - axis]
            self.lengths = size[pairs, axis[:, None]] / 2
            self.normal[np.arange(len(axis)), axis] = 1 - 2 * axis
        else:
            plan, points, rings = _polygons(dis)
            sides = [
                {frozenset(s) for s in zip(r, np.roll(r, 1).tolist(), strict=True) if s[0] != s[1]}
                for r in rings
            ]
            unique, back = np.unique(pairs[level], axis=0, return_inverse=True)
            shared = [sorted(min(sides[a] & sides[b], key=sorted)) for a, b in unique.tolist()]
            ends = points[np.array(shared, dtype=int).reshape(-1, 2)][back.ravel()]
            along = ends[:, 1] - ends[:, 0]
            self.width[level] = np.hypot(*along.T)
            normal = along[:, ::-1] * [1, -1] / self.width[level, None]
            reach = np.einsum("fsa,fa->fs", ends[:, :1] - plan.centre[pairs[level]], normal)
            self.lengths[level] = np.abs(reach)
            self.normal[level, :2] = normal * np.sign(reach[:, :1] - reach[:, 1:])
        self.kinds[~level] = Kind.VERTICAL
        self.width[~level] = plan.area[pairs[~level, 0]]
        return plan

    def _measure_disu(self, dis: Package) -> _Plan:
        counts = np.ravel(dis.get("iac"))
        owners = np.repeat(np.arange(self.size), counts)
        others = np.array(np.ravel(dis.get("ja")))
        others[np.cumsum(counts) - counts] = np.arange(self.size)
        keys = owners * self.size + others
        order = np.argsort(keys)
        pairs = self.nodes[self.faces]
        there, back = (
            order[np.searchsorted(keys, a * self.size + b, sorter=order)]
            for a, b in (pairs.T, pairs.T[::-1])
        )
        self.kinds = np.ravel(dis.get("ihc"))[there] + Kind.VERTICAL.value
        self.width = np.ravel(dis.get("hwva"))[there].astype(float)
        self.lengths = np.ravel(dis.get("cl12"))[np.column_stack([there, back])].astype(float)
        upright = self.kinds == Kind.VERTICAL
        self.layer = np.zeros(len(self.nodes), dtype=np.int64)
        for above, below in self.faces[upright].tolist():
            self.layer[below] = max(self.layer[below], self.layer[above] + 1)

        area, angles = self.spread(dis.get("area")), dis.get("angldegx")
        if angles is not None:
            angle = np.radians(np.ravel(angles)[there])
            self.normal[:, :2] = np.round(np.column_stack([np.cos(angle), np.sin(angle)]), 14)
        if dis.get("cell2d") is not None:
            plan = _polygons(dis)[0]
            if angles is None:
                line = np.diff(plan.centre[pairs[~upright]], axis=1)[:, 0]
                self.normal[~upright, :2] = line / np.hypot(*line.T)[:, None]
            return _Plan(plan.centre, area, plan.outlines)

        self.has_places, self.has_directions = False, angles is not None
        side = np.sqrt(area)
        centre = np.column_stack([np.cumsum(side) - side / 2, side / 2])
        if angles is None:
            self.normal[:, 0] = 1
        else:
            steps = np.where(upright, 0, self.lengths.sum(axis=1))[:, None] * self.normal[:, :2]
            centre = _walk(pairs, steps, centre)
        return _Plan(centre, area, _rectangles(centre, np.column_stack([side, side])))


def _walk(pairs: Integers, steps: Floats, centre: Floats) -> Floats:
    """Places the nodes by the steps between them. The first of each cluster stays in its place."""
    near: dict[int, list[tuple[int, Floats]]] = {}
    for (a, b), step in zip(pairs.tolist(), steps, strict=True):
        near.setdefault(a, []).append((b, step))
        near.setdefault(b, []).append((a, -step))
    placed: set[int] = set()
    for first in near:
        queue = [] if first in placed else [first]
        placed.add(first)
        for node in queue:
            for other, step in near[node]:
                if other not in placed:
                    placed.add(other)
                    centre[other] = centre[node] + step
                    queue.append(other)
    return centre
